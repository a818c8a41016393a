"""ProbLog's syntax and meaning. The Prolog files here translate it while a program loads."""

import re

_TOKEN = re.compile(
    r"""(?P<kept> %[^\n]* | /\*.*?\*/ | \b0'(?:\\.|''|.) | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )
    | \b(?P<function>[a-z]\w*) < (?P<variable>[A-Z_]\w*) > (?=\s*[,)])
    | \b(?P<word> table | dynamic | public | volatile | initialization ) (?=\s*(?:[,;=]|\\=|:-|<-))
    | (?P<point> (?<![\w)\].])\.(?=\d) )
    | (?<=[-:+=]) \\\+ | (?<=\?) :: | (?<=[-+*/=>^]) -(?=[\w(])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""( \\[abcefnrstvz\\'"`\s] | \\[0-7]+\\? | \\x[\da-fA-F]+\\?
    | \\u[\da-fA-F]{4} | \\U[\da-fA-F]{8} ) | \\""",
    re.VERBOSE,
)


def respelled(text: str) -> str:
    r"""`text`, line for line, with `.5`, `a:-\+b`, `sum<X>` and `'c:\data'` put for Prolog."""
    return _TOKEN.sub(_respelled, text)


def _respelled(token: re.Match[str]) -> str:
    if token["function"]:
        return f"'$aggregate'({token['function']}, {token['variable']})"
    if token["word"]:  # an operator to Prolog
        return f"({token[0]})"
    if token[0][0] in "'\"":
        return _ESCAPE.sub(lambda found: found[1] or "\\\\", token[0])
    return token["kept"] or ("0" if token["point"] else " ") + token[0]
