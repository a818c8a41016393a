"""A predicate as a torch module."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nesy.errors import LimitError, NesyError, PrologError
from nesy.inference import rows
from nesy.inference.calls import Plan, calls_of, plan_for
from nesy.inference.circuits import Circuit
from nesy.inference.columns import Columns
from nesy.inference.compiler import Oversized
from nesy.inference.goals import HOLE, Goal, Reader
from nesy.inference.logits import Logits
from nesy.inference.reasoner import Reasoner
from nesy.inference.requests import ALL
from nesy.inference.weighing import weigh
from nesy.perception.sources import IMPOSSIBLE, Source
from nesy.prolog import readable
from nesy.terms import Term, Var, exact_key, substitute, subterms

_COLUMN = Var("Column")


class Layer(nn.Module):
    """Maps a batch for each leading argument to the log probability of each output.

    In each row, column `j` is the log likelihood of the example that ends in `outputs[j]`.
    `tied` holds the parameter of each learned choice, for all layers of a knowledge base.
    """

    def __init__(
        self,
        reasoner: Callable[[], Reasoner],
        tied: dict[Source, Any],
        predicate: str,
        outputs: Iterable[Any] | None,
    ) -> None:
        super().__init__()
        self.predicate, self._reasoner, self._tied = predicate, reasoner, tied
        self._given = self._outputs = None if outputs is None else _listed(outputs)
        self._arities = reasoner().reader().arities(predicate)
        if not self._arities:
            raise NesyError(f"Unknown predicate {predicate}.")
        self._known: dict[Hashable, Any] = {}
        self._generation: int | None = None
        self.networks, self.choices = nn.ModuleList(), nn.ModuleList()
        self._catch_up()

    @property
    def outputs(self) -> list[Any]:
        """What the columns stand for. They are False and True for a predicate with no output."""
        if self._outputs is None and len(self._arities) == 1:
            reader, percepts = self._catch_up(), torch.zeros(self._arities[0], 1, 1)
            for given in (percepts[1:], percepts):
                with suppress(NesyError):
                    [goal] = self._goals(reader, [*given], [0] * len(given), 1)
                    if self._outputs is None and _arguments_read(goal, self._circuit(goal)) == len(
                        given
                    ):
                        self._columns(goal)
        if self._outputs is None:
            raise NesyError(
                f"The outputs of {self.predicate} depend on its inputs, so they are found at the "
                "layer's first call. Call it, or give outputs=."
            )
        return self._outputs

    def forward(self, *batches: Any) -> Tensor:
        """[batch, outputs], for `batches` as `nesy.inference.rows` describes them."""
        reader, sources, size = self._catch_up(), self._reasoner().sources, rows.batch_size(batches)
        if not size:
            return self._like(batches).new_zeros(0, len(self.outputs))
        goals = self._goals(reader, batches, self._depths(reader, batches), size)
        alike = defaultdict(list)
        for at, goal in enumerate(goals):
            alike[goal.pattern].append(at)
        groups, calls = [], []
        for members in alike.values():
            columns = self._columns(goals[members[0]])
            plan = plan_for(sources, columns.slots)
            calls += [call for at in members for call in calls_of(goals[at], plan)]
            groups.append((columns, plan, len(members)))
        weights = weigh(calls, sources.width).weights
        if all(isinstance(call.weigher, Source) for call in calls):
            weights = weights.to(self._like(batches))
        parts = weights.split([count * len(plan) for _, plan, count in groups])
        found = [
            columns(self._with_choices(part.reshape(count, len(plan), sources.width), plan))
            for (columns, plan, count), part in zip(groups, parts, strict=True)
        ]
        if len(found) == 1:
            return found[0]
        order = torch.tensor([at for members in alike.values() for at in members]).argsort()
        return torch.cat(found).index_select(0, order.to(weights.device))

    def extra_repr(self) -> str:
        return self.predicate

    def __reduce__(self) -> Any:
        raise NesyError("A layer cannot be copied or pickled. Use its state_dict, or kb.save.")

    def _catch_up(self) -> Reader:
        """Take in the program, the networks and the learned choices as they are now."""
        reasoner = self._reasoner()
        sources, generation = reasoner.sources, reasoner.compiler.program.generation()
        if generation != self._generation:
            self._known, self._generation = {}, generation
        networks = [m.network for m in sources.models if isinstance(m.network, nn.Module)]
        for source in sources.values():
            if source.learned and source not in self._tied:
                self._tied[source] = Logits(source)
        choices = [self._tied[source] for source in sources.values() if source.learned]
        for held, modules in ((self.networks, networks), (self.choices, choices)):
            if [*held] != modules:
                del held[:]
                held.extend(modules)
        return reasoner.reader()

    def _like(self, batches: Sequence[Any]) -> Tensor:
        """An empty tensor with the type and the device for a result that no network has set."""
        given = (part for part in subterms(batches) if isinstance(part, Tensor))
        first = next(itertools.chain(self.parameters(), given), torch.zeros(0))
        return first.new_zeros(0, dtype=None if first.is_floating_point() else torch.float32)

    def _with_choices(self, weights: Tensor, plan: Plan) -> Tensor:
        for logits in self.choices:
            if any(uses := [weigher is logits.choice for weigher, _, _ in plan]):
                own = logits().to(weights)
                own = F.pad(own, (0, weights.shape[2] - len(own)), value=IMPOSSIBLE)
                weights = torch.where(torch.tensor(uses).to(weights.device)[:, None], own, weights)
        return weights

    def _goals(
        self, reader: Reader, batches: Sequence[Any], depths: Sequence[int], size: int
    ) -> list[Goal]:
        truths = self._given is not None and all(type(each) is bool for each in self._given)
        whole = truths and len(batches) in self._arities
        return reader.goals(self.predicate, rows.rows(batches, depths, size), outputs=not whole)

    def _depths(self, reader: Reader, batches: Sequence[Any]) -> Sequence[int]:
        """The least depths at which the program reads the most arguments."""
        key = tuple(rows.depths(batches))
        if key in self._known or len(key) == 1:
            return self._known.get(key, key[0])
        best, most, fault = None, -1, None
        for depths in key:
            [goal] = self._goals(reader, batches, depths, 1)
            try:
                read = _arguments_read(goal, self._circuit(goal))
            except PrologError as error:
                fault = fault or error
                continue
            best, most = (depths, read) if read > most else (best, most)
            if read == len(batches):
                break
        if fault and most <= 0:
            raise fault
        if most > 0:
            self._known[key] = best
        return best or key[0]

    def _circuit(self, goal: Goal) -> Circuit:
        """Its answers are the positions of the outputs if those are known, or else the outputs."""
        term, outputs = goal.pattern.term, goal.pattern.variables
        if not outputs:
            truths = self._given or [False, True]
            if not all(each in (False, True) for each in truths):
                raise NesyError(
                    f"Every argument of {goal.pattern.indicator} is given a batch, so its outputs "
                    "can only be False and True."
                )
            holds = Term("->", Term("=", Var("_Out"), 1), term)
            test = Term(";", holds, Term("\\+", term))
            term = _for_each([int(each) for each in truths], Var("_Out"), test)
        elif self._given is not None:
            sizes = {len(each) if isinstance(each, list | tuple) else 1 for each in self._given}
            if len(outputs) > 1 and sizes != {len(outputs)}:
                raise NesyError(
                    f"{goal.pattern.indicator} is given no batch for its last {len(outputs)} "
                    "arguments. Give more batches, or outputs that are tuples of that many."
                )
            hidden = [Var(f"_{each.name}") for each in outputs]
            names = dict(zip(outputs, hidden, strict=True))
            term = substitute(term, lambda part: names[part] if type(part) is Var else part)
            term = _for_each(self._given, hidden if len(hidden) > 1 else hidden[0], term)
        try:
            circuit = self._reasoner().compiler.compile(goal.about(term).pattern, ALL)
        except PrologError as error:
            if self._given is not None or not outputs:
                raise
            raise PrologError(f"{error} If the output must be bound, give outputs=.") from error
        if isinstance(circuit, Oversized):
            raise LimitError(
                f"A layer is exact, and {goal.pattern.indicator} is too large for that, at "
                f"{circuit.culprit}. Give it fewer outputs, or use kb.log_probability."
            )
        return circuit

    def _columns(self, goal: Goal) -> Columns:
        columns = self._known.get(goal.pattern)
        if columns is None:
            circuit = self._circuit(goal)
            wanted: Iterable[Any] = range(len(self._given or [False, True]))
            answers = [each[0] if len(each) == 1 else tuple(each) for each in circuit.answers]
            if not goal.pattern.variables:
                self._outputs = self._given or [False, True]
            elif self._given is None:
                wanted = self._outputs = self._found(goal, answers)
            places = {exact_key(answer): at for at, answer in enumerate(answers)}
            found = [places.get(exact_key(each), -1) for each in wanted]
            columns = Columns(circuit, found, self._reasoner().sources.width)
            if goal.percepts:  # or else each row may have a pattern of its own
                self._known[goal.pattern] = columns
        return columns

    def _found(self, goal: Goal, answers: list[Any]) -> list[Any]:
        """The outputs. They never change, as that would change what a column means."""
        advice = f"Give the layer for {self.predicate} its outputs=."
        if self._outputs is not None:
            known = set(map(exact_key, self._outputs))
            for new in (each for each in answers if exact_key(each) not in known):
                raise NesyError(f"The first inputs could not give {readable(new)}. {advice}")
            return self._outputs
        parts = [part for part in subterms(answers) if not isinstance(part, list | tuple)]
        if not answers or _holes(answers) or any(isinstance(part, Var) for part in parts):
            raise NesyError(f"The outputs of {goal} cannot be listed. {advice}")
        numeric = all(isinstance(part, Real) for part in parts)
        with suppress(TypeError):  # numbers and lists do not compare
            return sorted(answers) if numeric else answers
        return answers


def _listed(outputs: Any) -> list[Any]:
    if isinstance(outputs, str) or not isinstance(outputs, Iterable):
        raise NesyError(f"outputs is a list or a range of the outputs, not {outputs!r:.60}.")
    listed = outputs.tolist() if hasattr(outputs, "tolist") else list(outputs)
    if not listed:
        raise NesyError("A layer needs at least one output.")
    return [each.item() if getattr(each, "ndim", 1) == 0 else each for each in listed]


def _for_each(values: list[Any], place: Any, goal: Any) -> Term:
    """`goal` with each of `values` at `place` in turn, whose position is the answer."""
    pairs = [[at, value] for at, value in enumerate(values)]
    return Term(",", Term(":", "lists", Term("member", [_COLUMN, place], pairs)), goal)


def _holes(term: Any) -> set[Any]:
    return {part.args for part in subterms(term) if isinstance(part, Term) and part.name == HOLE}


def _arguments_read(goal: Goal, circuit: Circuit) -> int:
    """How many of the given arguments have a percept that `circuit` depends on, or need none."""
    read, term = _holes(circuit.slots), goal.pattern.term
    given = [each for each in getattr(term, "args", ()) if not isinstance(each, Var)]
    unread = sum(bool(own) and not own & read for own in map(_holes, given))
    return len(given) - unread if read or (circuit.answers and not goal.percepts) else 0
