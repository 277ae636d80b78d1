"""From the paths on a command line to the files of each project."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bot.cli.wiring import CannotRun, marked_root
from bot.forges.local import unignored_files, walk
from bot.report import Unchecked


@dataclass
class Selection:
    """Files of one project. The keys are relative to its root."""

    as_given: dict[str, str] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # on the command line, rather than found in a folder


def select(arguments: Iterable[str]) -> tuple[dict[Path, Selection], list[Unchecked]]:
    """The files by their project's root, and the folders that could not be listed."""
    selections: dict[Path, Selection] = {}
    failures: list[OSError] = []
    root_of = cache(marked_root)
    for argument in arguments:
        location = located(argument)
        is_folder = location.is_dir()
        for file, as_given in _files_in(location, argument, failures) if is_folder else [(location, argument)]:
            root = root_of(file.parent) or _stand_in_root(location if is_folder else file.parent)
            selection = selections.setdefault(root, Selection())
            path = file.relative_to(root).as_posix()
            selection.as_given.setdefault(path, as_given)
            if file == location:
                selection.named.add(path)
    unlisted = [
        Unchecked(os.path.relpath(each.filename), f"it cannot be listed ({each.strerror})") for each in failures
    ]
    return selections, unlisted


def located(argument: str) -> Path:
    """An absolute path with no link to a folder in it. A link to a file stays a link, as in a pull request."""
    path = Path(argument)
    try:
        os.lstat(argument)
    except OSError as error:
        raise CannotRun(f"{argument}: {error.strerror}.") from error
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _stand_in_root(folder: Path) -> Path:
    """Without a repository or settings, the folder that the user is in is the project, if it holds this one."""
    current = Path.cwd()
    return current if current.name and folder.is_relative_to(current) else folder


def _files_in(folder: Path, argument: str, failures: list[OSError]) -> Iterator[tuple[Path, str]]:
    prefix = "" if Path(argument) == Path() else f"{argument.rstrip('/')}/"
    # Git lists nothing in a folder that it ignores, but this one was asked for by name.
    for path in sorted(unignored_files(folder) or walk(folder, failures.append)):
        yield folder / path, prefix + path
