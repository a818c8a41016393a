"""The Relational Tsetlin Machine's encoder alone, for use with any model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from nesy.errors import NesyError
from nesy.induction.encoding.background import Array, Background
from nesy.induction.encoding.bias import bias_for
from nesy.induction.encoding.codes import encode, encode_each
from nesy.induction.encoding.herbrand import HerbrandBase
from nesy.induction.encoding.literals import HerbrandEncoding, Literal
from nesy.induction.encoding.template import Template, grown
from nesy.induction.examples import implied_target, program_examples
from nesy.induction.theory.horn import ClauseWriter, conjunction
from nesy.prolog import write


class HerbrandEncoder(TransformerMixin, BaseEstimator):
    """Turns examples of `target`, such as "eastbound/1", into rows of named Boolean inputs.

    An example has one row for each binding of the variables, and an input is a goal over them.
    `modes` and `negation` are those of `learn`. Up to `branches` variables may have several values.
    """

    def __init__(
        self,
        kb: Any,
        target: str | None = None,
        *,
        modes: Any = None,
        negation: bool = True,
        branches: int = 3,
    ) -> None:
        self.kb, self.target, self.modes = kb, target, modes
        self.negation, self.branches = negation, branches

    def fit(self, X: Iterable[Any] | None = None, y: Any = None) -> Self:
        """Choose the inputs from some examples, by default the program's pos/1 and neg/1."""
        if not isinstance(self.branches, int | np.integer) or self.branches < 0:
            raise NesyError(f"branches must be an integer from 0 up, not {self.branches!r}.")
        program = self.kb.program
        target, background = self.target or implied_target(program), Background(program)
        if X is None:
            X = [e for label in ("pos", "neg") for e in program_examples(program, label, target)]
        codes = encode(background, target, _listed(X))
        if not len(codes):
            raise NesyError(
                f"There is no example of {target}. Give fit some, or write pos/1 facts."
            )
        bias = replace(bias_for(background, target, self.modes, codes), negation=self.negation)
        template = grown(background, bias, codes, self.branches)
        self.encoding_ = HerbrandEncoding(template, np.ones(len(codes), dtype=bool))
        self.notes_ = [*bias.notes, *background.refusals()]
        if not self.encoding_.literals:
            raise NesyError(
                " ".join([f"No atom tells one example of {target} from another.", *self.notes_])
            )
        return self

    def rows(self, X: Iterable[Any]) -> list[Array]:
        """For each example, bool [bindings, inputs]. The facts are read as they are now."""
        template = self._template(X)
        matrix = np.stack(list(self._columns(template)), axis=1)
        return np.split(matrix, np.bincount(template.bindings.owner).cumsum())[:-1]

    def transform(self, X: Iterable[Any]) -> Array:
        """bool [examples, inputs]: whether each input holds in some row of each example."""
        template = self._template(X)
        owner, count = template.bindings.owner, len(template.examples)
        columns = [np.bincount(owner[c], minlength=count) > 0 for c in self._columns(template)]
        return np.stack(columns, axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each input as a goal. The first of V0, V1, ... are the arguments of the example."""
        encoding = self._fitted()
        writer = ClauseWriter(encoding)

        def name(literal: Literal) -> str:
            steps = map(writer.atom, encoding.template.introducing(literal.needs))
            return write(conjunction([*steps, writer.literal(literal)]))

        return np.array(list(map(name, encoding.literals)), dtype=object)

    def __sklearn_clone__(self) -> Self:
        """Clones share the knowledge base, which cannot be copied."""
        return type(self)(**self.get_params(deep=False))

    def _fitted(self) -> HerbrandEncoding:
        return self.encoding_ if hasattr(self, "encoding_") else self.fit().encoding_

    def _template(self, X: Iterable[Any]) -> Template:
        fitted = self._fitted().template
        background = Background(self.kb.program, fitted.background.symbols)
        codes = encode_each(background, fitted.bias.head.indicator, _listed(X))
        return fitted.over(background, codes)

    def _columns(self, template: Template) -> Iterator[Array]:
        base = HerbrandBase(template)
        for literal in self.encoding_.literals:
            holds = base.holds(literal.schema, literal.atoms[-1]) != literal.negated
            yield np.append(holds, False)[template.bindings.project(literal.schema.outer)[1]]


def _listed(X: Any) -> Any:
    """An array or a DataFrame has an example in each row."""
    is_table = getattr(X, "ndim", None) == 2
    return list(map(tuple, np.asarray(X, dtype=object).tolist())) if is_table else X
