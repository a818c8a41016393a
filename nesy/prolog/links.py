"""Which file each `include`, `use_module` or `consult` of a program stands for."""

from pathlib import Path

from nesy.files import read_text
from nesy.prolog.runtime import Host

QUERY = "query"
"""The origin of a load that a goal asked for, and no file."""

Link = tuple[str, str]
"""The file that asks, and the Prolog text of the name that it asks for."""


class Links:
    """Records what a program loads. The files of a saved model stand in for their originals."""

    def __init__(self, roots: list[Path], sources: dict[Path, str]) -> None:
        self._roots, self._sources = roots, sources
        self.followed: dict[Link, Path] = {}
        self.pinned: dict[Link, Path] = {}
        """The links of saved models, which hold whatever is on disk now."""
        self.copies: dict[tuple[str, str], Path] = {}
        """The files of saved models, by name and text, so that none is loaded a second time."""

    def locate(self, _: Host, origin: str, name: str, found: str) -> str:
        """The file to load for `name`, given the one that Prolog `found`; empty if none."""
        path = self.pinned.get((origin, name))
        if found and (path is None or origin == QUERY):
            path = Path(found)
            if self.copies and path not in self.copies.values():
                path = self.copies.get((path.name, read_text(path)), path)
        if path is None:
            return ""
        self.followed[origin, name] = path
        if origin == QUERY and path not in self._sources:
            self._roots.append(path)
        return str(path)
