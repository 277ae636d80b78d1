"""The working tree against a commit, by git's own diff, so that renames and line-end filters count as on a forge."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.changes.change import ChangedFile
from bot.changes.hunks import parse_patch
from bot.changes.tree import MAX_READ_BYTES
from bot.forges.local_git import git, records

# Each of these undoes a setting with which a user can change what `git diff` prints.
_SETTINGS = (
    "core.splitIndex=false",
    "core.safecrlf=false",
    f"core.bigFileThreshold={MAX_READ_BYTES}",
    "diff.autoRefreshIndex=true",
    "diff.suppressBlankEmpty=false",
)
_CONFIGURED = tuple(part for setting in _SETTINGS for part in ("-c", setting))
_DIFF = (
    "diff",
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--submodule=short",
    "--ignore-submodules=dirty",
    "--inter-hunk-context=0",
)


def changed_files(root: Path, commit: str) -> tuple[ChangedFile, ...]:
    with _index_with_untracked_files(root) as variables:
        output = git(root, *_CONFIGURED, *_DIFF, "--raw", "-z", "--unified=3", commit, "--", variables=variables)
    names, _, patch = output.partition(b"\0\0")
    fields = iter(records(names + b"\0") if names else ())
    patches = iter(os.fsdecode(b"\n" + patch).split("\ndiff --git ")[1:])
    return tuple(_changed_file(details.split()[-1][0], fields, patches) for details in fields)


def _changed_file(status: str, fields: Iterator[str], patches: Iterator[str]) -> ChangedFile:
    old_path = next(fields)
    path = next(fields) if status == "R" else old_path
    if status == "T":  # git prints a change of type as a removal and an addition
        next(patches)
    header, start, rest = next(patches).partition("\n@@")
    hunks = None if "\nBinary files " in header else parse_patch((start + rest).removeprefix("\n"))
    return ChangedFile(path, None if status == "A" else old_path, removed=status == "D", hunks=hunks)


@contextmanager
def _index_with_untracked_files(root: Path) -> Iterator[dict[str, str]]:
    """Yield the variables that select a scratch index, so that the user's own is never written."""
    index, objects = (_git_path(root, name) for name in ("index", "objects"))
    untracked = records(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    nested_repositories = [f":(exclude,literal){path}" for path in untracked if path.endswith("/")]
    with TemporaryDirectory() as scratch:
        variables = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_DIFF_OPTS": ""}
        if index.exists():
            shutil.copy2(index, variables["GIT_INDEX_FILE"])
        if len(untracked) > len(nested_repositories):
            scratch_objects = {"GIT_OBJECT_DIRECTORY": scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(objects)}
            adding = ("add", "--intent-to-add", "--sparse", "--", ".", *nested_repositories)
            git(root, *_CONFIGURED, *adding, variables=variables | scratch_objects)
        yield variables


def _git_path(root: Path, name: str) -> Path:
    return root / os.fsdecode(git(root, "rev-parse", "--git-path", name).removesuffix(b"\n"))
