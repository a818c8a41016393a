"""Readable rules with scikit-learn's contract, for arrays and DataFrames."""

import logging
from collections import Counter
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from nesy.errors import LoadError
from nesy.estimator_errors import InputError, NotFittedError, input_errors
from nesy.induction.tabular.columns import Array, TableColumn, without_ids
from nesy.induction.tabular.learner import Learner
from nesy.induction.tabular.prolog import TableSchema
from nesy.tables import FEW_CLASSES, check_classes
from nesy.tables.cells import Ambiguous, cell_text, meanings

_log = logging.getLogger("nesy")


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Ordered rules or a weighted vote over the columns of a table. `theory_` holds them.

    A DataFrame's columns of ids or free text are left out, and a category gets no thresholds. The
    search sees at most 200,000 rows, drawn at random; coverage and final thresholds use them all.

    form        "rules", "vote", or "auto" for rules unless a vote validates clearly better
    folds       of the cross-validation behind `theory_.validation`. At None, there is one only
                where "auto" needs it
    time_limit  the seconds after which the best theory so far is kept
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "form": [StrOptions({"auto", "rules", "vote"})],
        "folds": [Interval(Integral, 2, None, closed="left"), None],
        "time_limit": [Interval(Real, 0, None, closed="neither"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        form: str = "auto",
        folds: int | None = None,
        time_limit: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.form = form
        self.folds = folds
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn afresh. Cells may be numbers, text or missing."""
        target = getattr(y, "name", None)
        with input_errors():
            self._validate_params()
            cells = self._cells(X, reset=True)
            if y is None:
                raise ValueError(
                    "This estimator requires y to be passed, but the target y is None."
                )
            if hasattr(y, "isna"):
                if gaps := np.count_nonzero(y.isna()):
                    raise ValueError(f"y has no class for {gaps:,} of the rows. Leave them out.")
                y = np.asarray(y)  # scikit-learn would make floats of pandas' nullable types
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
            check_classification_targets(y)
            classes, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(classes) < 2:
            raise InputError(f"There is only one class, {classes.tolist()}: nothing to tell apart.")
        if len(classes) > FEW_CLASSES:
            try:
                check_classes("y", Counter(dict(zip(classes, counts, strict=True))), "the data")
            except LoadError as error:
                raise InputError(str(error)) from None
        columns, notes = [_column(name, each, None) for name, each in cells.items()], list[str]()
        if hasattr(self, "feature_names_in_"):
            columns, notes = without_ids(columns)
        if not columns:
            raise InputError(" ".join(["X has no column to learn from.", *notes]))
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        rng = np.random.default_rng(int(seed))
        learner = Learner(columns, labels, form=self.form, rng=rng, time_limit=self.time_limit)
        learned = learner.learn(self.folds or 0)
        spellings = list(map(cell_text, classes.tolist()))
        values = meanings(spellings, ",")[1] if classes.dtype.kind in "biuf" else spellings
        target = target if isinstance(target, str) else "class"
        schema = TableSchema(target, values, spellings, learned.kinds)
        self.classes_ = classes
        self.theory_ = learned.theory(schema, notes)
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.classes_[self.theory_.labels(*rows)]

    def predict_proba(self, X: Any) -> Array:
        """[rows, classes], in the order of `classes_`."""
        rows = self._rows(X)
        return self.theory_.probabilities(*rows)

    def _rows(self, X: Any) -> tuple[dict[str, TableColumn], int]:
        """A DataFrame's columns are found by name, in any order and among any others."""
        if not hasattr(self, "theory_"):
            raise NotFittedError("This RuleClassifier is not fitted yet. Call fit first.")
        kinds = self.theory_.schema.kinds
        if hasattr(self, "feature_names_in_") and hasattr(X, "iloc") and X.ndim == 2:
            if lacking := [name for name in kinds if name not in list(X.columns)]:
                raise InputError(f"X has no column {', '.join(lacking)}, which the rules need.")
            if twice := [name for name in kinds if X[name].ndim > 1]:
                raise InputError(f"X has more than one column {', '.join(twice)}.")
            cells, n_rows = {name: X[name] for name in kinds}, len(X)
        else:
            with input_errors():
                cells = self._cells(X, reset=False)
            n_rows = len(next(iter(cells.values())))
        columns = {name: _column(name, cells[name], kind) for name, kind in kinds.items()}
        for column in columns.values():
            for doubt in self.theory_.doubts(column).values():
                _log.warning("%s", doubt)
        return columns, n_rows

    def _cells(self, X: Any, reset: bool) -> dict[str, Any]:
        """Each column by its name. Those of a DataFrame keep their own types."""
        if hasattr(X, "iloc") and X.ndim == 2 and all(X.shape):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = [series for _, series in X.items()]
        else:
            X = np.array(X, object) if isinstance(X, list | tuple) else X
            columns = list(
                validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False).T
            )
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(len(columns))])
        if len(set(names)) < len(names):
            raise ValueError("Two columns of X have the same name.")
        return dict(zip(names, columns, strict=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _column(name: str, cells: Any, kind: str | None) -> TableColumn:
    """Whatever is not plainly numbers is read as the cells of a file would be."""
    if str(cells.dtype) == "category":
        kind = kind or "text"
    elif kind in (None, "number") and np.asarray(cells).dtype.kind in "iuf":
        return TableColumn.of_numbers(name, np.asarray(cells))
    try:
        return TableColumn.of_cells(name, list(map(cell_text, cells.tolist())), kind=kind)
    except Ambiguous as doubt:
        raise InputError(f"In the column {name}, {doubt}") from None
