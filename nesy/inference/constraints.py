"""The likeliest world that the constraints allow, and that agrees with a program's evidence."""

from nesy.deadline import Deadline
from nesy.inference.calls import Calls
from nesy.inference.circuits import best_first
from nesy.inference.compiler import Compiler, Oversized
from nesy.inference.estimates import Estimator
from nesy.inference.evidence import conjunction, stated_evidence
from nesy.inference.goals import Goal, slot_key
from nesy.inference.questions import Question
from nesy.inference.requests import ANY
from nesy.terms import Term


def allowed_labels(
    compiler: Compiler, calls: Calls, goal: Goal, deadline: Deadline
) -> dict[Term, int] | None:
    """The positions of the labels that constraints and evidence decide, given the facts of `goal`.

    Each slot is a term of its name and inputs. The others keep their likeliest labels. None if no
    world is allowed.
    """
    evidence = stated_evidence(compiler, deadline) if compiler.program.problog else []
    goal = goal.about(conjunction(evidence or ["true"]))
    circuit = compiler.compile(goal.pattern, ANY, deadline)
    if isinstance(circuit, Oversized):
        circuit = Estimator(compiler, calls, goal, circuit, ANY, deadline).explanations()
    weights = calls.weights(goal, circuit.slots)
    regrets = weights - weights.max(1, keepdims=True)  # a slot that is left out costs nothing
    for labels, _ in best_first(circuit, regrets):
        pairs = zip(circuit.slots, labels.tolist(), strict=True)
        return {slot_key(slot): label for slot, label in pairs if label >= 0}
    if evidence and not circuit.approximate:
        goal.given = evidence
        raise Question(compiler, calls, goal, deadline).impossible()
    return None
