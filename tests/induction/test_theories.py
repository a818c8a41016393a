"""How a theory is installed, replaced, exported and restored."""

import json
import subprocess
import sys

import pytest
from induction.learning_tasks import BLOCKS, answers, has_red

from nesy.errors import LoadError, NesyError
from nesy.induction import Theory, cross_validate, learn
from nesy.prolog import write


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
def test_odd_atoms_survive_the_export(program_of, bare_swipl, tmp_path, name):
    facts = "".join(
        f"'Has é'(x{n}, {write(name if n % 2 else 'plain' + 'abc'[n % 3])}).\n" for n in range(30)
    )
    program, pos = program_of(facts), [f"x{n}" for n in range(1, 30, 2)]
    theory = learn(program, "f/1", pos=pos, modes=["modeh(1, f(+x))", "modeb(1, 'Has é'(+x, #y))"])
    assert bare_swipl(facts, theory, "aggregate_all(count, f(_), N), print(N)") == "15"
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


def test_a_term_that_is_written_as_a_variable_never_becomes_a_constant(program_of):
    facts = "".join(f"s({x}, '$VAR'(1)). " for x in "abc") + "s(d, one). s(e, two)."
    modes = ["modeh(1, f(+x))", "modeb(1, s(+x, #k))"]
    assert not learn(program_of(facts), "f/1", pos=[*"abc"], neg=[*"de"], modes=modes).clauses


def test_learning_nothing_keeps_facts_and_an_earlier_theory(kb_of):
    kb = kb_of("f(a). f(b). p(a). p(c). q(w). q(x). q(y). q(z).")
    assert not kb.learn("f/1", pos=["a", "b"], neg=["c", "d"]).clauses
    assert answers(kb.program, "f(X)") == {("a",), ("b",)}
    first = kb.learn("f/1", pos=[*"wxyz"], neg=[*"abcd"])
    assert not kb.learn("f/1", pos=["a", "b"], neg=["c", "d"]).clauses
    assert kb.theories["f/1"] is first and len(answers(kb.program, "f(X)")) == 4
