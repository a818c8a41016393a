"""Learning a theory: from examples and modes to an installed Prolog program."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nesy.deadline import Deadline
from nesy.errors import NesyError, TimeLimitError
from nesy.induction.constraints import Constraints
from nesy.induction.declarations import trusts_labels, unfollowed
from nesy.induction.encoding.background import Array, Background, distinct
from nesy.induction.encoding.bias import bias_for, grounded
from nesy.induction.encoding.codes import check_disjoint, closed_world, decode, encode
from nesy.induction.examples import implied_target, program_examples, split_target, unused
from nesy.induction.modes import CONSTANT, OUTPUT, Bias, arguments
from nesy.induction.search.diagnosis import diagnosis
from nesy.induction.search.growth import Search
from nesy.induction.search.machines import check_device
from nesy.induction.synthesis.choice import Flat, chosen
from nesy.induction.synthesis.directions import Request
from nesy.induction.theory import Score, Theory, check_form
from nesy.induction.theory.export import exported
from nesy.prolog import Program

_REPAIRS = 6
_SAMPLED = (
    "No negative examples were given, so {:,} were sampled under the closed-world assumption: "
    "whatever is not a positive example is false."
)
_POSITIVES_ALONE = (
    "No negative examples were given, so this is the shortest program that proves the positives "
    "and gives few other answers."
)
_NO_PROGRAM = (
    "No program with recursion or a new predicate did better. One may be too large for "
    "limits.SYNTHESIS, so fewer modes, or a helper in the background, may bring it within reach."
)
_INTERRUPTED = "The time limit of {:g} s was reached; this is the best theory so far."


@dataclass(frozen=True)
class Problem:
    background: Background
    bias: Bias
    pos: Array
    neg: Array
    sampled: bool
    """Whether the negatives are only assumed."""
    allowed: frozenset[str]
    """Which of "recursion" and "invention" the theory may use."""
    ruled_out: Array
    """The negatives that constraints gave."""


def learn(
    program: Program,
    target: str | None = None,
    *,
    pos: Iterable[Any] | None = None,
    neg: Iterable[Any] | None = None,
    modes: Any = None,
    form: str = "auto",
    ground: bool = False,
    negation: bool = True,
    recursion: bool | None = None,
    invention: bool | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    device: Any = "cpu",
) -> Theory:
    """Learn Horn clauses for `target`, such as "eastbound/1", and install them in the program.

    `pos` and `neg` are tuples of arguments, by default those of the program's pos/1 and neg/1.
    `modes` are texts such as "modeb(*, has_car(+train, -car))", by default the program's own.
    `form` is "rules", "vote", or "auto" for rules unless a vote validates clearly better.
    `ground` asks for clauses with constants in place of new variables.
    Without `negation`, no clause holds a negated goal or an inequality of terms.
    `recursion` and `invention` let clauses call the target, and new predicates. By default each is
    used if the modes ask for it, and tried if there are no modes.
    `device` is the torch device that the Tsetlin machine trains on.
    The same `seed` gives the same theory. After `time_limit` seconds the best so far is returned.
    No predicate that calls the target is used as background.
    If no clause is found, the target keeps those that it had.
    """
    deadline, rng = Deadline(time_limit), _generator(seed, form, device)
    problem = _problem(
        program, target, rng, pos, neg, modes, ground, negation, recursion, invention
    )
    theory = _within_constraints(problem, form, rng, deadline, device)
    if not theory.clauses:
        program.make_dynamic(problem.bias.head.goal)
        return theory
    if count := len(problem.background.ask("written", *split_target(theory.target))):
        clauses = f"{count:,} clause{'s' * (count > 1)}"
        theory.notes.append(
            f"The theory replaces the {clauses} that the program had for {theory.target}."
        )
    theory.install()
    return theory


def cross_validate(
    program: Program,
    target: str | None = None,
    *,
    folds: int = 5,
    form: str = "auto",
    seed: int = 0,
    time_limit: float | None = None,
    device: Any = "cpu",
    **options: Any,
) -> list[Score]:
    """The score on each stratified fold of a theory learned from the others.

    The options are those of `learn`, with `time_limit` for each fold. The program is left as it is.
    """
    rng = _generator(seed, form, device)
    problem = _problem(program, target, rng, **options)
    most = min(len(problem.pos), len(problem.neg))
    if not isinstance(folds, int) or not 2 <= folds <= most:
        raise NesyError(
            f"folds must be from 2 to the size of the smaller class ({most:,}), not {folds!r}."
        )
    pos_fold, neg_fold = (rng.permutation(len(e)) % folds for e in (problem.pos, problem.neg))
    scores = []
    for fold in range(folds):
        rest = replace(
            problem, pos=problem.pos[pos_fold != fold], neg=problem.neg[neg_fold != fold]
        )
        held_out = problem.pos[pos_fold == fold], problem.neg[neg_fold == fold]
        theory = _within_constraints(rest, form, rng, Deadline(time_limit), device)
        scores.append(theory.score(*(decode(problem.background, e) for e in held_out)))
    return scores


def _generator(seed: int, form: str, device: Any) -> np.random.Generator:
    check_device(device)
    check_form(form)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise NesyError(f"seed must be an integer from 0 up, not {seed!r}.")
    return np.random.default_rng(seed)


def _problem(
    program: Program,
    target: str | None,
    rng: np.random.Generator,
    pos: Iterable[Any] | None = None,
    neg: Iterable[Any] | None = None,
    modes: Any = None,
    ground: bool = False,
    negation: bool = True,
    recursion: bool | None = None,
    invention: bool | None = None,
) -> Problem:
    target = target or implied_target(program)
    background, notes = Background(program), unfollowed(program)
    if background.ask("is_built_in", *split_target(target)) == "yes":
        raise NesyError(
            f"{target} is built into Prolog, which lets no program define it. Give the target "
            f"another name, such as my_{target}."
        )
    written = [clause.args for clause in background.ask("written", *split_target(target))]
    if neg is None:
        neg = program_examples(program, "neg", target) if pos is None else []
    if pos is None:
        if others := unused(program, target):
            notes.append(f"Ignored: {', '.join(others)}.")
        pos = program_examples(program, "pos", target)
        pos = pos or [arguments(head) for head, body in written if body == "true"]
    positives, negatives = encode(background, target, pos), encode(background, target, neg)
    if not len(positives):
        raise NesyError(
            f"There is no positive example of {target}. Give pos, or write pos/1 facts."
        )
    check_disjoint(background, target, positives, negatives)
    bias = bias_for(background, target, modes, np.concatenate([positives, negatives]))
    certain = len(negatives) or bias.head.positions(OUTPUT, CONSTANT)
    bias = replace(bias, trusted=bool(certain) and trusts_labels(program))
    if sampled := not len(negatives):
        negatives = closed_world(background, bias, positives, rng)
        if not len(negatives):
            raise NesyError(
                f"There is no negative example of {target}, and the background names nothing "
                "else to take for one. Give neg, or write neg/1 facts."
            )
    wishes = {"recursion": recursion, "invention": invention}
    enabled = frozenset(name for name, wish in wishes.items() if wish is None) & bias.enabled
    enabled |= {name for name, wish in wishes.items() if wish}
    allowed = enabled | {name for name, wish in wishes.items() if wish is None and bias.inferred}
    bias = replace(bias, notes=(*bias.notes, *notes), negation=negation, enabled=enabled)
    bias = grounded(bias) if ground else bias
    return Problem(background, bias, positives, negatives, sampled, allowed, negatives[:0])


def _within_constraints(
    problem: Problem, form: str, rng: np.random.Generator, deadline: Deadline, device: Any
) -> Theory:
    """Solve, and again with the atoms that make the theory break a constraint as negatives."""
    solve = partial(_solve, form=form, rng=rng, deadline=deadline, device=device)
    constraints, theory, given = Constraints(problem.background), solve(problem), len(problem.neg)
    with suppress(TimeLimitError):
        for _ in range(_REPAIRS):
            if not (suspects := constraints.suspects(theory, problem.pos)):
                break
            solved = [(each := _denying(problem, atoms), solve(each)) for atoms in suspects]
            deadline.left()  # a search that was cut short must not replace a finished one
            problem, theory = min(solved, key=lambda pair: constraints.faults(pair[1]))
    if added := len(problem.neg) - given:
        theory.notes.append(f"The constraints (false :- ...) gave {added:,} more negatives.")
    theory.notes += constraints.notes(theory)
    return theory


def _denying(problem: Problem, atoms: Array) -> Problem:
    neg, ruled_out = (distinct(np.vstack([old, atoms])) for old in (problem.neg, problem.ruled_out))
    return replace(problem, neg=neg, ruled_out=ruled_out)


def _solve(
    problem: Problem, form: str, rng: np.random.Generator, deadline: Deadline, device: Any
) -> Theory:
    background, bias = problem.background, problem.bias
    notes = [*bias.notes, *[_SAMPLED.format(len(problem.neg))] * problem.sampled]
    flat = partial(_flat, problem, form, rng, deadline, device, notes)
    if form == "vote" or bias.ground:
        return flat().theory
    pos, neg, denied = (
        decode(background, e) for e in (problem.pos, problem.neg, problem.ruled_out)
    )
    request = Request(
        background, bias, pos, neg, problem.sampled, problem.allowed, deadline, denied
    )
    found = chosen(request, flat, rng.spawn(1)[0])
    if isinstance(found, Theory):
        theory = found
        if bias.enabled and theory.training.errors and not request.interrupted:
            theory.notes.append(_NO_PROGRAM)
    else:
        theory = found.theory
        if problem.sampled and found.generates:
            notes[-1], theory = _POSITIVES_ALONE, theory.rescored(pos, denied)
        theory.notes = notes + found.theory.notes
    if request.interrupted and (note := _INTERRUPTED.format(deadline.seconds)) not in theory.notes:
        theory.notes.append(note)
    return theory


def _flat(
    problem: Problem,
    form: str,
    rng: np.random.Generator,
    deadline: Deadline,
    device: Any,
    notes: list[str],
) -> Flat:
    background, bias = problem.background, problem.bias
    codes = np.concatenate([problem.pos, problem.neg])
    labels = np.arange(len(codes)) < len(problem.pos)
    search = Search(background, bias, codes, labels, form, rng, device)
    background.deadline = deadline
    try:
        search.run()
    except TimeLimitError:
        notes = [*notes, _INTERRUPTED.format(deadline.seconds)]
    else:
        notes = notes + diagnosis(search)
    background.deadline = Deadline()
    theory, vote = exported(search, notes + background.refusals()), search.winner()
    return Flat(theory, search.pool.best.cost, vote.error if vote else None)
