"""Random programs over three percepts and a choice, and their meaning by brute force."""

import itertools
import math
import random
import re

from nesy import Term, Var
from nesy.prolog import Program

LABELS = 3
DECLARATIONS = ":- neural(d/2, [0,1,2]).\n:- choice(c/1, [0-0.3, 1-0.7]).\n"
QUIET = ":- style_check(-singleton).\n:- style_check(-no_effect).\n"
PRIOR = [0.3, 0.7]

WALKS = [
    "walk([X|Xs], S0, S) :- d(X, A), S1 is (S0 + A) mod 3, walk(Xs, S1, S).",
    "walk([X|Xs], S0, S) :- (d(X, 1) -> S1 is S0 + 1 ; S1 = S0), walk(Xs, S1, S).",
    "walk([X|Xs], S0, S) :- d(X, 0), !, walk(Xs, S0, S).\n"
    "walk([_|Xs], S0, S) :- S1 is S0 + 1, walk(Xs, S1, S).",
    "walk([X|Xs], S0, S) :- walk(Xs, S0, S1), d(X, A), S is max(S1, A).",
    "walk([X|_], _, 2) :- d(X, 2).\nwalk([X|Xs], S0, S) :- d(X, 0), walk(Xs, S0, S).",
    "walk([X|Xs], S0, S) :- d(X, A), S1 is S0 + A, walk(Xs, S1, S).\n"
    "walk([_|Xs], S0, S) :- walk(Xs, S0, S).",
    "walk([X|Xs], S0, S) :- d(X, A), move(A, S0, S1), walk(Xs, S1, S).",
]
REACHES = [
    "reach(_, A, A).\nreach(Ps, A, C) :- reach(Ps, A, B), link(Ps, B, C).",
    "reach(Ps, A, B) :- link(Ps, A, B).\nreach(Ps, A, C) :- link(Ps, A, B), reach(Ps, B, C).",
    "reach(Ps, A, B) :- link(Ps, A, B).\nreach(Ps, A, C) :- reach(Ps, A, B), reach(Ps, B, C).",
    "reach(Ps, A, B) :- link(Ps, A, B).\nreach(Ps, A, C) :- via(Ps, A, C).\n"
    "via(Ps, A, C) :- link(Ps, A, B), \\+ link(Ps, B, B), reach(Ps, B, C).",
    ":- table back/3.\nreach(_, A, A) :- c(1).\n"
    "reach(Ps, A, C) :- link(Ps, A, B), back(Ps, B, C).\n"
    "back(Ps, A, B) :- link(Ps, A, B).\nback(Ps, A, C) :- reach(Ps, A, B), link(Ps, B, C).",
]
LINKS = [
    "link(Ps, A, B) :- nth0(A, Ps, P), d(P, B).",
    "link(Ps, A, B) :- between(0, 2, A), between(0, 2, B), K is (A + 2 * B) mod 3, "
    "nth0(K, Ps, P), d(P, L), L > 0.",
    "link(Ps, A, B) :- nth0(A, Ps, P), d(P, L), L > 0, B is (A + L) mod 3.\nlink(_, 2, 0) :- c(0).",
]
COSTS = [
    ":- table cost(_, _, min).\ncost(_, 0, 0).\n"
    "cost(Ps, B, C) :- cost(Ps, A, C0), link(Ps, A, B), nth0(B, Ps, P), d(P, W), C is C0 + W + 1.",
    ":- table cost(_, _, min).\ncost(_, 2, 1).\n"
    "cost(Ps, A, C) :- link(Ps, A, B), cost(Ps, B, C0), C is C0 + A + 1.",
    ":- table cost(_, _, max).\ncost(Ps, A, C) :- link(Ps, A, B), nth0(B, Ps, P), d(P, C).",
    ":- table cost(_, _, max).\ncost([P|_], 0, C) :- d(P, C).\n"
    "cost(Ps, B, C) :- cost(Ps, A, C0), link(Ps, A, B), C is min(C0 + 1, 3).",
    ":- table cost(_, _, lattice(either/3)).\ncost(Ps, A, B) :- link(Ps, A, B).\ncost(_, 0, 1).\n"
    "either(A, B, C) :- (c(1) -> C is max(A, B) ; C is min(A, B)).",
]
HELPERS = """
move(0, S, S).
move(1, 0, 2).  move(1, 1, 0).  move(1, 2, 1).
move(2, _, 1).
small(X) :- d(X, A), A < 2.
big(N) :- N > 0.
named(0, zero).  named(1, one).  named(2, two).  named(2, pair).
weight(zero, 1).  weight(one, 0).  weight(two, 2).  weight(pair, 1).
kind(0, K) => K = 2.
kind(N, K), N > 1 => K = 0.
kind(_, K) => K = 1.
down(0, 0) :- !.
down(N, M) :- N > 0, N1 is N - 1, down(N1, M1), M is M1 + 2.
size([], 0).
size([_|Xs], N) :- size(Xs, M), N is M + 1.
ratio(N, R) :- member(M, [N, 1, 2]), <<R is 4 // M>>.
both([], 1, 0).
both([X|Xs], F, R) :- d(X, A), c(B), both(Xs, F0, R0), step(B, A, F0, R0, F, R).
step(0, A, F0, R0, 1, R) :- R is R0 + A * F0.
step(1, A, F0, R, F, R) :- F is F0 * A.
digits([]) --> [].
digits([D|Ds]) --> [X], {d(X, D), D > 0}, digits(Ds).
"""
# Each binds {n} to an integer. {p} is a percept, {v} an integer, and {l} a list of integers.
PRODUCERS = [
    *["d({p}, {n})"] * 6,
    "c({n})",
    "member({n}, [{v}, {v}])",
    "walk([{p}, {p}], 0, {n})",
    "walk([{p}, {p}, {p}], 1, {n})",
]
WILD = [
    "{n} is ({v} * 1000 + {v} * 10 - {v}) mod 7",
    "{t} is 100000 * {v} + 300 * {v} - {v}, "
    "({t} > 100299.5 -> {n} = 1 ; {t} =:= 300 -> {n} = 2 ; {n} = 0)",
    "{n} is abs(50000 * {v} - 49999 * {v}) rem 3",
    "{n} is max(20000 * {v}, 19999 * {v} + {v}) // 20000",
    "{n} is truncate({v} * {v} / 2.0 + {v} ** 2)",
    "d({p}, {t}), <<{n} is {v} // {t}>>",
    "d({p}, {t}), ratio({t}, {n})",
    "d({p}, {t}), catch(ratio({t}, {n}), other, true)",
    "{t} is 70001 * {v} + 300 * {v} + 5, {n} is ({t} // 200 + ({t} - 9000) div 7) mod 3",
    "{t} is 70001 * {v} + {v}, {n} is ({t} * {v}) mod 4",
    "numlist({v}, {v}, {t}), last({t}, {n})",
    "{l}, compare({u}, {t}, [{v}, {v}]), nth0({n}, [<, =, >], {u})",
    "{l}, sort(0, @>=, {t}, [_, {n}|_])",
    "{l}, must_be(list(integer), {t}), sumlist({t}, {n})",
    "keysort([{v}-0, {v}-1, {v}-2], [_, _-{n}|_])",
    "member({n}, [0, 1, 2]), tnot(reach([X, Y, Z], {v}, {n}))",
    "maplist(d, [X, Y, Z], {t}), findall({u}, (nextto(A{u}, B{u}, {t}), "
    "atom_concat(A{u}, B{u}, {u})), {w}), last({w}, {w}x), atom_number({w}x, {n})",
    "both([{p}, {p}, {p}], {t}, {u}), {n} is {v} * {t} + {u}",
    "{t} is {v} * {v}, {u} is {t} - {v} * {t}, {n} is abs({u} * {t}) mod 5",
    "catch({n} is 2 // {v}, error(evaluation_error(_), _), {n} = 1)",
    "catch((d({p}, {t}), ({t} > 1 -> throw(up) ; {n} = {t})), up, {n} = 0)",
    "named({v}, {t}), weight({t}, {n})",
    "named({v}, {t}), atom_length({t}, {n})",
    "kind({v}, {n})",
    "down({v}, {n})",
    "between(0, {v}, {n})",
    "between(0, inf, {n}), {n} >= {v}, !",
    "succ_or_zero({v}, {n})",
    "compare({t}, {v}, {v}), nth0({n}, [<, =, >], {t})",
    "{t} =.. [f, {v}, {v}], arg(_, {t}, {n})",
    "dif({t}, {v}), member({t}, [0, 1]), {n} = {t}",
    "aggregate_all(count, reach([X, Y, Z], 0, _), {n})",
    "setof({t}, reach([X, Y, Z], {v}, {t}), [{n}|_])",
    "member({n}, [0, 1, 2]), reach([{p}, {p}, {p}], {v}, {n})",
    "member({u}, [0, 1, 2]), cost([X, Y, Z], {u}, {t}), {n} = {t}",
    "aggregate_all(sum({t}), cost([X, Y, Z], _, {t}), {n})",
    "aggregate_all(count, (member({t}, [X, Y, Z]), small({t})), {n})",
    "aggregate_all(max({t}), (member({u}, [X, Y]), d({u}, {t}), {t} < 2), {n})",
    "aggregate_all(min({t}, {u}), (nth0({u}, [X, Y, Z], {w}), d({w}, {t})), min(_, {n}))",
    "aggregate(count, {u}^(member({u}, [X, Y, Z]), d({u}, {t})), {n})",
    "bagof({u}, (nth0({u}, [X, Y, Z], {w}), small({w})), [{n}|_])",
    "findall({t}, limit(2, (member({u}, [X, Y, Z]), d({u}, {t}), {t} > 0)), {w}), "
    "sum_list({w}, {n})",
    *["{l}, length({t}, {n})", "{l}, sum_list({t}, {n})", "{l}, max_list({t}, {n})"],
    *["{l}, member({n}, {t})", "{l}, last({t}, {n})", "{l}, size({t}, {n})"],
    *["{l}, nth0({n}, {t}, 1)", "{l}, nth1({v}, {t}, {n})", "{l}, msort({t}, [{n}|_])"],
    "{l}, sort({t}, {u}), length({u}, {n})",
    "{l}, foldl([A, B, C]>>(C is 3 * B + A), {t}, 0, {u}), {n} is {u} mod 4",
    "{l}, (is_set({t}) -> {n} = 1 ; {n} = 0)",
    "{l}, (memberchk({v}, {t}) -> {n} = 2 ; {t} == [] -> {n} = 1 ; {n} = 0)",
    "{l}, ({t} = [{v}, {v}] -> {n} = 1 ; {t} @< [1] -> {n} = 2 ; {n} = 0)",
    "{l}, list_to_set({t}, {u}), last({u}, {n})",
    "{l}, reverse({t}, [{n}|_])",
    "{l}, select({v}, {t}, {u}), sum_list({u}, {n})",
    "{l}, maplist(succ, {t}, {u}), sum_list({u}, {n})",
    "{l}, max_member({n}, {t})",
]
LISTS = [
    "maplist(d, [{p}, {p}, {p}], {t})",
    "findall({u}, (member({w}, [X, Y, Z]), d({w}, {u}), {u} \\== {v}), {t})",
    "maplist(d, [{p}, {p}, {p}], {u}), include(big, {u}, {t})",
    "exclude(small, [X, Y, Z], {u}), maplist(d, {u}, {t})",
    "maplist(d, [{p}, {p}], {u}), partition(big, {u}, _, {t})",
    "phrase(digits({t}), [{p}, {p}], _)",
]


class Writer:
    """Writes a random program. `p<N>(X, Y, Z, V)` relates three percepts to a number.

    A goal in `<<` and `>>` may have an arithmetic error, for some labels.
    """

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.wild = self.rng.choice([0.15, 0.3, 0.5])  # how often to go beyond plain conjunctions
        self.count = itertools.count()

    def program(self):
        rng = self.rng
        lines = [HELPERS, "succ_or_zero(N, M) :- (N > 0 -> succ(M, N) ; M = 0).", "walk([], S, S)."]
        lines += [rng.choice(WALKS), rng.choice(LINKS), rng.choice(COSTS)]
        lines += [":- table reach/3.", rng.choice(REACHES)]
        for level in range(3):
            # The order of a table's answers is not defined, so only the last level has one.
            if level == 2 and rng.random() < self.wild:
                lines.append(f":- table p{level}/4.")
            lines += [self.clause(level) for _ in range(rng.choice([1, 1, 2, 3]))]
        if rng.random() < self.wild / 2:
            lines.append("forbidden :- c(1).")
        return "\n".join(lines) + "\n"

    def clause(self, level):
        rng, known = self.rng, []
        goals = [self.goal(level, known) for _ in range(rng.randint(1, 3))]
        result = self.value(known)
        if rng.random() < 0.4:
            return f"p{level}(X, Y, Z, {result}) :- {', '.join(goals)}."
        return f"p{level}(X, Y, Z, V) :- {', '.join(goals)}, V is {result} + {self.value(known)}."

    def value(self, known):
        return self.rng.choice(known * 3 + ["0", "1", "2"])

    def fresh(self):
        return f"N{next(self.count)}"

    def filled(self, text, known, **names):
        names = {letter: self.fresh() for letter in "tuw"} | names

        def part(found):
            if found[1] == "l":
                return self.filled(self.rng.choice(LISTS), known, t=names["t"])
            if found[1] in names:
                return names[found[1]]
            return self.rng.choice("XYZ") if found[1] == "p" else self.value(known)

        return re.sub(r"\{(\w)\}", part, text)

    def test(self, level, known):
        inner = list(known)
        return f"({self.producer(level, inner)}, {inner[-1]} >= {self.rng.randint(0, 2)})"

    def producer(self, level, known):
        rng, new = self.rng, self.fresh()
        calls = [f"p{rng.randrange(level)}({{p}}, {{p}}, {{p}}, {{n}})"] * 5 if level else []
        text = rng.choice(WILD if rng.random() < self.wild else PRODUCERS + calls)
        text = self.filled(text, known, n=new)
        known.append(new)
        return text

    def goal(self, level, known):
        rng, new = self.rng, self.fresh()
        if rng.random() >= self.wild:
            if known and rng.random() < 0.25:
                relation = rng.choice(["<", ">=", "=:=", "=\\=", "==", "\\=", "@>"])
                return f"{rng.choice(known)} {relation} {self.value(known)}"
            if rng.random() < 0.15:
                return f"d({rng.choice('XYZ')}, {self.value(known)})"
            return self.producer(level, known)
        kind = rng.choice(["cut", "cuts", "not", "if", "or", "findall", "once", "forall", "soft"])
        if kind == "cut":
            return f"{self.test(level, known)}, !"
        if kind == "cuts":
            return f"({self.test(level, known)}, ! ; {self.test(level, known)})"
        if kind == "not":
            return f"\\+ {self.test(level, known)}"
        if kind == "forall":
            return f"forall(member(P{new}, [X, Y]), \\+ d(P{new}, {self.value(known)}))"
        if kind == "once":
            return f"once(({self.producer(level, known)}))"
        inner = list(known)
        if kind == "findall":
            goal = self.producer(level, inner)
            text = f"findall({inner[-1]}, ({goal}), L{new}), sum_list(L{new}, {new})"
        else:
            arrow = {"if": "->", "soft": "*->", "or": ","}[kind]
            condition = f"{self.producer(level, inner)}, {inner[-1]} >= {rng.randint(0, 2)}"
            then, other = f"{new} = {self.value(inner)}", list(known)
            otherwise = f"{self.producer(level, other)}, {new} = {other[-1]}"
            text = f"(({condition}) {arrow} {then} ; {otherwise})"
        known.append(new)
        return text


def for_nesy(text):
    constraint = ":- constraint(forbidden).\n" * ("forbidden" in text)
    return QUIET + DECLARATIONS + re.sub(r"<<(.*?)>>", r"\1", text) + constraint


class BruteForce:
    """The same program in plain Prolog, with each world as facts."""

    def __init__(self, text, logits):
        self.program = Program()
        plain = re.sub(r"<<(.*?)>>", r"catch((\1), error(evaluation_error(_), _), fail)", text)
        self.program.load_text(QUIET + ":- dynamic d/2, c/1, forbidden/0.\n" + plain, "oracle.pl")
        self.chances = logits.double().softmax(1).tolist()

    def worlds(self, arguments, values):
        """For each of `values`: each world's labels, its weight and the answers in it."""
        found = [[] for _ in values]
        for *labels, coin in itertools.product(*[range(LABELS)] * 3, range(2)):
            self.program.remove([Term("d", Var(), Var()), Term("c", Var())])
            facts = [Term("d", f"x{at}", label) for at, label in enumerate(labels)]
            self.program.add([*facts, Term("c", coin)])
            weight = PRIOR[coin] * math.prod(self.chances[at][x] for at, x in enumerate(labels))
            for own, value in zip(found, values, strict=True):
                call = Term("p2", *(f"x{at}" for at in arguments), value)
                answers = self.program.findall(value, Term(",", call, Term("\\+", "forbidden")))
                own.append(((*labels, coin), weight, answers))
        return found
