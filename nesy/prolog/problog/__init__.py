"""ProbLog's syntax and meaning. The Prolog files here translate it while a program loads."""

import re

_TOKEN = re.compile(
    r"""(?P<kept> %[^\n]* | /\*.*?\*/ | \b0'(?:\\.|''|.) | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )
    | (?P<point> (?<![\w)\].])\.(?=\d) )
    | (?<=[-:+=]) \\\+ | (?<=[-+*/=>^]) -(?=[\w(])""",
    re.VERBOSE | re.DOTALL,
)


def respelled(text: str) -> str:
    r"""`text`, line for line, with what only ProbLog reads put as in Prolog: `.5` and `a:-\+b`."""
    return _TOKEN.sub(lambda m: m["kept"] or ("0" if m["point"] else " ") + m[0], text)
