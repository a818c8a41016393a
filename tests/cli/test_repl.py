import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import time

import pytest

import nesy

PRIVATE = re.compile(r"nesy_\w+")


@pytest.fixture
def piped(process):
    def answers(goals, *sources):
        done = process("repl", *(sources or ["family.pl"]), input=goals)
        assert not PRIVATE.search(done.stdout + done.stderr)
        return done

    return answers


def lines(text):
    return [line for line in text.splitlines() if line]


def test_several_answers_do_not_eat_the_next_goal(piped):
    done = piped("grand(tom, X).\nparent(tom, Y).\nparent(ann, _).\nX #> 3.\n")
    expected = ["X = ann ;", "X = 'Zoë'.", "Y = bob.", "false.", "X in 4..sup."]
    assert (lines(done.stdout), done.returncode) == (expected, 0)


def test_the_session_outlives_errors(piped):
    done = piped("gran(X, Y).\nfoo(.\nthrow(up).\nX.\nlearn(f/1, [sed(1)]).\nX is 1 + 1.\n")
    assert lines(done.stdout) == ["X = 2."]
    for cause in ("Did you mean grand/2?", "Syntax error", "threw up", "Did you mean seed?"):
        assert cause in done.stderr


def test_halt_keeps_its_status_and_the_output_in_order(piped):
    done = piped("writeln(one), why(parent(tom, _)), writeln(three), halt(3).\nwriteln(four).")
    assert re.fullmatch(r"one\n.*parent\(tom, bob\).*three\n", done.stdout, re.S)
    assert done.returncode == 3


def test_probability_and_abduction(piped):
    goals = "probability(dark, P).\nabduce(dark, L).\ndistribution(faulty(a, X), _).\n"
    first, *rest = lines(piped(goals).stdout)
    assert float(first[4:-1]) == pytest.approx(1 - 0.75**2)
    assert rest == [
        *("L = [faulty(bulb)=yes] ;", "L = [faulty(bulb)=no, faulty(fuse)=yes]."),
        *("X = no ;", "X = yes."),
    ]


def test_commands_work_where_the_likeliest_world_breaks_a_constraint(piped, here):
    (here / "more.pl").write_text(":- constraint(\\+ dark).")
    done = piped("parent(tom, X).\nabduce(faulty(bulb, no), L).", "family.pl", "more.pl")
    assert lines(done.stdout) == ["X = bob.", "L = [faulty(bulb)=no, faulty(fuse)=yes]."]


def test_modules_show_under_their_own_names(piped, here):
    (here / "geo.pl").write_text(
        ":- module(geo, [near/2]).\nnear(A, B) :- road(A, B).\nroad(a, b)."
    )
    (here / "main.pl").write_text(":- use_module(geo).\nfar(X) :- \\+ geo:road(a, X).")
    done = piped("geo:road(a, X).\nlisting.\ngeo:rod(_, _).\nclause(far(_), B).", "main.pl")
    assert "X = b." in done.stdout
    assert "near(A, B) :-\n    road(A, B)." in done.stdout
    assert done.stdout.count("geo:road(a, ") == 2
    assert "multifile" not in done.stdout
    assert "Did you mean road/2?" in done.stderr


def test_the_programs_own_names_win_over_commands(piped, here):
    (here / "own.pl").write_text("save(mine).")
    assert lines(piped("save(X).", "own.pl").stdout) == ["X = mine."]


def test_tables_follow_new_facts(piped, here):
    (here / "t.pl").write_text(":- dynamic e/1.\n:- table t/1.\nt(X) :- e(X).")
    assert lines(piped("t(X).\nassertz(e(1)).\nt(X).", "t.pl").stdout) == [
        "false.",
        "true.",
        "X = 1.",
    ]


def test_make_loads_what_was_edited(piped, here):
    (here / "own.pl").write_text(":- include(part).\ncolour(red).\n:- constraint(colour(blue)).")
    (here / "part.pl").write_text("size(1).")
    goals = """
        tell('part.pl'), writeln('size(2).'), told, make, size(X).
        tell('own.pl'), writeln('colour(blue).'), told, make.
        colour(X).
    """
    assert lines(piped(goals, "own.pl").stdout) == ["X = 2.", "true.", "X = blue."]


def test_records_and_counters_are_those_of_the_program_and_are_saved(piped, here):
    (here / "notes.pl").write_text("note(X) :- recordz(k, X).")
    done = piped("note(a).\nrecorded(k, X).\nflag(n, _, 2), save(model).\n", "notes.pl")
    assert "X = a." in done.stdout
    assert list(nesy.load_kb(here / "model").query("get_flag(n, N)")) == [{"N": 2}]


def test_train_learn_and_save_from_prolog(piped, shades):
    (shades / "who.csv").write_text("name,age\nann,7\n")
    done = piped(
        """
        fit(total, 'data/sums.csv', [epochs(20)]).
        total('data/img/1.png', 'data/img/3.png', Sum).
        abduce(total('data/img/1.png', 'data/img/2.png', 2), Labels).
        learn(senior/1, [pos([tom]), neg([bob, ann]), modes([modeb(*, grand(+p, -p))])]).
        listing(senior), listing(shade).
        ['who.csv'].
        save(senior/1, 'senior.pl'), save(model).
        """,
        "family.pl",
        "shades.pl",
    )
    assert "Sum = 2." in done.stdout
    assert "Labels = [shade('data/img/1.png')=1, shade('data/img/2.png')=1]." in done.stdout
    assert done.stdout.count("senior(A) :-") == 2
    assert ":- neural(shade/2, [0, 1])." in done.stdout
    assert "dynamic" not in done.stdout
    assert "senior(A) :-" in (shades / "senior.pl").read_text()
    goal = "senior(tom), who(ann, Age), shade('data/img/5.png', S)"
    assert next(nesy.load_kb("model").query(goal)) == {"Age": 7, "S": 1}


def test_a_closed_pipe_and_ctrl_c_end_a_piped_session(here):
    argv = [sys.executable, "-m", "nesy", "repl", "family.pl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    for stop in (lambda p: p.stdout.close(), lambda p: p.send_signal(signal.SIGINT)):
        with subprocess.Popen(argv, text=True, **pipes) as running:
            running.stdin.write("between(1, inf, X), sleep(0.01).\n")
            running.stdin.close()
            assert running.stdout.readline() == "X = 1 ;\n"
            stop(running)
            assert running.stderr.read() == ""
            assert running.wait(60) in (-signal.SIGINT, -signal.SIGPIPE)


class Terminal:
    """`nesy repl` on a pseudo-terminal that controls it, so that Ctrl-C is a signal."""

    def __init__(self, *sources):
        self.screen, theirs = pty.openpty()
        own = "import os, sys; os.login_tty(0); os.execv(sys.executable, sys.argv[1:])"
        argv = [sys.executable, "-c", own, sys.executable, "-m", "nesy", "repl", *sources]
        self.process = subprocess.Popen(argv, stdin=theirs, env=os.environ | {"TERM": "xterm"})
        os.close(theirs)
        self.unread = self.seen = ""
        self.expect("?- ")

    def expect(self, text):
        deadline = time.monotonic() + 120
        while text not in self.unread:
            assert time.monotonic() < deadline, (text, self.seen[-500:])
            assert select.select([self.screen], [], [], 40)[0], (text, self.seen)
            shown = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", os.read(self.screen, 4096).decode())
            self.unread, self.seen = self.unread + shown, self.seen + shown
        self.unread = self.unread.partition(text)[2]

    def type(self, keys, *expected):
        # A prompt shows just before the terminal leaves line mode, which drops keys typed early.
        deadline = time.monotonic() + 10
        while keys != "\x03" and termios.tcgetattr(self.screen)[3] & termios.ICANON:
            assert time.monotonic() < deadline, self.seen[-500:]
            time.sleep(0.01)
        os.write(self.screen, keys.encode())
        for text in expected:
            self.expect(text)


@pytest.fixture
def terminal(shades):
    opened = Terminal("family.pl", "shades.pl")
    yield opened
    opened.process.kill()
    opened.process.wait()
    os.close(opened.screen)
    assert not PRIVATE.search(opened.seen)


def test_semicolon_history_completion_and_ctrl_d(terminal):
    terminal.type("grand(tom, X).\n", "X = ann ")
    terminal.type(";", "X = 'Zo", "?- ")
    terminal.type("X is 6 * 7.\n", "X = 42.", "?- ")
    terminal.type("\x1b[A\n", "X = 42.", "?- ")
    terminal.type("atom_length(spin_o\t, N).\n", "N = 7.", "?- ")
    terminal.type("\x04")
    assert terminal.process.wait(60) == 0


def test_an_error_does_not_enter_the_tracer(terminal):
    terminal.type("X is foo + 1.\n", "ERROR", "?- ")
    terminal.type("gran(X, Y).\n", "Did you mean grand/2?", "?- ")
    assert "trace" not in terminal.seen
    terminal.type("halt.\n")
    assert terminal.process.wait(60) == 0


def test_the_tracer_shows_the_users_goals(terminal):
    terminal.type("leash(-all), trace, parent(tom, X).\n", "Call:", "parent(tom, ", "X = bob.")


def test_ctrl_c_stops_a_goal_or_training_and_keeps_the_session(terminal):
    terminal.type("X is 6 * 7, writeln(X), spin.\n", "42")
    terminal.type("\x03", "Aborted", "?- ")
    terminal.type("fit(total, 'data/sums.csv', [epochs(100000)]).\n", "loss")
    terminal.type("\x03", "Aborted", "?- ")
    terminal.type("X is 6 * 8, writeln(X), spin.\n", "48")
    terminal.type("\x03", "Aborted", "?- ")
    terminal.type("parent(tom, X).\n", "X = bob.")


def test_questions_with_evidence(process):
    goals = [
        "probability((faulty(bulb, yes) | dark), P).",
        "distribution((faulty(bulb, Is) | dark, faulty(fuse, no)), P).",
        "most_probable((dark | faulty(bulb, no)), Labels).",
        "aggregate_all(count, sample(dark, 7, _), Count).",
        "abduce((dark | faulty(fuse, yes)), Labels, P).",
        "assertz(query(dark)), infer.",
    ]
    done = process("repl", "family.pl", input="\n".join(goals) + "\n")
    expected = [
        "P = 0.571428",
        "Is = yes,\nP = 1.0.",
        "faulty(bulb)=no",
        "Count = 7",
        "dark:\t0.4375",
    ]
    assert not done.stderr and all(each in done.stdout for each in expected), done.stdout
    assert "Labels = [faulty(fuse)=yes],\nP = 1.0." in done.stdout


def test_a_recursive_theory_is_learned_answered_and_listed(piped, here):
    (here / "ring.pl").write_text("link(a, b). link(b, c). link(c, d). link(d, e). link(e, a).")
    options = "pos([[a, b], [a, e], [c, b], [d, b], [b, b]]), modes([modeb(*, link(+p, -p))])"
    goals = f"learn(far/2, [{options}, recursion(true)]).\n"
    done = piped(goals + "aggregate_all(count, far(_, _), N).\nlisting(far).\n", "ring.pl")
    assert "N = 25." in done.stdout, done.stderr
    assert done.stdout.count("far(C, B).") == 2
