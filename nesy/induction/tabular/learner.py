"""From columns and labels to clauses: rules, a vote, and the choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nesy.deadline import Deadline
from nesy.errors import NesyError, TimeLimitError
from nesy.induction.tabular.bins import Bins
from nesy.induction.tabular.boosting import boost
from nesy.induction.tabular.clauses import TableClause, classify, deciding, size
from nesy.induction.tabular.columns import Array, TableColumn
from nesy.induction.tabular.ordering import MADE_ROWS, RuleSearch, imitation
from nesy.induction.tabular.prolog import TableSchema
from nesy.induction.tabular.screening import screened
from nesy.induction.tabular.theory import TableTheory
from nesy.induction.tabular.tidying import tidied
from nesy.induction.tabular.validation import Validation
from nesy.induction.theory import check_form
from nesy.progress import ProgressBar

_FOLDS = 5
_ENOUGH_HELD_OUT = 2_000  # rows; by default, no further fold is tried after these
_MOST_ROWS = 200_000  # that the search sees
_CLEARLY = 0.005  # of the rows, and one more: what a vote must gain to be preferred

Forms = dict[str, list[TableClause]]


@dataclass
class LearnedClauses:
    clauses: list[TableClause]
    kinds: dict[str, str]
    """Of the columns that the clauses need."""
    validation: Validation | None
    notes: list[str]

    def theory(self, schema: TableSchema, notes: list[str]) -> TableTheory:
        """With these notes before its own."""
        notes, given = notes + self.notes, {clause.label for clause in self.clauses}
        never = [name for label, name in enumerate(schema.spellings) if label not in given]
        if never and len(self.clauses) > 1:
            notes.append(f"No rule gives these classes: {', '.join(never)}.")
        return TableTheory(schema, self.clauses, self.validation, notes)


class Learner:
    """Learns the `labels`, which count from 0, of the rows of `columns`."""

    def __init__(
        self,
        columns: list[TableColumn],
        labels: Array,
        *,
        form: str,
        rng: np.random.Generator,
        time_limit: float | None = None,
    ) -> None:
        check_form(form)
        self.columns, self.labels, self.form, self.rng = columns, labels, form, rng
        self.n_classes = int(labels.max()) + 1
        self._deadline, self._late = Deadline(time_limit), False

    def learn(self, folds: int | None = None, *, shown: bool = False) -> LearnedClauses:
        """The clauses from all the rows, and their form's score on held-out rows.

        With 0 `folds` there is no score, unless the choice of the form needs one.
        """
        if folds and not 2 <= folds <= len(self.labels):
            raise NesyError(f"folds must be from 2 to the number of rows, not {folds!r}.")
        held = [] if folds == 0 and self.form != "auto" else list(self._folds(folds))
        with ProgressBar(100, "%", shown=shown) as self._bar:
            self._fits, self._fitted = 1 + len(held), 0
            forms = self._fit(np.arange(len(self.labels)))
            scores = self._validate(held, folds or min(_FOLDS, len(self.labels)))
        form, notes = self._chosen(forms, scores)
        if (score := scores.get(form)) and len(forms[form]) > 1 and not score.beats_majority:
            notes.append("On held-out rows this does no better than the majority class.")
        notes += [doubt for column in self.columns for doubt in column.doubts().values()]
        if self._late:
            notes.append(
                f"The time limit of {self._deadline.seconds:g} s was reached; this is the best "
                "theory so far."
            )
        used = self._used(forms[form], np.arange(0))
        kinds = {name: column.kind for name, column in used.items()}
        clauses = [
            replace(clause, conditions=tuple(each.dated(used) for each in clause.conditions))
            for clause in forms[form]
        ]
        return LearnedClauses(self._counted(clauses), kinds, scores.get(form), notes)

    def _folds(self, folds: int | None) -> Iterator[Array]:
        """The held-out rows of each stratified fold."""
        order, n = self.rng.permutation(len(self.labels)), folds or min(_FOLDS, len(self.labels))
        order = order[np.argsort(self.labels[order], kind="stable")]
        for fold in range(n):
            if folds or fold * len(order) / n < _ENOUGH_HELD_OUT:
                yield order[fold::n]

    def _validate(self, held: list[Array], folds: int) -> dict[str, Validation]:
        """A fold that the time limit cuts short does not count."""
        found: dict[str, list[Array]] = {}
        for rows in held:
            forms = self._going() and self._fit(np.delete(np.arange(len(self.labels)), rows))
            if self._late or not forms:
                break
            for form, clauses in forms.items():
                found.setdefault(form, []).append(self._classify(clauses, rows))
        scores = {}
        for form, parts in found.items():
            method = f"{folds}-fold cross-validation" if len(parts) == folds else "Held out"
            truth = self.labels[np.concatenate(held[: len(parts)])]
            scores[form] = Validation.of(method, truth, np.concatenate(parts), self.n_classes)
        return scores

    def _chosen(self, forms: Forms, scores: dict[str, Validation]) -> tuple[str, list[str]]:
        if self.form != "auto":
            return self.form, []
        if not scores:
            return min(("rules", "vote"), key=lambda form: self._errors(forms[form])), []
        rules, vote = scores["rules"], scores["vote"]
        if vote.right - rules.right <= 1 + _CLEARLY * vote.rows:
            return "rules", []
        return "vote", [
            f"A vote was chosen, as ordered rules scored {rules.accuracy:.1%} against its "
            f'{vote.accuracy:.1%}. The form "rules" gives those {len(forms["rules"])} rules.'
        ]

    def _fit(self, rows: Array) -> Forms:
        """The vote and the rules from some rows, as far as the form needs them."""
        seen = self.rng.choice(rows, _MOST_ROWS, replace=False) if len(rows) > _MOST_ROWS else rows
        labels = self.labels[seen]
        columns = screened([column.take(seen) for column in self.columns], labels)
        bins = Bins(columns, len(seen), labels)
        truth = (np.arange(self.n_classes)[:, None] == labels).astype(np.float32)
        forms: Forms = {}
        if self.form != "vote":
            forms["rules"] = self._rules(bins, truth, rows)
        if self.form != "rules" or len(bins) < MADE_ROWS:
            vote = boost(bins, truth, self.rng, lambda done: self._going(0.3 + 0.5 * done))
            forms["vote"] = vote.clauses()
        if self.form != "vote" and len(bins) < MADE_ROWS and self._going(0.8):
            both = forms["rules"], self._rules(*imitation(bins, truth, vote, self.rng), rows)
            # The plain rules stay if they are no longer and no worse, as where the table is exact.
            errors = [self._errors(rules, rows) for rules in both]
            if not self._late and (size(both[1]) < size(both[0]) or errors[1] < errors[0]):
                forms["rules"] = both[1]
        self._fitted += 1
        return forms

    def _rules(self, bins: Bins, worth: Array, rows: Array) -> list[TableClause]:
        rules = RuleSearch(bins, worth, self.rng).run(self._going)
        return tidied(rules, self._used(rules, rows), self.labels[rows])

    def _going(self, done: float | None = None) -> bool:
        """Whether there is time left. It also shows how much of this fit is `done`."""
        if done is not None:
            self._bar.update(int(100 * (self._fitted + done) / self._fits), "Learning")
        try:
            self._deadline.left()
        except TimeLimitError:
            self._late = True
        return not self._late

    def _used(self, clauses: list[TableClause], rows: Array) -> dict[str, TableColumn]:
        names = {condition.column for clause in clauses for condition in clause.conditions}
        return {column.name: column.take(rows) for column in self.columns if column.name in names}

    def _classify(self, clauses: list[TableClause], rows: Array) -> Array:
        return classify(clauses, self._used(clauses, rows), len(rows))

    def _errors(self, clauses: list[TableClause], rows: Array | None = None) -> int:
        rows = np.arange(len(self.labels)) if rows is None else rows
        return int(np.count_nonzero(self._classify(clauses, rows) != self.labels[rows]))

    def _counted(self, clauses: list[TableClause]) -> list[TableClause]:
        columns, n = {column.name: column for column in self.columns}, len(self.labels)
        first = deciding(clauses, columns, n) if clauses[0].weight is None else None
        counted = []
        for at, clause in enumerate(clauses):
            covered = self.labels[clause.fires(columns, n) if first is None else first == at]
            counts = np.bincount(covered, minlength=self.n_classes)
            counted.append(replace(clause, counts=tuple(counts.tolist())))
        return counted
