"""What ProbLog's clauses, built-ins and libraries mean, and how faults in them are reported."""

import re
import subprocess
import sys

import pytest
import torch
from torch import nn

import nesy
from nesy import Example, NesyError, Term


@pytest.fixture
def load(tmp_path):
    def load(*texts, **options):
        paths = [tmp_path / f"m{at or ''}.pl" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return nesy.load_kb(paths, **options)

    return load


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.5::q. 0.5::q.", 0.75),
        ("p(1). p(2). p(2). 0.5::q :- p(_).", 0.75),
        ("p(1). p(2). 0.5::q :- \\+ p(_X), true ; findall(Y, p(Y), [1|[2]]).", 0.5),
        ("1/4::a; 1-0.5::b. q :- \\+a, not b.", 0.25),
        ("0.2::a; 0.3::b <- c. .5::c. q:-a;b.", 0.25),
        ("P::q :- member(N, [2, 4]), P is 1/N.", 0.625),
        ("P::a(P); 1-P::b(P). q :- b(0.3).", 0.7),
        ("0.5::q. 0.4::b. 0.5::\\+q:-b.", 0.4),
        ("0.4::b. not q :- b. q.", 0.6),
        ("0.5::a. 0.5::b. q:-\\+(a, b).", 0.75),
        ("0.5::p(1). 0.5::p(2). q :- once(p(X)), X = 2.", 0.5),
        ("0.5::p(1). 0.5::p(1). q :- findall(X, p(X), [1, 1]).", 0.25),
        ("0.5::p(1). 0.5::p(2). 0.5::p(1). q :- all(X, p(X), [1, 2]).", 0.375),
        ("0.5::p(1). q :- all_or_none(X, p(X), []), \\+ all(X, p(X), _).", 0.5),
        ("0.5::p(1). q :- possible(p(1)), \\+ possible(p(2)).", 1),
        ("0.3::p(1) :- r. r. q :- clause(p(_), r, 0.3), clause(r, true).", 1),
        ("0.5::a. q :- try_call(missing) ; try_call(a).", 0.5),
        (":- unknown(fail). 0.5::a. q :- missing ; a, last([1], 1).", 0.5),
        ("q :- open(a), close(a), length(a, b). 0.5::open(a). 0.5::close(a). length(a, b).", 0.25),
        (":- use_module(library(lists)). 0.5::member(a, b). q :- member(_, _).", 0.5),
        (":- use_module(library(lists), [member/2 as in]). 0.5::q :- in(_, [a, b]).", 0.75),
        ("q :- error(disk), seq(1). 0.5::error(disk). seq(1).", 0.5),
        ("q :- select_weighted(i, [1, 2, 5], [a, b, c], b, [a, c]).", 0.25),
        ("q :- select_uniform(i, [a, b, c], X, _), select_uniform(i, [a, b, c], X, _).", 1),
        ("q :- select_uniform(i, [a, b], X, _), select_uniform(j, [a, b], X, _).", 0.5),
        ("q :- enum_groups([a, b, a], [1, 2, 3], a, [1, 3]), sub_list([a, b], 1, 1, 0, [b]).", 1),
        ("0.3::c. r(2, b). r(1, a) :- c. q :- cut(r(X), 2), X = b.", 0.7),
        ("0.3::s(a, 1). s(a, 3). s(b, 2). t(D, sum<X>) :- s(D, X). q :- t(a, 4), t(b, 2).", 0.3),
        ("q :- 2.0 is 4/2, -4 is -7//2, 1 is -7 rem 4, 2 is round(2.5), 0.5 is 2^(-1).", 1),
        ("q :- X is 6/2, 1.0 is X mod 2, 1.0 is X // 2, E = 4/2, 2.0 is E, Y=-1, Y < 0.", 1),
        ("0.5::table. q :- X = table, X, setof(a, b, c). 0.5::setof(a, b, c).", 0.25),
        ("0.5::a(0.1). 0.5::b(0.2). q :- a(X), b(Y), 0.3 is X+Y, 0.1+0.2 =\\= 0.3.", 0.25),
        ("0.2::a(0.1); 0.3::a(0.7); 0.5::a(1). q :- a(X), a(Y), Z is X+Y+0.1, Z = 0.3.", 0.2),
        ("q :- X is 0.5**16, X = 0.000015258789062, 24.0 is gamma(5), gamma(-0.5) < -3.5.", 1),
        ("q :- X is inf + 1, X > 1.0e300, atom_length('c:\\data\\n', 8).", 1),
        ("s(X, Y, Z) :- Z is X+Y. q :- scanl(s, [1, 2], 0, [1, 3]), foldl_noinit(s, [], []).", 1),
        ("u(1, a). 0.5::u(1, b). q :- convlist(u, [1, 2], [b]).", 0.5),
        ("0.5::r(1, a). 0.5::r(2, b). q :- cut(r(X), [1, 2], 2), X = b.", 0.25),
        (":- use_module(library(control)). 0.3::a. 0.4::b. q :- on_fail(a, b).", 0.58),
        ("q :- sample_uniform1(k, [a, b, c, d], a) ; select_weighted(1, [0], [a], _, _).", 0.25),
        ("q :- numbervars(f(A, _, A), 3, T), arg(2, T, '$Var'(4)), varnumbers(T, f(1, 2, 1)).", 1),
        ("p(1). :- p(X), debugprint(X), fail. q.", 1),
        ("0.5::a. q :- r. r :- q. r :- a.", 0.5),
        ("0.5::a. holds(G) :- G. q :- holds(q). q :- a.", 0.5),
        ("m(a, b). 0.3::m(b, c). w(X) :- m(X, Y), \\+ w(Y). q :- w(a).", 0.7),
        ("f(0, 0). f(1, 1). f(N, F) :- N > 1, A is N-1, B is N-2, f(A, G), f(B, H), F is G+H."
         " q :- f(60, 1548008755920).", 1),
    ],
)  # fmt: skip
def test_the_probability_of_q(load, text, expected):
    assert load(text, problog=True).probability("q", time_limit=20) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("clause", "words"),
    [
        ("1.2::q.", "The weight 1.2 is not between 0 and 1"),
        ("P::q :- P is -1.", "The weight -1 is not between 0 and 1"),
        ("0.6::q; 0.6::b.", "these sum to 1.2"),
        ("P::q; P::b :- P = 0.7.", "these sum to 1.4"),
        ("high::q.", "The weight high is not a number"),
        ("_::q.", "is not bound"),
        ("0.5::q; b.", "Every head of a disjunction needs a weight"),
        ("0.5::p(_). q :- p(_).", "0.5::p(_) still has a variable"),
        ("q :- \\+ r. r :- a, \\+ q.", "depends on itself through a negation"),
        ("q :- subquery(a, _).", "subquery/2"),
        (":- use_module(library(db)).", "library(db)"),
        (":- use_module('helpers.py').", "helpers.py"),
        ("normal(0, 1)::q.", "continuous distributions, such as normal(0, 1)"),
        ("q ~ normal(0, 1).", "continuous distributions"),
        ("?::q.", "decision"),
        ("t(_, X)::q(X).", "cannot learn a clause with the weight t("),
        ("nn(net, [X], Y)::q(X, Y).", "passes a tensor"),
        ("0.5::atom(q).", "atom/1 is built in"),
        ("0.5::inner:q.", "library(scope)"),
        ("q :- a, X = one, _ is X + 1.", "not a function"),
        ("q :- a, _ > 1.", "not sufficiently instantiated"),
        ("q :- a, missing.", "Unknown predicate missing/0"),
    ],
)
def test_a_fault_is_named_with_its_line(load, clause, words):
    with pytest.raises(NesyError, match=rf"m\.pl:3: .*{re.escape(words)}"):
        load(f"0.5::a.\n\n{clause}\n").probability("q")


@pytest.mark.parametrize("first", ["a.", "0.5::a."])
@pytest.mark.parametrize("goal", ["_ is 1 / N", "3 // N > 1", "_ is 3 mod N"])
def test_a_division_by_zero_is_named_with_its_line(load, first, goal):
    with pytest.raises(NesyError, match=r"m\.pl:3: .*zero_divisor"):
        list(load(f"{first}\nn(0).\nq :- n(N), {goal}.\n").query("q"))


@pytest.mark.parametrize(
    "stated", ["query(rian).", "evidence(rian).", "evidence(rian, false).", "query(\\+rian)."]
)
def test_a_misspelt_query_or_evidence_is_named_with_its_line(load, stated):
    with pytest.raises(NesyError, match=r"m\.pl:3: Unknown predicate rian/0\. Did you mean rain/0"):
        load(f"0.5::rain.\nquery(rain).\n{stated}\n").infer()


@pytest.mark.parametrize(
    "used", ["0.4::b.", ":- module(used, [b/0]). 0.4::b. a.", "b :- c. 0.4::c. "]
)
@pytest.mark.parametrize("name", ["'used.pl'", "used"])
def test_use_module_takes_a_file_with_or_without_a_header(load, tmp_path, used, name):
    (tmp_path / "used.pl").write_text(used)
    kb = load(f":- use_module({name}). :- use_module({name}). 0.5::a. q :- a, b. query(q).")
    kb.save(tmp_path / "model")
    (tmp_path / "used.pl").unlink()
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        assert each.infer() == pytest.approx({"q": 0.2})


def test_an_annotated_head_may_use_the_programs_operators(load):
    declared, fact = ":- op(700, xfx, likes).\n", "0.5::ann likes bob"
    added = load(declared)
    added.add(fact)
    for kb in (load(f"{declared}{fact}."), load(declared, f"{fact}."), added):
        assert kb.probability("ann likes bob") == pytest.approx(0.5)
    assert not list(load("0.5::a.").query("current_op(_, _, likes)"))


def test_an_annotated_head_counts_whatever_its_body_is(load):
    kb = load(":- use_module(library(clpfd)). 0.5::a(X) :- X #= 1 + 1.")
    assert kb.probability("a(2)") == pytest.approx(0.5)
    with pytest.raises(NesyError, match=r"m\.pl:3:\d+: Syntax error"):
        load("0.5::a :-\n    b,\n    c d.")
    sender = load(":- module(o, [op(600, xfy, ::), (::)/2]). X::X.", "a :- b::b. % c :- 0.5::d.")
    assert list(sender.query("a")) and not sender.program.problog


def test_a_file_that_lets_unknown_predicates_fail_is_problogs(load):
    assert load(":- unknown(fail). query(a).").infer() == {"a": 0}


def test_only_an_annotated_head_brings_problogs_meaning(load):
    own = load(":- op(700, xfx, ::). 0.3::a. half(X) :- X is 4/2.")
    assert not own.program.problog and list(own.query("P::a, half(X)")) == [{"P": 0.3, "X": 2}]
    assert not load("% 0.3::a.\nname('a::b').").program.problog


def test_the_meaning_reaches_earlier_files_but_not_a_module_of_prolog(load):
    kb = load(
        "path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y).",
        ":- module(plain, [first/1]). first(X) :- once(member(X, [1, 2])).",
        "0.9::edge(a, b). 0.6::edge(b, a).",
    )
    assert kb.probability("path(a, a)") == pytest.approx(0.54)
    assert sorted(answer["Y"] for answer in kb.query("path(a, Y)")) == ["a", "b"]
    assert list(kb.query("first(X)")) == [{"X": 1}]


def test_a_recursion_without_a_cycle_keeps_its_duplicates(load):
    kb = load("0.9::e(a, b). e(a, c). e(b, d). e(c, d). p(X, X). p(X, Y) :- e(X, Z), p(Z, Y).")
    assert kb.probability("findall(Y, p(a, Y), [a, b, d, c, d])") == pytest.approx(0.9)
    assert [answer["Y"] for answer in kb.query("p(a, Y)")] == list("abdcd")


def test_a_count_over_a_cycle_is_not_taken_world_by_world(load):
    ring = " ".join(f"0.9::e({n}, {(n + 1) % 30}). 0.5::e({(n + 1) % 30}, {n})." for n in range(30))
    kb = load(ring + " r(0). r(Y) :- r(X), e(X, Y).")
    found = kb.probability("findall(X, r(X), L), length(L, 1)", time_limit=20)
    assert found == pytest.approx(0.05) and not found.approximate


def test_an_estimate_from_a_few_sampled_worlds_says_so(load, monkeypatch):
    monkeypatch.setattr(nesy.limits, "DIAGRAM_NODES", 2**9)
    pairs = [(a, b) for a in range(16) for b in range(16) if abs(a - b) in (1, 4)]
    edges = " ".join(f"0.6::e({a}, {b})." for a, b in pairs)
    kb = load(f"{edges} r(0). r(Y) :- r(X), e(X, Y). 0.001::rare. seen :- rare, r(15).")
    with pytest.warns(nesy.ApproximationWarning):
        found = kb.probability("rare, e(15, 14)", given="seen")
    assert re.match(r"Estimated from the \d+ of 16,384 sampled worlds that agree", found.method)
    assert found.bounds[0] < 0.6 < found.bounds[1]


def test_added_clauses_count_and_are_saved(load, tmp_path):
    kb = load("wet(a).")
    kb.add("0.5::rain", "0.5::rain", Term("::", 0.1, "storm"), "0.2::x; 0.3::y; 0.1::z")
    kb.add("t(0.4)::wet(X) :- rain, X = b", "0.5::\\+wet(X):-storm, X = a", "wet(c)", "p :- p ; y")
    kb.save(tmp_path / "model")
    for each in (kb, nesy.load_kb(tmp_path / "model")):
        found = {answer["X"]: p for answer, p in each.distribution("wet(X)")}
        assert found == pytest.approx({"a": 0.95, "b": 0.3, "c": 1})
        assert each.probability("p") == pytest.approx(0.3) and not list(each.query("p"))
        each.add("0.5::rain", "wet(a)")
        assert each.probability("rain, wet(a)") == pytest.approx(0.875 * 0.95)
        assert each.remove("0.5::rain") == 3 and each.probability("rain") == 0


def test_a_goal_may_have_annotated_facts_of_its_own(load):
    kb = load("0.5::a. 0.5::\\+b(_).")
    assert kb.probability("a, b(1)", facts=["0.5::a", "0.5::a", "b(1)"]) == pytest.approx(0.4375)
    assert kb.probability("a") == pytest.approx(0.5)
    assert list(kb.query("assertz(0.2::a)")) and kb.probability("a") == pytest.approx(0.6)
    with pytest.raises(NesyError, match="needs a program that uses ::"):
        load("a.").probability("a", facts=[Term("::", 0.5, "a")])


def test_a_file_that_is_loaded_again_keeps_its_network(load, tmp_path):
    kb = load("t(_)::old. 0.5::b. nn(net, [X])::c(X).").bind("net", nn.Linear(2, 1))
    before = kb.probability("c(X)", X=torch.ones(2))
    (tmp_path / "m.pl").write_text("t(_)::new. 0.4::b. nn(net, [X])::c(X).")
    assert list(kb.query("load_files(File, [])", File=str(tmp_path / "m.pl")))
    assert list(kb.choices) == ["new"] and str(next(kb.abduce("b"))) == "0.4: b = true"
    assert kb.probability("c(X)", X=torch.ones(2)) == before


def test_annotated_clauses_mix_with_choices_and_constraints(load):
    kb = load(""":- choice(die/1, [1-0.5, 2-0.5]).  :- constraint((die(2), \\+ lucky)).
                 0.4::lucky.  P::win :- die(N), P is N/4.""")
    assert kb.probability("win") == pytest.approx(0.5 * 0.25 + 0.5 * 0.4 * 0.5)


def test_fit_learns_a_weight_for_each_clause(load, tmp_path):
    kb = load("""t(_)::flu(_).  t(0.1)::cough(X) :- flu(X).  0.2::a; t(_)::b; t(_)::c.""")
    counts = {"flu(p), cough(p)": 30, "flu(p), \\+ cough(p)": 10, "\\+ flu(p)": 60, "b": 3, "c": 1}
    examples = [Example(goal) for goal, count in counts.items() for _ in range(count)]
    kb.fit(
        [*examples, *[Example("cough(p)")] * 3, *[Example("cough(p)", target=False)] * 7],
        epochs=40,
        seed=0,
    )
    kb.save(tmp_path / "model")
    for choices in (kb.choices, nesy.load_kb(tmp_path / "model").choices):
        assert choices["flu(_)"]["true"] == pytest.approx(0.4, abs=0.01)
        assert choices["cough(X) :- flu(X)"]["true"] == pytest.approx(0.75, abs=0.01)
        assert choices["a; b; c"] == pytest.approx({"a": 0.2, "b": 0.6, "c": 0.2}, abs=0.01)


def test_fit_finds_a_hidden_cause(load):
    signs = " ".join(f"t(_)::sign({n}) :- h. t(_)::sign({n}) :- \\+h." for n in range(3))
    kb = load(f"t(_)::h. t(_)::unused. {signs}")
    present, absent = "sign(0), sign(1), sign(2)", "\\+sign(0), \\+sign(1), \\+sign(2)"
    kb.fit([Example(present)] * 3 + [Example(absent)] * 7, epochs=40, seed=0)
    assert kb.probability(present) == pytest.approx(0.3, abs=0.01)
    assert kb.choices["unused"]["true"] == pytest.approx(0.5)


@pytest.mark.parametrize("last", [nn.Sigmoid(), nn.Identity(), nn.Flatten(0)])
def test_a_neural_fact_takes_one_output(load, last):
    torch.manual_seed(0)
    layer, points = nn.Linear(2, 1), torch.randn(200, 2)
    kb = load("nn(net, [X])::right(X).").bind("net", nn.Sequential(layer, last))
    for point in points[:5]:
        expected = layer(point).sigmoid().item()
        assert kb.probability("right(X)", X=point) == pytest.approx(expected, abs=1e-6)
    examples = [Example("right(X)", target=bool(x[0] > 0), X=x) for x in points]
    kb.fit(examples, epochs=15, learning_rate=0.1, seed=0)
    assert kb.evaluate(examples).accuracy > 0.9


def test_clauses_that_name_one_network_share_it_and_choose_apart(load, tmp_path):
    kb = load("nn(net, [X], Y, [a, b])::one(X, Y).  nn(net, [X], Y, [a, b])::two(X, _, Y).")
    network, x = nn.Linear(2, 2), torch.ones(2)
    kb.bind("net", network).save(tmp_path / "model")
    again = nesy.load_kb(tmp_path / "model", networks={"net": nn.Linear(2, 2)})
    for each in (kb, again):
        found = each.probability("one(X, a), one(X, a), two(X, 1, a), two(X, 2, a)", X=x)
        assert found == pytest.approx(network(x).softmax(0)[0].item() ** 3, abs=1e-6)


def test_clauses_are_shown_as_they_were_written(load, tmp_path):
    kb = load("0.7::up.\n1/4::red(X); 0.6::blue(X) :- up, X = 1.\n")
    [explanation] = kb.abduce("blue(1)")
    assert list(explanation.labels.values()) == ["true", Term("blue", 1)]
    assert "up" in explanation.labels
    steps = [(step.goal, step.place) for step in kb.explain("blue(X)").walk()]
    assert steps[:2] == [("0.6::blue(1)", "m.pl:2"), ("0.7::up", "m.pl:1")]
    assert kb.explain("red(1)").nearest.steps[0].goal == "1/4::red(1)"
    assert "(1/4::red(1); 0.6::blue(1) :- up, 1=1) = blue(1)" in str(kb.explain("\\+ red(1)"))
    written = "1/4::red(X); 0.6::blue(X) :- up, X=1."
    assert written in kb.report(tmp_path / "report.html").read_text()
    command = [sys.executable, "-m", "nesy", "repl", tmp_path / "m.pl"]
    assert written in subprocess.check_output(command, input="listing(red).\n", text=True)


def test_answers_are_spelt_as_problog_prints_them(load):
    answers = r"""
        table(x)  [a | b]  a; b  (a, (b; c), d)  a--1  1-(2-3)  (1+2)*3  1-2-3  a mod b  -a  -(1)
        1e-05  1e+23  0.3  'c:\data'  'A b'  "s"  f(-,[],[1, 2])  \+(a)  a:b:c
    """.strip()
    expected = {f"p({each})" for each in re.split(r"\s{2,}", answers)}
    kb = load("".join(f"{each}. " for each in expected) + "query(p(_)).", problog=True)
    assert set(kb.infer()) == expected


def test_a_program_of_prolog_loads_none_of_this():
    goal = "current_module(nesy_translation)"
    script = f"import nesy; assert not list(nesy.load_kb('kb/trains.pl').query('{goal}'))"
    subprocess.run([sys.executable, "-c", script], check=True)
