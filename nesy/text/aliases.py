"""Several names for one thing, from plain files of lines such as `police = cops, policemen`."""

import re

from nesy.errors import LoadError
from nesy.files import bundled, read_text
from nesy.text.lexicon import Files, listed


def plain(name: str) -> str:
    """A name as the facts spell it: in lower case, and with no article."""
    name = " ".join(name.lower().replace("’", "'").strip().strip('"“”').split())
    return re.sub(r"^(?:the|an?) ", "", name)


class Aliases(dict[str, str]):
    """The name that stands for each alias. A later line overrides an earlier one."""

    def __init__(self, files: Files) -> None:
        for path in listed(files):
            for number, line in enumerate(read_text(path).split("\n"), 1):
                if line := line.partition("#")[0].strip():
                    self._add(line, f"{path}:{number}")

    def __missing__(self, name: str) -> str:
        return name

    def _add(self, line: str, place: str) -> None:
        name, *others = [*filter(None, map(plain, re.split(r"[=:,;\t]", line)))] or [""]
        if not others or line[0] in "=:":
            raise LoadError(f"{place}: a line looks like `police = police officers, policemen`.")
        renamed = [alias for alias, meant in self.items() if meant in others]
        self.update(dict.fromkeys([name, *others, *renamed], name))


def party_aliases(files: Files | None) -> Aliases:
    """Those that ship with nesy and those in `files`, or none at all for None."""
    return Aliases([] if files is None else [bundled("grammars/aliases.txt"), *listed(files)])
