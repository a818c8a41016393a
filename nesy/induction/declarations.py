"""What a program declares for one target: head modes, body modes and determinations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from nesy.errors import LoadError
from nesy.induction.modes import (
    CONSTANT,
    EITHER,
    INPUT,
    OUTPUT,
    Mode,
    Place,
    Predicate,
    arguments,
    fill,
    fits,
    name_of,
    read_mode,
)
from nesy.prolog import Program, write
from nesy.terms import Term, Var

NEGATIONS = {"not/1", "\\+/1"}
_LACKING = {
    ("abduce", "true"): "the abduction of clauses for other predicates",
    ("refine", "user"): "user-defined refinement (refine/2)",
    ("evalfn", "user"): "user-defined costs (cost/3)",
    ("proof_strategy", "user"): "user-defined proofs (prove/2)",
    ("tree_type", "regression"): "regression trees",
    ("tree_type", "model"): "model trees",
    ("search", "ar"): "association rules",
    ("search", "ic"): "the learning of integrity constraints",
}
_IGNORED = ("commutative", "symmetric", "abducible", "text")


class Declared(NamedTuple):
    head: Mode | None
    body: list[Mode]
    determined: dict[str, Predicate]
    """The predicates that the target's determinations name."""
    notes: list[str]


def is_aleph(program: Program) -> bool:
    """Whether it has a .b file, or a file in the format of Aleph's pack."""
    return bool(program.declarations("aleph"))


def settings(program: Program) -> dict[str, Any]:
    """The last value that `set/2` gives each of Aleph's parameters, unless `noset/1` drops it."""
    dropped = [term.args[0] for term, _ in program.declarations("noset")]
    pairs = (term.args for term, _ in program.declarations("set"))
    return {write(name): value for name, value in pairs if name not in dropped}


def trusts_labels(program: Program) -> bool:
    """Aleph lets a clause cover no negative, unless a setting says otherwise."""
    chosen = settings(program)
    return is_aleph(program) and not chosen.get("noise") and "minacc" not in chosen


def is_sample(program: Program) -> bool:
    """Whether the positives are said to be only some of the true atoms."""
    return settings(program).get("evalfn") == "posonly"


def refuse_constraint_learning(program: Program) -> None:
    for declaration, where in program.declarations("modeh"):
        if declaration.args[1] in ("false", "aleph_false"):
            raise LoadError(
                f"{where}: this asks for integrity constraints (induce_constraints), a feature of "
                "Aleph that nesy lacks. nesy learns a predicate from its examples."
            )


def unfollowed(program: Program) -> list[str]:
    """Notes on what the program asks of Aleph, and nesy does not do."""
    chosen = {name: write(value) for name, value in settings(program).items()}
    notes = [
        f"set({name}, {value}) asks for {need}, a feature of Aleph that nesy lacks."
        for name, value in chosen.items()
        if (need := _LACKING.get((name, value)))
    ]
    followed = {"train_pos", "train_neg", *["noise"] * trusts_labels(program)}
    followed |= {"evalfn"} if is_sample(program) else set()
    ignored = [f"set({name}, {value})" for name, value in chosen.items() if name not in followed]
    ignored += [write(term) for name in _IGNORED for term, _ in program.declarations(name)]
    return notes + [f"Ignored: {', '.join(ignored)}."] * bool(ignored)


def determinations(program: Program) -> dict[str, dict[str, Predicate]]:
    """The body predicates that each target may have, by indicator."""
    found: dict[str, dict[str, Predicate]] = {}
    for declaration, where in program.declarations("determination"):
        target, allowed = (replace(Predicate(*term.args), where=where) for term in declaration.args)
        found.setdefault(target.indicator, {})[allowed.indicator] = allowed
    return found


def declared_modes(program: Program, target: str, given: str | Iterable[Any] | None) -> Declared:
    """The modes for `target`: those given, or else the program's own."""
    if given is None:
        declared = [d for name in ("modeh", "modeb", "mode") for d in program.declarations(name)]
    else:
        items = [given] if isinstance(given, str) else given
        declared = [
            (program.parse(item) if isinstance(item, str) else item, f"modes[{i}]")
            for i, item in enumerate(items)
        ]
    determined = determinations(program).get(target, {}) if given is None else {}
    lazy, positive = _named(program, "lazy_evaluate", "model"), _named(program, "positive_only")
    heads, body = [], []
    for declaration, where in declared:
        mode = read_mode(declaration, where)
        is_head = declaration.name != "modeb" and mode.indicator == target
        if is_head:
            heads.append(mode)
        if declaration.name != "modeh" and (not is_head or target in determined):
            body.append(
                replace(mode, lazy=mode.indicator in lazy, positive_only=mode.indicator in positive)
            )
    admitted, notes = _determined(body, determined) if determined else (body, [])
    head, unifications = _one_head(heads, admitted) if heads else (None, [])
    moded = {name for mode in body for name in _names(mode)}
    if (admitted or unifications) and (unused := [p for p in determined if p not in moded]):
        notes.append(f"Not used, as they have no mode: {', '.join(unused)}.")
    targets = {read_mode(*each).indicator for each in declared if each[0].name != "modeb"}
    if given is None and (others := sorted(determinations(program).keys() - {target, *targets})):
        notes.append(f"Ignored: the determinations of {', '.join(others)}.")
    return Declared(head, unifications + admitted, determined, notes)


def _named(program: Program, *directives: str) -> set[str]:
    declared = (term for name in directives for term, _ in program.declarations(name))
    return {Predicate(*term.args[0].args).indicator for term in declared}


def _names(mode: Mode) -> set[str]:
    """What a determination may name to admit a mode."""
    return {mode.indicator, *(NEGATIONS if mode.negated else ())}


def _determined(body: list[Mode], determined: dict[str, Predicate]) -> tuple[list[Mode], list[str]]:
    """The modes that the determinations admit, and a note on the others."""
    kept = [mode for mode in body if not _names(mode).isdisjoint(determined)]
    unused = ", ".join(dict.fromkeys(mode.indicator for mode in body if mode not in kept))
    return kept, [f"Not used, as they have no determination: {unused}."] * bool(unused)


def _one_head(heads: list[Mode], body: list[Mode]) -> tuple[Mode, list[Mode]]:
    """A head with one place an argument, and modes for `=`, that allow what all `heads` do."""
    places, unifications = [], []
    recursive = [mode for mode in body if mode.indicator == heads[0].indicator]
    for position in range(len(arguments(heads[0].goal))):
        patterns = list(dict.fromkeys(_patterns(heads, position)))
        plain = [p.places[0] for p in [*patterns, *_patterns(recursive, position)] if _is_plain(p)]
        type_ = EITHER.join(dict.fromkeys(p.type for p in plain)) or f"argument {position + 1}"
        kinds = [_kind(pattern) for pattern in patterns]
        place = Place(next(kind for kind in (INPUT, CONSTANT, OUTPUT) if kind in kinds), type_)
        places.append(place)
        for pattern, kind in zip(patterns, kinds, strict=True):
            if place.kind == INPUT if kind == CONSTANT else not _is_plain(pattern):
                unifications.append(_unification(place, pattern))
    bound = [place.type for place in places if place.kind == INPUT]
    bound += [m.places[p].type for m in unifications + body for p in m.positions(OUTPUT)]
    for position, place in enumerate(places):  # an output that nothing binds is a class
        if body and place.kind == OUTPUT and not any(fits(place.type, type_) for type_ in bound):
            places[position] = Place(CONSTANT, place.type)
    return Mode.flat(name_of(heads[0].goal), places, where=heads[0].where), unifications


def _patterns(modes: list[Mode], position: int) -> Iterator[Mode]:
    """One argument of each mode, as the only argument of a mode."""
    for mode in modes:
        marked = fill(mode.goal, [Term(place.kind, place.type) for place in mode.places])
        yield read_mode(Term("modeb", 1, Term("argument", marked.args[position])), mode.where)


def _is_plain(pattern: Mode) -> bool:
    return isinstance(pattern.goal.args[0], Var)


def _kind(pattern: Mode) -> str:
    return next((kind for kind in (OUTPUT, INPUT) if pattern.positions(kind)), CONSTANT)


def _unification(whole: Place, pattern: Mode) -> Mode:
    """The mode that takes an input of the head apart, or builds an output."""
    part = OUTPUT if whole.kind == INPUT else INPUT
    parts = [Term(CONSTANT if p.kind == CONSTANT else part, p.type) for p in pattern.places]
    left = Term(INPUT if whole.kind == INPUT else OUTPUT, whole.type)
    goal = Term("=", left, fill(pattern.goal.args[0], parts))
    return read_mode(Term("modeb", 1, goal), pattern.where)
