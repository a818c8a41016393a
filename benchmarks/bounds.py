"""Memory over long use, and how soon input past each limit is refused.

Each case runs in a process of its own, with 4 GB of data memory and 60 CPU seconds at most.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nesy
from nesy import Term, limits

FAMILY = ":- table ancestor/2.\nancestor(X, Y) :- parent(X, Y).\n" + "".join(
    f"parent(p{n}, p{n + 1}).\n" for n in range(200)
)
DIGITS = ":- neural(digit/2, between(0, 9)).\n"


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def loaded(text, **networks):
    with tempfile.NamedTemporaryFile("w", suffix=".pl") as file:
        file.write(text)
        file.flush()
        return nesy.load_kb(file.name, networks=networks)


def growth(act, warm_up, count):
    for n in range(warm_up):
        act(n)
    before = megabytes()
    for n in range(count):
        act(n)
    return f"{before:.1f} MB before, {megabytes():.1f} MB after"


def knowledge_bases():
    def once(_):
        with loaded(FAMILY) as kb:
            list(kb.query("ancestor(p1, X)"))

    return growth(once, 200, 1_000)


def queries():
    kb = loaded(FAMILY)
    return growth(lambda n: next(kb.query("parent(X, _), Y = Z", Z=f"a{n}")), 30_000, 100_000)


def file_size():
    with tempfile.NamedTemporaryFile(suffix=".pl") as file:
        file.truncate(limits.FILE_BYTES + 1)
        nesy.load_kb(file.name)


def term_depth():
    term = "z"
    for _ in range(1_000_000):
        term = Term("s", term)
    list(loaded("").query("X = Y", X=term))


def explanations():
    import torch

    program = DIGITS + "total(Xs, S) :- maplist(digit, Xs, Ds), atomic_list_concat(Ds, S)."
    kb = loaded(program, digit=torch.nn.Identity())
    kb.abduce("total(Xs, none)", Xs=list(torch.zeros(30, 10)))


def slots():
    kb = loaded(":- choice(coin/2, [t, h]).")
    kb.probability("forall(between(1, 100000, N), coin(N, _))")


def bindings():
    kb = loaded(
        ":- modeh(1, t(+a)).\n:- modeb(*, r(+a, -b)).\n:- modeb(1, q(+b)).\n"
        "r(_, B) :- between(1, 50000, B).\nq(B) :- B mod 7 =:= 0."
    )
    theory = kb.learn("t/1", pos=[(n,) for n in range(500)], neg=[(-n - 1,) for n in range(500)])
    return f"no error: {theory.notes}"


def recursion():
    list(loaded("deep(X) :- deep(Y), X is Y + 1.").query("deep(X)"))


CASES = [knowledge_bases, queries, file_size, term_depth, explanations, slots, bindings, recursion]


def run(case):
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    try:
        outcome = case()
    except nesy.NesyError as error:
        outcome = f"refused: {error}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{case.__name__:16}{time.process_time():5.1f} CPU s {peak:6.0f} MB  {outcome:.90}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run(next(case for case in CASES if case.__name__ == sys.argv[1]))
    else:
        for case in CASES:
            if status := subprocess.run([sys.executable, __file__, case.__name__]).returncode:
                print(f"{case.__name__:16}ended with status {status}")
