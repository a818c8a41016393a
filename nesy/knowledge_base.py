"""The facade. It imports torch, and most rooms, only when a method needs them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nesy.errors import NesyError, suggestion
from nesy.files import PathLike
from nesy.inference.goals import Example, Goal
from nesy.inference.likeliest import Likeliest
from nesy.loading import load_in_turn, locate
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.streams import collected
from nesy.tables import is_table
from nesy.terms import String, Term

if TYPE_CHECKING:
    from torch import Tensor

    from nesy.discovery import Discovery
    from nesy.induction import Theory
    from nesy.inference.layer import Layer
    from nesy.inference.reasoner import Reasoner
    from nesy.inference.results import Evaluation, Explanation, Probability
    from nesy.proofs import Proof
    from nesy.storage import Learned
    from nesy.training.history import History


class KnowledgeBase:
    """A Prolog program, with the networks and the theories that were learned for it.

    Goals are Prolog text. Values reach them only through their variables, as keywords, so no
    value is ever read as code.
    """

    def __init__(self) -> None:
        self.program = Program()
        self._likeliest = Likeliest(self.program)
        self._reasoner: Reasoner | None = None
        self._loaded_at: int | None = None  # the generation, if only Prolog files were loaded
        self._trained_on: tuple[str | None, Any] | None = None

    @property
    def theories(self) -> "dict[str, Theory]":
        """The learned theory of each predicate, by its indicator."""
        return self._learned.theories

    @property
    def history(self) -> "History | None":
        """That of the last `fit`."""
        return self._learned.history

    @property
    def sources(self) -> Sources:
        """The neural and choice predicates, by name."""
        return self._likeliest.sources()

    @property
    def choices(self) -> dict[str, dict[Any, float]]:
        """The weight of each label of each choice, as declared or as learned."""
        return {
            name: dict(zip(map(_hashable, source.labels), source.weights, strict=True))
            for name, source in self.sources.items()
            if source.weights is not None and source.kind != "weighted"
        }

    def query(
        self, goal: str, /, *, time_limit: float | None = None, **bindings: Any
    ) -> Iterator[dict[str, Any]]:
        """The answers to `goal` in the likeliest world, lazily."""
        return self.program.query(goal, bindings, time_limit)

    def add(self, *facts: Any, **bindings: Any) -> None:
        """Add facts, rules or directives, as if a file held them.

        Each is a `Term`, a collection of them, or text with variables to bind. If one is faulty,
        no clause is added. What needs a file is refused, such as `module/2`, `include/1` and CHR.
        """
        self.program.add(_terms(facts), bindings)

    def add_table(self, source: Any, name: str | None = None) -> list[str]:
        """Add a fact for each row of a CSV file, a folder of them or a DataFrame.

        The predicate is called `name`, or after the file. Returns the indicators it defines.
        """
        from nesy.tables.facts import add_table

        return add_table(self.program, source, name)

    def remove(self, *facts: Any, **bindings: Any) -> int:
        """Remove the facts that match, given as for `add`, and return how many there were."""
        return self.program.remove(_terms(facts), bindings)

    def bind(
        self,
        name: str,
        network: Any,
        *,
        features: Any = None,
        preprocessing: Any = None,
        outputs: str | None = None,
    ) -> Self:
        """Let a torch module or a scikit-learn classifier answer the neural predicate `name`.

        `features` maps the network's input batch to features for the similarity measure, and
        `preprocessing` maps a PIL image to a tensor. `outputs` says whether a module gives
        "logits" or "probabilities". Without it, scores that look like a distribution are tested
        once on random inputs. For a module that only passes its percept on, the first decide.

        A classifier gets flattened percepts, and `fit` refits it on labels drawn from the abduced
        ones. Its classes name the labels, or else are their positions.

        An image reaches a network as floats from 0 to 1, in a built-in network's `shape` or like
        the tensors that the network was first given. Otherwise the first layer decides on grey or
        colour, and the median of the first images on the size.
        """
        self.sources.bind(name, network, features, preprocessing, outputs)
        return self

    def define(self, predicate: str, function: Callable[..., Any], *, pure: bool = False) -> Self:
        """Let a Python function answer "name/arity": inputs in, and the last argument out.

        None is no answer, and a generator gives several. A function that needs every argument is
        a test. Inference remembers the results during one call, or for good if they are `pure`.

        The inputs must be bound, and a percept is passed as the object itself. An exception is
        thrown as `error(python_error(Type, Message), _)`, but an `ArithmeticError` as Prolog's own.
        """
        as_loaded = self._loaded_at == self.program.generation()
        self.program.define_function(predicate, function, pure=pure)
        self._loaded_at = self.program.generation() if as_loaded else None
        return self

    def probability(
        self,
        goal: str,
        /,
        *,
        given: Any = None,
        time_limit: float | None = None,
        facts: Any = (),
        **bindings: Any,
    ) -> "Probability":
        """The total weight of the worlds where `goal` holds, with `facts` for it alone.

        With evidence, it is a share of the worlds that agree. `given` is a goal, several, or a
        mapping from goals to True or False; a ProbLog program's own evidence counts as well.
        Keywords bind variables in the evidence too. Any other variable belongs to one piece of
        evidence, which holds if it has some answer.
        """
        example = Example(goal, facts=facts, **bindings)
        return self.reasoner.question(example, given, time_limit).probability()

    def distribution(
        self,
        goal: str,
        /,
        *,
        given: Any = None,
        time_limit: float | None = None,
        facts: Any = (),
        **bindings: Any,
    ) -> "list[tuple[dict[str, Any], Probability]]":
        """Each answer to `goal` with its probability, the likeliest first."""
        example = Example(goal, facts=facts, **bindings)
        return self.reasoner.question(example, given, time_limit).distribution()

    def infer(
        self, *, given: Any = None, time_limit: float | None = None
    ) -> "dict[str, Probability]":
        """The probability of each instance of the program's `query/1`, given its `evidence/1,2`.

        Plain Prolog files, if unchanged, are read again for this with ProbLog's meaning.
        """
        if self._is_plain_as_loaded():
            defined = self.program.functions.values()
            functions = {f"{each.name}/{each.arity}": each.run for each in defined if each}
            with load_kb(self.program.roots, functions=functions, problog=True) as twin:
                return twin.infer(given=given, time_limit=time_limit)
        return self.reasoner.infer(self.reasoner.question(Example("true"), given, time_limit))

    def abduce(
        self,
        goal: str,
        /,
        *,
        given: Any = None,
        time_limit: float | None = None,
        facts: Any = (),
        error: str | None = None,
        **bindings: Any,
    ) -> "Iterator[Explanation]":
        """The disjoint labellings under which `goal` holds, lazily, the likeliest first.

        An `error` goal, as in `Example`, ranks them by its number as well.
        """
        example = Example(goal, facts=facts, error=error, **bindings)
        return self.reasoner.abduce(self.reasoner.question(example, given, time_limit))

    def most_probable(
        self,
        goal: str = "true",
        /,
        *,
        given: Any = None,
        time_limit: float | None = None,
        facts: Any = (),
        **bindings: Any,
    ) -> "Explanation | None":
        """The likeliest world in which `goal` and the evidence hold, or None if there is none.

        It labels every call that they depend on. The first result of `abduce` may differ, since
        an explanation gains weight by leaving calls out.
        """
        example = Example(goal, facts=facts, **bindings)
        return self.reasoner.most_probable(self.reasoner.question(example, given, time_limit))

    def sample(
        self,
        goal: str,
        /,
        n: int = 1,
        *,
        seed: int | None = None,
        given: Any = None,
        time_limit: float | None = None,
        facts: Any = (),
        **bindings: Any,
    ) -> "list[Explanation]":
        """`n` worlds as from `most_probable`, each drawn by its weight; none if there is none."""
        example = Example(goal, facts=facts, **bindings)
        return self.reasoner.sample(self.reasoner.question(example, given, time_limit), n, seed)

    def log_probability(
        self, goal: Any, rows: Any = None, /, *, given: Any = None, facts: Any = (), **bindings: Any
    ) -> "Tensor":
        """The log of `probability`, with gradients, from the networks in the mode they are in.

        Given examples as for `fit`, it is a vector: the log likelihood of each.
        """
        if isinstance(goal, str) and rows is None:
            example = Example(goal, facts=facts, **bindings)
            return self.reasoner.log_probability(self.reasoner.question(example, given, None))
        if given is not None:
            raise NesyError("given= goes with one goal as text, not with examples.")
        return self.reasoner.log_likelihoods(self._goals(goal, rows))

    def layer(self, predicate: str, outputs: Iterable[Any] | None = None) -> "Layer":
        """`predicate` as a torch module: a batch for each leading argument in, and the log
        probability of each of `outputs` as its last argument out, [batch, outputs].

        Without `outputs`, they are found at the first call and kept in `layer.outputs`. A list
        argument is a list of batches, or one tensor [batch, items, ...]. A lone number or atom
        holds for every row. The parameters are the bound networks and the learned choices. An
        impossible output has -inf, and a ProbLog file's evidence does not count.
        """
        from nesy.inference.layer import Layer

        return Layer(lambda: self.reasoner, self._likeliest.tied, predicate, outputs)

    def predict(self, predicate: str, rows: Iterable[Any]) -> list[Any]:
        """For each row of leading arguments, the rest of its first answer in the likeliest world.

        That is one value, or a tuple of several, or None if there is no answer. If a row gives
        every argument, it is True or False.
        """
        return self.reasoner.predict(self.reasoner.reader().goals(predicate, rows, outputs=True))

    def evaluate(
        self, predicate: Any, examples: Any = None, *, likelihood: bool = True
    ) -> "Evaluation":
        """Score examples, given as for `fit`. Without `likelihood`, only accuracy is found."""
        return self.reasoner.evaluate(self._goals(predicate, examples), likelihood=likelihood)

    def fit(self, predicate: Any, examples: Any = None, **options: Any) -> "History":
        """Train the bound networks, in place, and the choices that have no weights.

        Give a predicate's name and tuples of its arguments, or just a list of `Example`s.
        They may come from a `Dataset`, or in batches. A stream must end, as it is read through
        once to count it. A generator is kept in memory, and so are the examples of `validation`.

        epochs         by default from 2 up, until the examples are fitted or the fit stalls
        batch_size     by default, as many examples as hold 64 percepts, or 128 with much data
        consistency    "balanced", "soft", "similarity", "confidence" or "revisions"
        beam_width     for "similarity"; by default 128, where the paper has 600
        theta          for "similarity"; by default the paper's 0.96
        features       from a network's input batch to features, for "similarity" and for clusters
        seed           by default one is drawn from torch's generator, and kept in the history
        optimizer      an optimiser, or a function from parameters to one. Its rate is left alone
        learning_rate  the peak rate of the default AdamW. By default it follows from the network's
                       size, and is far lower for a network that fits the examples already
        labelled       rows of neural predicates, as {"digit": [(image, 3)]}. A few join each step
        validation     examples to score after each epoch, or the share to hold out for that
        patience       stop after this many epochs with no better validation, and restore the best
        callbacks      functions that take each `TrainingStep`. One that returns True stops the run
        device         where to move the networks. Under torchrun, "cuda" is each rank's own GPU
        checkpoint     a file that holds the run's state. If it exists, the run goes on from there.
                       Of a loader, only the length and the first batch are compared with it
        progress       whether to report on standard error
        """
        with self.reasoner.compiler.as_one_call():
            history = self._fit(predicate, examples, **options)
            self._review_briefly()
        return history

    def review(self, seconds: float = 30) -> None:
        """Score the examples of the last `fit` for the report, as many as `seconds` allow.

        A saved model keeps the result. `fit` ends with a very brief review, so call this before
        `save` to have the least consistent examples sought among more of them.
        """
        from nesy.report import take_sample

        if self._trained_on is not None:
            sample = take_sample(self.reasoner, *self._trained_on, seconds)
            self._learned.sample = sample or self._learned.sample

    def learn(self, target: str | None = None, **options: Any) -> "Theory":
        """Learn Horn clauses for `target`, such as "eastbound/1", which then answers in queries.

        The options are those of `nesy.induction.learn`: `pos`, `neg`, `modes`, `seed` and more.
        """
        from nesy.induction import learn

        with self._likeliest.remembering():
            theory = learn(self.program, target, **options)
        if theory.clauses:
            self.theories[theory.target] = theory
        return theory

    def explain(self, goal: str, /, *, time_limit: float | None = None, **bindings: Any) -> "Proof":
        """The proof of the first answer of `query`; failing that, the nearest relabelling.

        Goals appear as they were compiled, so clpfd constraints show their expansions.
        """
        from nesy.proofs import explain

        parts = self.program, self._likeliest, self.theories
        return explain(*parts, self.abduce, goal, bindings, time_limit)

    def save(self, folder: PathLike, *, sample: bool = True) -> None:
        """Write the sources, facts, theories and weights as a model that `load_kb` opens.

        Without `sample`, the model holds none of the examples that `fit` saw. If something cannot
        be stored, such as a stream in a fact, nothing is written. Under torchrun only rank 0
        writes, so put a barrier before the others open the model.
        """
        from nesy.storage import save

        save(folder, self.program, self.sources, self._results(sample=sample))

    def report(self, path: PathLike) -> Path:
        """Write one self-contained HTML page about what was learned."""
        from nesy.report import write_page

        self.review()
        return write_page(path, self.program, self.sources, self._results(sample=True))

    def discover(self, target: str | None = None, **options: Any) -> "Discovery":
        """Learn the clauses of `target` and the networks beneath them, by turns.

        pos, neg    the examples, as for `learn`. With no negative one, the target is a function,
                    and `pos` has inputs with their results
        labelled    a few rows of each neural predicate, as {"digit": [(image, 3), ...]}
        validation  the share of the examples that is held out to choose among the rules
        rounds      the most turns to take
        patience    how many may pass with no new rule

        `epochs`, `seed` and `progress` are as for `fit`, and other options go to `learn`. The
        figures of the result's `theory` are those of the held-out examples.
        """
        from nesy.discovery import discover

        found = discover(self.reasoner, self.learn, self._fit, target, **options)
        if found.theory.clauses:
            self.theories[found.theory.target] = found.theory
        self._review_briefly()
        return found

    def close(self) -> None:
        """Free the Prolog program now. Otherwise that happens once nothing refers to it."""
        self.program.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise NesyError("A knowledge base cannot be copied or pickled. Use kb.save and load_kb.")

    @property
    def reasoner(self) -> "Reasoner":
        """What finds explanations, up to date with the program's declarations."""
        sources = self.sources
        if self._reasoner is None:
            from nesy.inference.reasoner import Reasoner

            self._reasoner = Reasoner(self.program, sources)
            if "_learned" in vars(self):  # or it would import the storage for nothing
                self._reasoner.residuals.scale = self._learned.error_scale
        return self._reasoner

    def _fit(self, predicate: Any, examples: Any = None, **options: Any) -> "History":
        from nesy.inference.loaders import rows_or_loader
        from nesy.training.options import Options
        from nesy.training.trainer import fit

        reasoner = self.reasoner
        name, examples = _named(predicate, examples)
        settings = Options.given(options)
        history, examples = fit(reasoner, name, rows_or_loader(reasoner, name, examples), settings)
        self._learned.history, self._learned.sample = history, None
        self._trained_on = name, examples
        return history

    @cached_property
    def _learned(self) -> "Learned":
        from nesy.storage import Learned

        return Learned()

    def _review_briefly(self) -> None:
        from nesy.report import scoring_seconds

        self.review(scoring_seconds(self.history, brief=True))

    def _results(self, *, sample: bool) -> "Learned":
        from nesy.report import pictured

        if self._reasoner is not None:
            self._learned.error_scale = float(self._reasoner.residuals.scale)
        return replace(self._learned, sample=pictured(self._learned.sample) if sample else None)

    def _is_plain_as_loaded(self) -> bool:
        program = self.program
        if self._loaded_at != program.generation() or program.problog or self.sources:
            return False
        return all(map(Path.is_file, program.sources)) and not program.edited()

    def _goals(self, predicate: Any, examples: Any) -> list[Goal]:
        from nesy.inference.loaders import as_rows

        name, examples = _named(predicate, examples)
        goals = self.reasoner.reader().goals(name, as_rows(self.reasoner, name, examples))
        if not goals:
            raise NesyError("There are no examples.")
        return goals


def load_kb(
    *paths: PathLike | Iterable[PathLike],
    networks: Mapping[str, Any] = {},
    preprocessing: Mapping[str, Any] = {},
    functions: Mapping[str, Callable[..., Any]] = {},
    problog: bool = False,
) -> KnowledgeBase:
    """A new knowledge base from Prolog files, tables and at most one saved model, loaded in turn.

    `networks` are bound to its neural predicates, and take the weights that the model has for
    them. `preprocessing` gives a predicate its function from a PIL image to a tensor.
    `functions` are defined first, so that directives can call them.
    `problog` gives the program ProbLog's meaning even if no file uses `::`.
    """
    found = locate(paths)
    kb = KnowledgeBase()
    if problog:
        kb.program.use_problog()
    for predicate, function in functions.items():
        kb.define(predicate, function)
    if (learned := load_in_turn(found, kb.program, kb._likeliest.sources)) is not None:
        kb._learned = learned
    elif not any(map(is_table, found)):
        kb._loaded_at = kb.program.generation()
    if networks:
        from nesy.storage import give_networks

        give_networks(kb.sources, networks)
    for name, function in preprocessing.items():
        if name not in kb.sources:
            raise NesyError(f"{name} is not a neural predicate.{suggestion(name, kb.sources)}")
        kb.sources[name].bound_model().configure(None, function)
    return kb


def _terms(facts: Iterable[Any]) -> list[Any]:
    given = (
        x for each in facts for x in ([each] if isinstance(each, str | Term) else collected(each))
    )
    return [String(x) if isinstance(x, str) else x for x in given]


def _named(predicate: Any, examples: Any) -> tuple[str | None, Any]:
    """Sort out `(name, rows)` from `(examples, None)`."""
    if isinstance(predicate, str) == (examples is None):
        raise NesyError("Give a predicate's name and its examples, or just a list of nesy.Example.")
    if examples is None:
        predicate, examples = None, [predicate] if isinstance(predicate, Example) else predicate
    if not hasattr(examples, "__getitem__") and not isinstance(examples, Iterable):
        raise NesyError(f"The examples are a list or a data set, not {type(examples).__name__}.")
    return predicate, examples


def _hashable(label: Any) -> Any:
    return tuple(map(_hashable, label)) if isinstance(label, list) else label
