"""Programs as people write them, too large to run world by world, against separate computations."""

import math
from collections import defaultdict
from functools import cache

import numpy as np
import pytest
import torch

pytestmark = pytest.mark.filterwarnings("error::nesy.ApproximationWarning")
DIGITS = ":- neural(digit/2, between(0, 9)).\n"
NUMBER = (
    DIGITS + "number_of(Xs, N) :- maplist(digit, Xs, Ds), foldl(shift, Ds, 0, N).\n"
    "shift(D, N0, N) :- N is N0 * 10 + D.\n"
)


@cache
def chances(count, labels=10, seed=0):
    return np.random.default_rng(seed).dirichlet([1] * labels, count)


def percepts(table):
    return list(torch.tensor(np.log(table)))


def chain(table, start, step):
    """The distribution of a state that `step` updates with each row's place and label."""
    states = {start: 1.0}
    for at, row in enumerate(table):
        later = defaultdict(float)
        for state, weight in states.items():
            for label, chance in enumerate(row):
                later[step(state, at, label)] += weight * chance
        states = later
    return states


def luhn(total, at, digit):
    return (total + (sum(divmod(2 * digit, 10)) if at % 2 == 0 else digit)) % 10


def rises(state, _, digit):
    last, run, best = state
    run = run + 1 if digit > last else 1
    return digit, min(run, 5), min(max(best, run), 5)


def depth(level, _, label):
    return level if level < 0 else level + (1 if label == 0 else -1 if label == 1 else 0)


def scramble(state, _, digit):
    return (7 * state + 3 * digit**2 + digit * state**2) % 23


# A program for goal(Xs), the length of Xs, a start, a step, and the test of the last state.
SEQUENCES = {
    "a remainder of a long number": (
        NUMBER + "goal(Xs) :- number_of(Xs, N), N mod 97 =:= 1.",
        *(30, 0, lambda r, _, d: (10 * r + d) % 97, lambda r: r == 1),
    ),
    "a check digit": (
        DIGITS + "goal(Xs) :- findall(V, (nth0(I, Xs, X), digit(X, D), worth(I, D, V)), Vs),\n"
        "    sum_list(Vs, Sum), 0 is Sum mod 10.\n"
        "worth(I, D, D) :- I mod 2 =:= 1, !.\n"
        "worth(_, D, V) :- Twice is 2 * D, ( Twice > 9 -> V is Twice - 9 ; V = Twice ).",
        *(16, 0, luhn, lambda total: total == 0),
    ),
    "a count through include": (
        DIGITS + "goal(Xs) :- include([X]>>(digit(X, D), D mod 2 =:= 0), Xs, Even),\n"
        "    length(Even, N), length(Xs, All), N > All / 2.",
        *(60, 0, lambda n, _, d: n + (d % 2 == 0), lambda n: n > 30),
    ),
    "a filter and a sum of one's own": (
        DIGITS + "goal(Xs) :- large(Xs, Ds), total(Ds, T), T >= 100.\n"
        "large([], []).\nlarge([X|Xs], [D|Ds]) :- digit(X, D), D > 5, large(Xs, Ds).\n"
        "large([X|Xs], Ds) :- digit(X, D), D =< 5, large(Xs, Ds).\n"
        "total([], 0).\ntotal([D|Ds], T) :- total(Ds, T0), T is T0 + D.",
        *(25, 0, lambda n, _, d: n + d * (d > 5), lambda n: n >= 100),
    ),
    "a mean": (
        DIGITS + "goal(Xs) :- aggregate_all(sum(D), (member(X, Xs), digit(X, D)), Sum),\n"
        "    length(Xs, N), Sum / N >= 4.75.",
        *(40, 0, lambda n, _, d: n + d, lambda n: n >= 190),
    ),
    "a range": (
        DIGITS + "goal(Xs) :- maplist(digit, Xs, Ds), max_list(Ds, H), min_list(Ds, L), H - L < 9.",
        *(25, (9, 0), lambda s, _, d: (min(s[0], d), max(s[1], d)), lambda s: s[1] - s[0] < 9),
    ),
    "distinct values": (
        DIGITS + "goal(Xs) :- setof(D, X^(member(X, Xs), digit(X, D)), Ds), length(Ds, 8).",
        *(14, 0, lambda seen, _, d: seen | 1 << d, lambda seen: seen.bit_count() == 8),
    ),
    "no two neighbours alike": (
        DIGITS + "goal(Xs) :- forall(nextto(A, B, Xs), \\+ (digit(A, D), digit(B, D))).",
        *(60, -1, lambda last, _, d: None if last in (None, d) else d, lambda s: s is not None),
    ),
    "a longest rise": (
        DIGITS + "goal([X|Xs]) :- digit(X, D), rise(Xs, D, 1, 1, Best), Best >= 5.\n"
        "rise([], _, _, Best, Best).\nrise([X|Xs], Last, Run0, Best0, Best) :- digit(X, D),\n"
        "    ( D > Last -> Run is Run0 + 1 ; Run = 1 ), Best1 is max(Best0, Run),\n"
        "    rise(Xs, D, Run, Best1, Best).",
        *(30, (10, 0, 0), rises, lambda state: state[2] >= 5),
    ),
    "brackets by a grammar": (
        DIGITS + "goal(Xs) :- phrase(balanced, Xs).\nbalanced --> [].\n"
        "balanced --> [X], { digit(X, D), D > 1 }, balanced.\n"
        "balanced --> sign(0), balanced, sign(1), balanced.\nsign(D) --> [X], { digit(X, D) }.",
        *(24, 0, depth, lambda level: level == 0),
    ),
    "a stack": (
        DIGITS + "goal(Xs) :- foldl(act, Xs, [], []).\n"
        "act(X, S, [open|S]) :- digit(X, 0).\nact(X, [_|S], S) :- digit(X, 1).\n"
        "act(X, S, S) :- digit(X, D), D > 1.",
        *(30, 0, depth, lambda level: level == 0),
    ),
    "a median": (
        DIGITS + "goal(Xs) :- maplist(digit, Xs, Ds), msort(Ds, S), nth0(5, S, M), M > 4.",
        *(11, 0, lambda n, _, d: n + (d > 4), lambda n: n > 5),
    ),
    "a knapsack with a branch in the recursion": (
        DIGITS + "goal(Xs) :- pack(Xs, 0, W), W =< 70.\npack([], W, W).\n"
        "pack([X|Xs], W0, W) :- digit(X, D), D >= 3, !, W1 is W0 + D, pack(Xs, W1, W).\n"
        "pack([_|Xs], W0, W) :- pack(Xs, W0, W).",
        *(20, 0, lambda w, _, d: w + d * (d >= 3), lambda w: w <= 70),
    ),
    "a subset with a given sum": (
        DIGITS + "goal(Xs) :- maplist(digit, Xs, Ds), some(Ds, Part), sum_list(Part, 11).\n"
        "some([], []).\nsome([D|Ds], [D|Ps]) :- some(Ds, Ps).\nsome([_|Ds], Ps) :- some(Ds, Ps).",
        *(8, 1, lambda sums, _, d: (sums | sums << d) & 4095, lambda sums: sums >> 11),
    ),
    "a vote by plurality": (
        DIGITS + "goal(Xs) :- votes(Xs, 0, A), votes(Xs, 1, B), A > B.\n"
        "votes(Xs, K, N) :- findall(X, (member(X, Xs), digit(X, K)), Own), length(Own, N).",
        *(40, 0, lambda n, _, d: n + (d == 0) - (d == 1), lambda lead: lead > 0),
    ),
    "an automaton that is large read backwards": (
        DIGITS + "goal(Xs) :- run(Xs, 0).\nrun([], Q) :- Q < 11.\n"
        "run([X|Xs], Q) :- digit(X, D), next(Q, D, R), run(Xs, R).\n"
        + "".join(f"next({q}, {d}, {scramble(q, 0, d)}).\n" for q in range(23) for d in range(10)),
        *(25, 0, scramble, lambda q: q < 11),
    ),
    "the hundreds digit of a long number": (
        NUMBER + "goal(Xs) :- number_of(Xs, N), (N // 100) mod 10 =:= 3.",
        *(20, 0, lambda n, _, d: (10 * n + d) % 1000, lambda n: n // 100 == 3),
    ),
    "interest on a large sum with few values": (
        DIGITS + "goal(Xs) :- foldl(grow, Xs, 50000, S), S > 55000.\n"
        "grow(X, S0, S) :- digit(X, D), S is (S0 + 20000 * (D // 9)) * (100 + D // 5) // 100.",
        *(8, 50000, lambda s, _, d: (s + 20000 * (d // 9)) * (100 + d // 5) // 100),
        lambda s: s > 55000,
    ),
    "a list that comes before another": (
        DIGITS + "goal(Xs) :- maplist(digit, Xs, Ds), findall(4, member(_, Xs), Ms), Ds @< Ms.",
        *(20, 0, lambda sign, _, d: sign or d - 4, lambda sign: sign < 0),
    ),
    "the first percept again at the end": (
        DIGITS + "goal([X|Xs]) :- digit(X, Key), foldl(add, Xs, 0, Sum), Sum mod 10 =:= Key.\n"
        "add(X, S0, S) :- digit(X, D), S is S0 + D.",
        *(50, 0, lambda s, at, d: (s + (d if at else -d)) % 10, lambda s: s == 0),
    ),
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_program_over_a_sequence(kb_of, name):
    program, length, start, step, accepts = SEQUENCES[name]
    table = chances(length)
    expected = sum(p for state, p in chain(table, start, step).items() if accepts(state))
    kb = kb_of(program, digit=torch.nn.Identity())
    assert kb.probability("goal(Xs)", Xs=percepts(table)) == pytest.approx(expected, rel=1e-9)


def test_three_long_numbers_in_order(kb_of):
    kb = kb_of(NUMBER, digit=torch.nn.Identity())
    numbers = {name: list(torch.zeros(30, 10)) for name in ("Xs", "Ys", "Zs")}
    goal = "maplist(number_of, [Xs, Ys, Zs], [_A, _B, _C]), _A < _B, _B < _C"
    assert kb.probability(goal, **numbers) == pytest.approx(1 / 6)


def test_a_distance_between_long_numbers(kb_of):
    kb = kb_of(NUMBER, digit=torch.nn.Identity())
    numbers = {name: list(torch.zeros(12, 10)) for name in ("Xs", "Ys")}
    goal = "number_of(Xs, _A), number_of(Ys, _B), abs(_A - _B) =< 5"
    assert kb.probability(goal, **numbers) == pytest.approx((11 * 10**12 - 30) / 10**24)


def test_a_palindrome(kb_of):
    table = chances(40)
    kb = kb_of(DIGITS + "goal(Xs) :- maplist(digit, Xs, Ds), reverse(Ds, Ds).")
    found = kb.bind("digit", torch.nn.Identity()).probability("goal(Xs)", Xs=percepts(table))
    assert found == pytest.approx((table * table[::-1]).sum(1)[:20].prod())


def test_a_neural_relation_over_ten_steps(kb_of):
    program = """
        :- neural(move(+percept, between(0, 7), -label), between(0, 7)).
        run([], State, State).
        run([X|Xs], State0, State) :- move(X, State0, State1), run(Xs, State1, State).
    """
    tables = chances(80, 8).reshape(10, 8, 8)
    kb = kb_of(program, move=torch.nn.Identity())
    found = {a["S"]: p for a, p in kb.distribution("run(Xs, 0, S)", Xs=percepts(tables))}
    assert found == pytest.approx(dict(enumerate(np.linalg.multi_dot(tables)[0])))


@pytest.mark.parametrize(
    "closure",
    [
        "after(A, B) :- next(A, B).\nafter(A, C) :- next(A, B), after(B, C).",
        ":- table after/2.\nafter(A, B) :- next(A, B).\nafter(A, C) :- after(A, B), next(B, C).",
        ":- table after/2.\nafter(A, B) :- next(A, B).\nafter(A, C) :- after(A, B), after(B, C).",
    ],
)
def test_the_closure_of_a_relation_over_all_pairs(kb_of, closure):
    kb = kb_of(f"""
        :- choice(link(+term, -label), [yes-0.2, no-0.8]).
        next(A, B) :- between(0, 10, A), between(0, 10, B), A < B, link(A-B, yes).
        {closure}
    """)
    counts = {1: 1.0}  # of the earlier nodes that are reached
    for _ in range(9):
        later = defaultdict(float)
        for count, weight in counts.items():
            later[count] += weight * 0.8**count
            later[count + 1] += weight * (1 - 0.8**count)
        counts = later
    expected = sum(weight * (1 - 0.8**count) for count, weight in counts.items())
    assert kb.probability("after(0, 10)") == pytest.approx(expected)


@pytest.mark.parametrize(
    "paths",
    [
        ":- table path/2.\npath(A, A).\npath(A, C) :- joined(A, B), path(B, C).",
        "path(A, A).\npath(A, C) :- joined(A, B), path(B, C).",
        "path(A, B) :- walk(A, B, [A]).\nwalk(A, A, _).\n"
        "walk(A, C, Seen) :- joined(A, B), \\+ member(B, Seen), walk(B, C, [B|Seen]).",
    ],
)
def test_a_ring_connects_either_way_round(kb_of, paths):
    kb = kb_of(f"""
        :- choice(link(+term, -label), [up-0.95, down-0.05]).
        joined(A, B) :- B is (A + 1) mod 60, link(A, up).
        joined(A, B) :- B is (A - 1) mod 60, link(B, up).
        {paths}
    """)
    assert kb.probability("path(0, 25)") == pytest.approx(0.95**25 + 0.95**35 - 0.95**60)


def test_how_many_an_epidemic_reaches(kb_of):
    kb = kb_of("""
        :- choice(meets(+term, -label), [yes-0.3, no-0.7]).
        :- table ill/1.
        ill(0).
        ill(B) :- ill(A), between(0, 6, B), A \\== B, msort([A, B], Pair), meets(Pair, yes).
    """)

    @cache
    def connected(size):
        return 1 - sum(component(size, part) for part in range(1, size))

    def component(size, part):
        return math.comb(size - 1, part - 1) * connected(part) * 0.7 ** (part * (size - part))

    found = {a["N"]: p for a, p in kb.distribution("aggregate_all(count, ill(_), N)")}
    assert found == pytest.approx({size: component(7, size) for size in range(1, 8)})


def test_a_colouring_of_a_ring(kb_of):
    kb = kb_of("""
        :- choice(colour(+term, -label), [red, green, blue]).
        clash :- between(0, 49, A), B is (A + 1) mod 50, colour(A, C), colour(B, C).
    """)
    assert kb.probability("\\+ clash") == pytest.approx((2**50 + 2) / 3**50)


def test_a_random_walk_that_stops_at_a_wall(kb_of):
    kb = kb_of("""
        :- choice(stride(+term, -label), [1, -1]).
        ruined(_, 0) :- !.
        ruined(T, X) :- T < 80, stride(T, S), Y is X + S, U is T + 1, ruined(U, Y).
    """)
    states = chain([[0.5, 0.5]] * 80, 5, lambda x, _, label: x and x + 1 - 2 * label)
    assert kb.probability("ruined(0, 5)") == pytest.approx(states[0])


def test_a_hidden_markov_model_by_recursion_over_time(kb_of):
    kb = kb_of("""
        :- choice(move(+term, +term, -label), [0-0.7, 1-0.3]).
        :- choice(noise(+term, +term, -label), [0-0.8, 1-0.2]).
        state(0, 0).
        state(T, S) :- T > 0, U is T - 1, state(U, P), move(T, P, M), S is P xor M.
        seen(T, O) :- state(T, S), noise(T, S, E), O =:= S xor E.
    """)
    belief = np.array([1.0, 0.0])
    for time in range(1, 41):
        belief = belief @ [[0.7, 0.3], [0.3, 0.7]] * ([0.8, 0.2], [0.2, 0.8])[min(time % 3, 1)]
    found = kb.probability("forall(between(1, 40, T), seen(T, min(T mod 3, 1)))")
    assert found == pytest.approx(belief.sum(), rel=1e-9, abs=0)


@pytest.mark.parametrize("negation", ["\\+", "tnot"])
def test_a_game_with_moves_that_may_be_barred(kb_of, negation):
    kb = kb_of(f"""
        :- choice(door(+term, +term, -label), [yes, no]).
        :- table win/1.
        win(N) :- between(1, 3, K), M is N - K, M >= 0, door(N, K, yes), {negation}(win(M)).
    """)
    states = {(True, True, False): 1.0}  # who wins at the last three places
    for _ in range(40):
        later = defaultdict(float)
        for wins, weight in states.items():
            later[(*wins[1:], False)] += weight * 0.5 ** wins.count(False)
            later[(*wins[1:], True)] += weight * (1 - 0.5 ** wins.count(False))
        states = later
    assert kb.probability("win(40)") == pytest.approx(sum(p for w, p in states.items() if w[2]))


def test_loops_whose_end_depends_on_two_labels(kb_of):
    kb = kb_of("""
        :- choice(die(+term, -label), [1, 2, 3]).
        gcd(A, A, A).
        gcd(A, B, G) :- A > B, C is A - B, gcd(C, B, G).
        gcd(A, B, G) :- A < B, C is B - A, gcd(A, C, G).
    """)
    assert kb.probability("die(a, A), die(b, B), gcd(A, B, 1)") == pytest.approx(7 / 9)
    assert kb.probability("die(a, A), die(b, B), numlist(A, B, [_, _])") == pytest.approx(2 / 9)


def test_the_cheapest_walk_down_a_ladder(kb_of):
    kb = kb_of("""
        :- choice(toll(+term, -label), [1, 3]).
        :- table cost(_, min).
        cost(0-a, 0).
        cost(To, C) :- cost(From, C0), step(From, To), toll(To, T), C is C0 + T.
        step(N-_, M-Side) :- member(Side, [a, b]), ( M is N + 1, M =< 12 ; M is N - 1, M > 0 ).
    """)
    states = chain([[0.75, 0.25]] * 11 + [[0.5, 0.5]], 0, lambda c, _, dear: c + 1 + 2 * dear)
    assert {a["C"]: p for a, p in kb.distribution("cost(12-a, C)")} == pytest.approx(states)


def test_a_latin_square_by_clpfd(kb_of):
    kb = kb_of("""
        :- use_module(library(clpfd)).
        :- choice(cell(+term, -label), [1, 2, 3, 4]).
        latin :-
            numlist(1, 4, Ns),
            findall(Row, (member(R, Ns), findall(V, (member(C, Ns), cell(R-C, V)), Row)), Rows),
            maplist(all_distinct, Rows), transpose(Rows, Columns), maplist(all_distinct, Columns).
    """)
    assert kb.probability("latin") == pytest.approx(576 / 4**16)
