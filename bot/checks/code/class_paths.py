"""Where the path of a `USE ::path::Class` leads in a repository."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePosixPath, PureWindowsPath
from typing import Literal

_MISSPELLING = 0.85  # the least likeness at which one name is taken for a slip of another


@dataclass(frozen=True, slots=True)
class Resolved:
    outcome: Literal["found", "wrong-case", "missing", "elsewhere"]
    files: tuple[str, ...] = ()  # those that the path may mean
    respelt: str | None = None  # the path to write instead, if just one file fits


class Repository:
    """BBj looks along a prefix list that we cannot see, so any folder may be the one that a path starts from."""

    def __init__(self, name: str, paths: Collection[str]) -> None:
        self._name = name.lower()
        self._paths = frozenset(paths)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        self._folders: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._by_file_name[posixpath.basename(path).lower()].append(path)
            self._folders[posixpath.dirname(path).lower()].append(posixpath.basename(path))

    def resolve(self, written: str, user: str) -> Resolved:
        """`user` is the file that names the path."""
        path = written.replace("\\", "/")
        if PureWindowsPath(path).anchor or not path.strip("./"):
            return Resolved("elsewhere")
        lead, root = self._start(path, user)
        tail = posixpath.normpath(path.removeprefix(lead))
        if root is not None and posixpath.normpath(posixpath.join(root, tail)).startswith(".."):
            return Resolved("elsewhere")
        namesakes = self._by_file_name.get(posixpath.basename(tail).lower(), [])
        alike = [file for file in namesakes if f"/{file.lower()}".endswith(f"/{tail.lower()}")]
        if lead.lower() == f"{self._name}/":
            # It starts at the root, or at a folder inside that has the repository's name.
            alike = [file for file in alike if len(file) == len(tail) or file.lower().endswith(path.lower())]
        if exact := [file for file in alike if file.endswith(tail)]:
            return Resolved("found", tuple(exact))
        if alike:
            spellings = {file[-len(tail) :] for file in alike}
            return Resolved("wrong-case", tuple(alike), lead + spellings.pop() if len(spellings) == 1 else None)
        # Where a folder on the way is listed as a file, it is a link or a submodule, whose content we cannot see.
        if root is None or any(str(folder) in self._paths for folder in PurePosixPath(root, tail).parents):
            return Resolved("elsewhere")
        return self._missing(lead, root, tail, namesakes)

    def _start(self, path: str, user: str) -> tuple[str, str | None]:
        """The part of the path that says where it starts, and that folder. None if it may start outside."""
        first, slash, _ = path.partition("/")
        if first in (".", ".."):
            lead = path[: len(path) - len(path.lstrip("./"))]
            return lead, posixpath.normpath(posixpath.join(posixpath.dirname(user), lead))
        if slash and first.lower() == self._name:
            return first + slash, "."
        if slash:
            for folder in map(str, PurePosixPath(user).parents):
                if _under(folder, posixpath.dirname(path)).lower() in self._folders:
                    return "", folder
        return "", None

    def _missing(self, lead: str, root: str, tail: str, namesakes: list[str]) -> Resolved:
        folder, name = posixpath.split(_under(root, tail))
        slips = get_close_matches(name, self._folders.get(folder.lower(), []), n=2, cutoff=_MISSPELLING)
        meant = namesakes or [posixpath.join(folder, slip) for slip in slips]
        inside = "" if root == "." else f"{root}/"
        if len(meant) == 1 and meant[0].startswith(inside):
            return Resolved("missing", tuple(meant), lead + meant[0].removeprefix(inside))
        return Resolved("missing")


def closest_class(name: str, classes: Collection[str]) -> str | None:
    matches = get_close_matches(name, set(classes), n=2, cutoff=_MISSPELLING)
    return matches[0] if len(matches) == 1 else None


def _under(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
