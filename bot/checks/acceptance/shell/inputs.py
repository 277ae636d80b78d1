"""The files that a `grep` reads."""

import posixpath
from dataclasses import dataclass
from itertools import chain, filterfalse

from bot.checks.acceptance.outcome import Undecided, code
from bot.checks.acceptance.patterns import compile_glob, is_glob, utf8
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.shell.grep import Grep


@dataclass(frozen=True)
class Inputs:
    paths: tuple[str, ...]
    places: tuple[Place, ...]
    shows_names: bool

    def label(self, path: str) -> str:
        """The path as grep would print it, which is what a later filter sees."""
        for place in self.places:
            if not place.path or f"{path}/".startswith(f"{place.path}/"):
                return posixpath.join(place.name, path[len(place.path) :].lstrip("/")).rstrip("/").lstrip("/")
        return path


async def inputs_of(grep: Grep, scope: Scope) -> Inputs:
    places: list[Place] = []
    for name in grep.operands or ("",):
        places += await _expanded(name, grep, scope) if is_glob(name) else [await scope.locate(name)]
    folders = [place for place in places if place.kind == "folder"]
    if folders and not ("r" in grep.flags and scope.run.head.complete):
        raise Undecided(f"{code(folders[0].name)} is a folder, which needs `-r` and the whole list of files.")
    paths = list(chain.from_iterable(map(scope.files_at, places)))
    if len(places) > 1 and len(set(paths)) < len(paths):
        raise Undecided("The command names a file twice.")
    if grep.includes:
        included = [compile_glob(glob) for glob in grep.includes]
        paths = [path for path in paths if any(it.fullmatch(utf8(posixpath.basename(path))) for it in included)]
    shows_names = "h" not in grep.flags and bool("H" in grep.flags or folders or len(places) > 1)
    return Inputs(tuple(filterfalse(scope.own_files.__contains__, paths)), tuple(places), shows_names)


async def _expanded(glob: str, grep: Grep, scope: Scope) -> list[Place]:
    """As a shell does it: from the task's folder, and with `-r` into the folders that match too."""
    scope.require_inside(glob)
    paths = await scope.expand(f"./{glob}")
    if not posixpath.basename(glob).startswith("."):
        paths = tuple(path for path in paths if not posixpath.basename(path).startswith("."))
    if "r" in grep.flags:
        paths = tuple(dict.fromkeys((*paths, *await scope.expand(f"./{glob}/**"))))
    if not paths:
        raise Undecided(f"No file matches {code(glob)}.")
    start = len(scope.folder) + bool(scope.folder)
    return [Place(path[start:], path, "file") for path in paths]
