"""Fitting ordered rules to the table itself: exact and round thresholds, and nothing idle."""

import math
from dataclasses import replace

import numpy as np

from nesy.induction.tabular.bins import most_cuts, round_cut
from nesy.induction.tabular.clauses import Columns, Condition, TableClause, classify, deciding
from nesy.induction.tabular.columns import Array
from nesy.induction.tabular.ordering import price
from nesy.tables.cells import whole_if_it_is


def tidied(rules: list[TableClause], columns: Columns, labels: Array) -> list[TableClause]:
    """Each rule decides some rows, and gives them their commonest class."""
    rules, n = list(rules), len(labels)
    slack = int(price((classify(rules, columns, n) != labels).sum()) / 2)
    for at in reversed(range(len(rules) - 1)):
        rule, reached = rules[at], deciding(rules, columns, n) >= at
        otherwise = classify(rules[at + 1 :], columns, n)
        gains = ((labels == rule.label).astype(int) - (labels == otherwise)) * reached
        for condition in rule.conditions[::-1]:
            place = rule.conditions.index(condition)
            before, after = rule.conditions[:place], rule.conditions[place + 1 :]
            others = replace(rule, conditions=before + after).fires(columns, n)
            if before + after and condition.holds(columns)[others & reached].all():
                rule = replace(rule, conditions=before + after)
            elif condition.compares:
                settled = _settled(condition, columns, gains * others, slack)
                rule = replace(rule, conditions=(*before, settled, *after))
        rules[at : at + 1] = [rule] if gains @ rule.fires(columns, n) > 0 else []
    first, kept = deciding(rules, columns, n), []
    for at, rule in enumerate(rules):
        counts = np.bincount(labels[first == at], minlength=rule.label + 1)
        if counts.max() > counts[rule.label]:
            rule = replace(rule, label=int(counts.argmax()))
        kept += [rule] if counts.any() or at == len(rules) - 1 else []
    while len(kept) > 1 and kept[-2].label == kept[-1].label:
        del kept[-2]
    return kept


def _settled(condition: Condition, columns: Columns, gains: Array, slack: int) -> Condition:
    """The best threshold within a bin of this one, rounded as far as costs `slack` rows."""
    numbers = columns[condition.column].numbers
    matter = np.isfinite(numbers) & (gains != 0)
    values, places = np.unique(numbers[matter], return_inverse=True)
    sign = -1 if condition.operator == ">" else 1
    earned = np.append(0, sign * np.bincount(places, gains[matter]).cumsum())

    def gap(cut: float) -> int:
        return int(np.searchsorted(values, cut, "right"))

    own, reach = gap(condition.operand), 2 * len(numbers) // most_cuts(len(numbers))
    near = np.arange(max(1, own - reach), min(len(values), own + reach + 1))
    if not 0 < own < len(values):
        return condition
    best = near[(earned[near] - np.abs(near - own) / (len(values) + 1)).argmax()]
    cut = round_cut(*values[best - 1 : best + 1].tolist())
    scale = math.floor(math.log10(abs(cut))) if 0 < abs(cut) < 1e300 else 0
    rounder = (whole_if_it_is(round(float(cut), digits - scale)) for digits in range(16))
    cut = next((each for each in rounder if earned[gap(each)] >= earned[best] - slack), cut)
    return condition._replace(operand=cut)
