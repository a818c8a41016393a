import json
import random
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import torch
from accelerator import accelerator

from nesy import limits
from nesy.errors import LimitError, LoadError, NesyError, PrologError
from nesy.induction import Theory, cross_validate, learn
from nesy.prolog import write
from nesy.terms import Term
from nesy.tsetlin import Machine

BLOCKS = """
:- modeh(1, f(+scene)).
:- modeb(*, block(+scene, -block)).
:- modeb(1, colour(+block, #colour)).
:- modeb(1, mass(+block, -mass)).
"""
FAMILY = """
parent(ann, bob). parent(ann, cat). parent(bob, dan). parent(bob, eve). parent(cat, fay).
parent(dan, gil). parent(eve, hal). parent(fay, ivy). parent(joe, kim). parent(kim, lou).
"""
GRANDPARENTS = [
    *[("ann", "dan"), ("ann", "eve"), ("ann", "fay"), ("bob", "gil")],
    *[("bob", "hal"), ("cat", "ivy"), ("joe", "lou")],
]


def has_red(blocks):
    return any(colour == "red" for colour, _ in blocks)


def flat(theory):
    return [" ".join(clause.text.split()) for clause in theory.clauses]


def answers(program, goal):
    return {tuple(found.values()) for found in program.query(goal)}


def bare_swipl(tmp_path, background, theory, goal):
    (tmp_path / "background.pl").write_text(":- encoding(utf8).\n" + background, encoding="utf-8")
    theory.save(tmp_path / "rules.pl")
    swipl = Path(sysconfig.get_path("scripts"), "swipl")
    command = [swipl, "-q", "-g", goal, "-t", "halt", "background.pl", "rules.pl"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env={"LC_ALL": "C"}
    )
    assert done.stderr == ""
    return done.stdout


def test_trains_get_two_rules_that_answer_as_a_predicate(trains):
    theory = learn(trains)
    assert theory.training.errors == 0
    assert sorted(("red" in text, "short" in text) for text in flat(theory)) == [(0, 1), (1, 0)]
    assert answers(trains, "eastbound(T)") == answers(trains, "pos(eastbound(T))")
    assert all(clause.precision == 1 and clause.coverage == 6 for clause in theory.clauses)
    assert learn(trains).text == theory.text


@pytest.mark.parametrize(
    ("rule", "literals"),
    [
        (lambda blocks: any(c == "red" and m >= 37.3 for c, m in blocks), 4),
        (lambda blocks: any(20 <= m < 45 for _, m in blocks), 4),
        (lambda blocks: not has_red(blocks), 5),
        (lambda blocks: sum(c == "blue" for c, _ in blocks) >= 2, 5),
        (lambda bs: any(c == "red" and d == "blue" and m < n for c, m in bs for d, n in bs), 7),
    ],
    ids=["threshold", "interval", "negation", "two different", "comparison"],
)
def test_kinds_of_rule(program_of, scenes, rule, literals):
    facts, pos, neg = scenes(rule, 500)
    theory = learn(program_of(BLOCKS + facts), "f/1", pos=pos[::2], neg=neg[::2])
    assert theory.training.errors == 0
    assert theory.score(pos[1::2], neg[1::2]).accuracy > 0.97
    assert len(theory.clauses) == 1
    assert theory.clauses[0].text.count("\n") <= literals + 2


def test_wrong_labels_leave_the_rule_alone(program_of, scenes):
    facts, pos, neg = scenes(has_red, 200)
    theory = learn(program_of(BLOCKS + facts), "f/1", pos=pos[8:] + neg[:8], neg=neg[8:] + pos[:8])
    assert flat(theory) == ["f(A) :- block(A, B), colour(B, red)."]
    assert theory.training.errors == 16


def test_types_are_inferred_from_the_facts(program_of, scenes, tmp_path):
    facts, pos, neg = scenes(lambda blocks: any(c == "green" and m < 50 for c, m in blocks))
    effects = "wipe(X) :- retractall(colour(X, _)).\nloop(X) :- loop(X).\ncheat(X) :- f(X).\n"
    theory = learn(program_of(facts + effects + ":- dynamic f/1."), "f/1", pos=pos, neg=neg)
    assert theory.training.errors == 0
    assert "green" in theory.text
    notes = " ".join(theory.notes)
    assert "inferred" in notes and "wipe/1" in notes and "cheat/1 calls f/1" in notes


def test_closed_world_negatives(program_of):
    program = program_of(FAMILY)
    theory = learn(program, "grandparent/2", pos=GRANDPARENTS)
    assert answers(program, "grandparent(A, B)") == set(GRANDPARENTS)
    assert any("closed-world" in note for note in theory.notes)


def test_an_output_argument_is_computed_for_unseen_inputs(program_of):
    program = program_of("double(X, Y) :- Y is 2 * X.\nnext(X, Y) :- Y is X + 1.")
    modes = ["modeh(1, f(+n, -n))", "modeb(1, double(+n, -n))", "modeb(1, next(+n, -n))"]
    learn(program, "f/2", pos=[(n, 2 * n + 1) for n in range(12)], modes=modes)
    assert answers(program, "f(100, Y)") == {(201,)}


@pytest.mark.parametrize("modes", [":- modeh(1, f(+scene, #class)).\n" + BLOCKS, ""])
def test_a_class_as_an_argument(program_of, scenes, modes):
    facts, warm, cold = scenes(has_red)
    program = program_of(modes + facts)
    pos = [(s, "warm") for (s,) in warm] + [(s, "cold") for (s,) in cold]
    learn(program, "f/2", pos=pos[::2])
    assert all(answers(program, f"f({scene}, Class)") == {(kind,)} for scene, kind in pos)


def test_a_negation_waits_for_the_head_variable(program_of):
    people = "".join(f"person(p{n}).\n" for n in range(20))
    program = program_of(people + "".join(f"married(p{n}, x).\n" for n in range(10)))
    learn(program, "single/1", pos=[f"p{n}" for n in range(10, 20)])
    assert answers(program, "single(P)") == {(f"p{n}",) for n in range(10, 20)}


def test_a_constant_is_tested_as_the_export_calls_it(program_of, scenes):
    facts, pos, neg = scenes(lambda blocks: any(m >= 60 for _, m in blocks))
    lazy = "at_least(B, M) :- mass(B, Own), ( var(M) -> M = Own ; Own >= M ).\n"
    modes = ["modeh(1, f(+s))", "modeb(*, block(+s, -b))", "modeb(1, at_least(+b, #m))"]
    theory = learn(program_of(facts + lazy), "f/1", pos=pos, neg=neg, modes=modes)
    assert len(theory.clauses) == 1
    assert theory.training.accuracy > 0.97


def test_a_vote_wins_where_many_weak_cues_add_up(program_of, tmp_path):
    rng = random.Random(0)
    texts = {f"d{n}": [w for w in range(20) if rng.random() < 0.5] for n in range(700)}
    facts = "".join(f"word({d}, w{w}).\n" for d, words in texts.items() for w in words)
    pos = [d for d, words in texts.items() if sum(1 if w % 2 else -1 for w in words) > 0]
    neg = [d for d in texts if d not in pos]
    modes = ["modeh(1, f(+d))", "modeb(*, word(+d, #w))"]
    program = program_of(facts)
    theory = learn(program, "f/1", pos=pos[50:], neg=neg[50:], modes=modes)
    assert theory.form == "vote"
    assert theory.score(pos[:50], neg[:50]).accuracy > 0.9
    accepted = answers(program, "f(D)")
    for text in list(texts)[:20]:
        total = sum(clause.weight for clause in theory.fired(text))
        assert (total > theory.threshold) == ((text,) in accepted)
    count = "aggregate_all(count, f(_), N), print(N)"
    assert bare_swipl(tmp_path, facts, theory, count) == str(len(accepted))
    learn(program, "f/1", pos=pos, neg=neg, modes=modes, form="rules", time_limit=0.2)
    assert not answers(program, "current_predicate(f_vote/4), f_vote(N, _, _, _)")


def test_a_vote_learns_the_converses_of_an_antisymmetric_relation(program_of):
    rng = random.Random(0)
    pairs = rng.sample([(a, b) for a in range(24) for b in range(24) if a != b], 300)
    facts = "".join(f"bit(n{n}, b{k}).\n" for n in range(24) for k in range(5) if n >> k & 1)
    pos, neg = ([(f"n{a}", f"n{b}") for a, b in pairs if (a > b) == side] for side in (1, 0))
    theory = learn(program_of(facts), "above/2", pos=pos, neg=neg, form="vote")
    assert "antisymmetric" in theory.notes[-1]
    assert theory.score([(b, a) for a, b in neg], [(b, a) for a, b in pos]).accuracy > 0.97


def test_variables_reach_unseen_constants_and_the_ground_encoding_does_not(program_of):
    rng, facts, sides = random.Random(0), [], {}
    for case in range(240):
        victim, asked = (rng.choice("abc" if case < 200 else "xyz") for _ in "12")
        facts += [f"harms(c{case}, {victim}).", f"asks(c{case}, {asked})."]
        sides.setdefault((case < 200, victim == asked), []).append(f"c{case}")
    program = program_of("\n".join(sorted(facts)))
    seen = {"pos": sides[True, True], "neg": sides[True, False]}
    lifted, ground = (learn(program, "f/1", ground=ground, **seen) for ground in (False, True))
    assert (len(lifted.clauses), len(ground.clauses), ground.training.errors) == (1, 3, 0)
    assert (lifted.score(sides[False, True]).recall, ground.score(sides[False, True]).recall) == (
        1,
        0,
    )


def test_rules_over_what_a_network_sees(kb_of):
    kb = kb_of(":- neural(digit/2, [0,1,2,3]).\neven(0). even(2).", digit=torch.nn.Identity())
    labels = torch.randint(4, (80, 2), generator=torch.Generator().manual_seed(0))
    pairs = [tuple(pair) for pair in torch.eye(4)[labels] * 5]
    same = (labels[:, 0] % 2 == labels[:, 1] % 2).tolist()
    pos, neg = ([p for p, s in zip(pairs, same, strict=True) if s == side] for side in (1, 0))
    declared = ["modeh(1, f(+image, +image))", "modeb(1, digit(+image, -n))", "modeb(1, even(+n))"]
    for modes in (declared, None):
        theory = kb.learn("f/2", pos=pos[5:], neg=neg[5:], modes=modes)
        assert theory.score(pos, neg).errors == 0
        assert "percept" not in theory.text


def test_a_network_that_is_not_bound_is_skipped_unless_a_mode_names_it(kb_of):
    kb = kb_of(":- neural(shade/2, [dark, light]).\n" + FAMILY)
    theory = kb.learn("grandparent/2", pos=GRANDPARENTS)
    assert theory.training.errors == 0
    assert "shade/2 was not used" in theory.notes[-1]
    with pytest.raises(NesyError, match="no network"):
        kb.learn(
            "grandparent/2",
            pos=GRANDPARENTS,
            modes=["modeb(1, shade(+p, #s))", "modeb(1, parent(+p, -p))"],
        )


def test_learning_again_replaces_the_theory_and_never_uses_it(program_of, scenes):
    facts, pos, neg = scenes(has_red)
    program = program_of(facts)
    first, second = learn(program, "f/1", pos=pos, neg=neg), learn(program, "f/1", pos=neg, neg=pos)
    assert "f(" not in second.text[2:]
    assert answers(program, "block(S, _), f(S)") == set(neg)
    assert first.score(pos, neg).errors == 0


@pytest.mark.parametrize(
    "name", ["Dark red", "it's", "红", "a\\b\n", "<b>", "$VAR", "[]", "end_of_file"]
)
def test_odd_atoms_survive_the_export(program_of, tmp_path, name):
    facts = "".join(
        f"'Has é'(x{n}, {write(name if n % 2 else 'plain' + 'abc'[n % 3])}).\n" for n in range(30)
    )
    program, pos = program_of(facts), [f"x{n}" for n in range(1, 30, 2)]
    theory = learn(program, "f/1", pos=pos, modes=["modeh(1, f(+x))", "modeb(1, 'Has é'(+x, #y))"])
    assert bare_swipl(tmp_path, facts, theory, "aggregate_all(count, f(_), N), print(N)") == "15"
    assert "<b>" not in theory._repr_html_()
    assert (
        len(answers(program_of(facts + (tmp_path / "rules.pl").read_text("utf-8")), "f(X)")) == 15
    )


def test_a_theory_is_restored_without_numpy(trains, program_of):
    theory = learn(trains)
    script = f"""
import json, sys, nesy
from nesy.files import bundled
from nesy.induction import Theory
kb = nesy.load_kb(bundled("kb/trains.pl"))
print(Theory.from_dict(kb.program, json.loads({json.dumps(theory.to_dict())!r})))
print(len(list(kb.query("distinct(T, eastbound(T))"))), "numpy" in sys.modules)
"""
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert shown == f"{theory}\n12 False\n"
    with pytest.raises(LoadError, match="damaged"):
        Theory.from_dict(trains, {"target": "eastbound/1"})


def test_the_encoding_can_be_inspected(trains):
    encoding = learn(trains).encoding
    assert encoding.head == "eastbound(V0)"
    assert encoding.steps[0] == "has_car(V0, V1)"
    rows = encoding.rows(("t1",))
    assert rows.shape[1] == len(encoding)
    is_short = rows[:, list(encoding).index("short(V1)")].any()
    assert is_short == bool(answers(trains, "has_car(t1, C), short(C)"))


def test_cross_validation_leaves_the_program_alone(program_of, scenes):
    facts, pos, neg = scenes(has_red, 60)
    program = program_of(BLOCKS + facts)
    scores = cross_validate(program, "f/1", folds=3, pos=pos, neg=neg)
    assert (sum(s.examples for s in scores), sum(s.errors for s in scores)) == (60, 0)
    assert not answers(program, "current_predicate(f/1)")
    with pytest.raises(NesyError, match="folds must be from 2"):
        cross_validate(program, "f/1", folds=1, pos=pos, neg=neg)


def test_an_empty_theory_fails_and_names_two_examples_that_look_alike(program_of):
    program = program_of("colour(a, red). colour(b, red). colour(c, blue). colour(d, blue).")
    theory = learn(program, "f/1", pos=["a", "c"], neg=["b", "d"])
    assert theory.clauses == []
    assert not answers(program, "f(a)")
    assert "cannot tell the positive f(a) from the negative f(b)" in theory.notes[-1]


def test_the_time_limit_stops_a_slow_background(program_of):
    program = program_of("slow(_) :- sleep(60).")
    modes = ["modeh(1, f(+x))", "modeb(1, slow(+x))"]
    theory = learn(program, "f/1", pos=["a"], neg=["b"], modes=modes, time_limit=0.2)
    assert "time limit of 0.2 s was reached" in theory.notes[-1]


@pytest.mark.parametrize(
    ("background", "options", "error", "message"),
    [
        ("p(a, b).", {"neg": ["b", "a"]}, NesyError, r"f\(a\) is both a positive and a negative"),
        ("p(a, b).", {"pos": [("a", "b")]}, NesyError, "takes 1 argument, but example 1 has 2"),
        ("p(a, b).", {"pos": 5}, NesyError, "as a list of tuples"),
        ("p(a, b).", {"pos": []}, NesyError, "no positive example"),
        ("p(a, b).", {"form": "tree"}, NesyError, "form must be one of"),
        ("p(a, b).", {"modes": ["modeb(0, p(+x))"]}, LoadError, r"modes\[0\].*recall"),
        ("p(X, X) :- atom(X).", {"neg": []}, NesyError, "no negative example"),
        ("pp(a, b).", {}, LoadError, "task.pl:2.* p/2, which.*Did you mean pp/2"),
        ("p(X, Y) :- Y is X + 1.", {}, PrologError, r"task.pl:2.*p\(a, _\w*\) throws type_error"),
        ("p(_, _) :- throw(oops).", {}, PrologError, "task.pl:2.*oops"),
        ("p(X, Y) :- p(X, Y).", {}, PrologError, "does not end"),
        ("p(_, Y) :- between(1, inf, Y).", {}, PrologError, "does not end"),
        ("p(_, _).", {}, PrologError, "leaves an output unbound"),
        ("p(_, Y) :- between(1, 600, Y).", {}, LimitError, "task.pl:2.*limits.BINDINGS"),
    ],
)
def test_bad_input(program_of, monkeypatch, background, options, error, message):
    monkeypatch.setattr(limits, "INFERENCES", 100_000)
    monkeypatch.setattr(limits, "BINDINGS", 1000)
    program = program_of(f":- modeh(1, f(+x)).\n:- modeb(*, p(+x, -y)).\n{background}")
    program.define("f/1", "f(old).")
    with pytest.raises(error, match=message):
        learn(program, "f/1", **{"pos": ["a"], "neg": ["b"]} | options)
    assert answers(program, "f(X)") == {("old",)}


def test_examples_may_be_terms(program_of):
    theory = learn(program_of(FAMILY), "g/2", pos=[Term("g", *pair) for pair in GRANDPARENTS])
    assert theory.score([list(pair) for pair in GRANDPARENTS]).recall == 1


def test_a_vote_can_be_forced_on_two_examples(program_of):
    theory = learn(program_of("p(a). q(b)."), "f/1", pos=["a"], neg=["b"], form="vote")
    assert (theory.form, theory.training.errors) == ("vote", 0)


def test_a_term_that_is_written_as_a_variable_never_becomes_a_constant(program_of):
    facts = "".join(f"s({x}, '$VAR'(1)). " for x in "abc") + "s(d, one). s(e, two)."
    modes = ["modeh(1, f(+x))", "modeb(1, s(+x, #k))"]
    assert not learn(program_of(facts), "f/1", pos=[*"abc"], neg=[*"de"], modes=modes).clauses


def test_noisy_rules_with_negation_are_not_given_up_for_a_vote(program_of):
    rng = random.Random(0)
    digits = {f"i{n}": rng.randrange(10) for n in range(800)}
    facts = "".join(f"digit({i}, {d}).\n" for i, d in digits.items())
    program = program_of(facts + "even(0). even(2). even(4). even(6). even(8).")
    sides = {True: [], False: []}
    for a, b in zip(*[iter(digits)] * 2, strict=True):
        sides[(digits[a] % 2 == digits[b] % 2) != (rng.random() < 0.04)].append((a, b))
    theory = learn(program, "f/2", pos=sides[True], neg=sides[False])
    assert (theory.form, len(theory.clauses)) == ("rules", 2)


def test_negation_can_be_switched_off(program_of):
    facts = "".join(f"colour(x{n}, {['red', 'green', 'blue'][n % 3]}).\n" for n in range(60))
    pos, neg = ([f"x{n}" for n in range(60) if bool(n % 3) == side] for side in (True, False))
    free, plain = (learn(program_of(facts), "f/1", pos=pos, neg=neg, negation=n) for n in (1, 0))
    assert "\\+ colour(A, red)" in free.text
    assert sorted(flat(plain)) == ["f(A) :- colour(A, blue).", "f(A) :- colour(A, green)."]


def test_without_modes_nothing_with_an_effect_is_called(program_of, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("kept")
    acts = [
        "csv_write_file(X, [row(1)])",
        "forall(size(X, _), make_directory_path(X))",
        "maplist([Y]>>portray_clause(Y), [X])",
        "put_char(X)",
        "writeln(X)",
        "setenv(X, X)",
        "assertz(size(X, 0))",
        "retract(size(X, _))",
        "format('~w', [X])",
        "setup_call_cleanup(open(X, write, S), true, close(S))",
    ]
    program = program_of(
        "size(a, 2). size(b, 4). size(c, 8). size(d, 3). size(e, 5). size(f, 1).\n"
        "even(X) :- findall(N, size(X, N), [M]), divmod(M, 2, _, R), maplist([Z]>>(Z < 1), [R]).\n"
        "named(X) :- text_to_string(X, _), get_flag(n, 0), \\+ recorded(X, _).\n"
        + "".join(f"act{n}(X) :- {act}.\n" for n, act in enumerate(acts))
    )
    theory = learn(program, "t/1", pos=list("abc"), neg=list("def"))
    assert "even(A)" in theory.text
    assert f"examples: {', '.join(f'act{n}/1' for n in range(len(acts)))}." in theory.notes[1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
    assert capfd.readouterr() == ("", "")


def test_learning_nothing_keeps_facts_and_an_earlier_theory(kb_of):
    kb = kb_of("f(a). f(b). p(a). p(c). q(w). q(x). q(y). q(z).")
    assert not kb.learn("f/1", pos=["a", "b"], neg=["c", "d"]).clauses
    assert answers(kb.program, "f(X)") == {("a",), ("b",)}
    first = kb.learn("f/1", pos=[*"wxyz"], neg=[*"abcd"])
    assert not kb.learn("f/1", pos=["a", "b"], neg=["c", "d"]).clauses
    assert kb.theories["f/1"] is first and len(answers(kb.program, "f(X)")) == 4


def test_a_rule_is_not_confined_to_the_values_of_its_examples(program_of):
    program = program_of("half(A, B) :- B is A // 2.")
    neg = [(n, n // 2 + slip) for n in range(4, 16) for slip in (-1, 1, 2)]
    learn(program, "f/2", pos=[(n, n // 2) for n in range(4, 16)], neg=neg)
    assert answers(program, "f(1000, 500), \\+ f(1000, 3)")


@pytest.mark.parametrize(
    "modes", [None, ["modeb(1, in(+p, -n))", "modeb(1, lit(+n))", "modeb(1, dry(+n))"]]
)
def test_integers_that_facts_describe_get_no_threshold(program_of, modes):
    facts = "".join(f"in(p{n}, {n % 5}).\n" for n in range(40))
    program = program_of(facts + "lit(0). lit(1). lit(2). dry(0). dry(1). dry(3).")
    pos, neg = ([f"p{n}" for n in range(40) if (n % 5 < 2) == side] for side in (True, False))
    text = learn(program, "f/1", pos=pos, neg=neg, modes=modes).text
    assert "lit(" in text and "dry(" in text


@pytest.mark.parametrize("form", ["rules", "vote"])
def test_the_machine_trains_on_a_device(program_of, form, monkeypatch):
    for name, value in {"vote._STEPS": 2, "distil._STEPS": 8, "growth._PATIENCE": 0}.items():
        monkeypatch.setattr(f"nesy.induction.search.{name}", value)
    program = program_of("p(a). p(b). p(c). p(d). q(a). q(e).")
    devices, step = set(), Machine.step
    monkeypatch.setattr(Machine, "step", lambda m, *a: devices.add(m.states.device) or step(m, *a))
    with accelerator() as device:
        theory = learn(program, "f/1", pos=[*"abcd"], neg=[*"efgh"], form=form, device=device)
    assert (devices, theory.training.errors) == ({device}, 0)
    with pytest.raises(NesyError, match="cannot use the device 'gpu'"):
        learn(program, "f/1", device="gpu")


def test_learning_on_the_cpu_needs_no_torch():
    script = "import sys, nesy; nesy.load_kb(nesy.bundled('kb/trains.pl')).learn(); "
    command = [sys.executable, "-c", script + "print('torch' in sys.modules)"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_a_goal_that_the_facts_hold_is_not_run_unasked(program_of):
    program = program_of(
        ":- dynamic done/1.  step(a, assertz(done(a))).  do(X) :- step(X, Goal), call(Goal).\n"
        "red(a). red(b). blue(c). blue(d)."
    )
    theory = learn(program, "p/1", pos=["a", "b"], neg=["c", "d"])
    assert not list(program.query("done(_)")) and "do/1" in theory.notes[-1]


def test_misspelt_examples_and_determinations_are_noted(program_of):
    program = program_of(
        ":- modeh(1, p(+t)).  :- modeb(1, red(+t)).  :- determination(pq/1, red/1).\n"
        "red(a). red(b). red(e).  pos(p(a)). pos(p(b)). pos(pp(e)). neg(p(c))."
    )
    notes = " ".join(learn(program).notes)
    assert "1 example of pp/1" in notes and "the determinations of pq/1" in notes


def test_attributes_that_fit_a_few_examples_by_luck_do_not_end_the_search(program_of):
    rng = random.Random(0)
    facts = [f"a{n}(t{train})." for n in range(40) for train in range(16) if rng.random() < 0.5]
    facts += [f"car(t{car // 3}, c{car})." for car in range(48)]
    facts += [f"short(c{3 * train + n})." for train in range(16) for n in (0, 1)]
    facts += [f"shut(c{3 * train + (1 if train < 8 else 2)})." for train in range(16)]
    modes = [
        "modeh(1, f(+t))",
        "modeb(*, car(+t, -c))",
        "modeb(1, short(+c))",
        "modeb(1, shut(+c))",
    ]
    modes += [f"modeb(1, a{n}(+t))" for n in range(40)]
    trains = [f"t{train}" for train in range(16)]
    theory = learn(program_of("\n".join(facts)), "f/1", pos=trains[:8], neg=trains[8:], modes=modes)
    assert len(theory.clauses) == 1 and "short(B)" in theory.text and "shut(B)" in theory.text
