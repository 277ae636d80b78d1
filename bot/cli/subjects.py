"""What `check` can be pointed at: files, standard input, or a branch."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.changes.change import Change, ChangedFile
from bot.changes.tree import MAX_READ_BYTES, MemoryTree, Tree
from bot.checks.code.check import check_code
from bot.checks.code.selection import file_kind
from bot.cli.paths import Selection, located
from bot.cli.wiring import CannotRun, project_root, read_config
from bot.forges.local import CommitTree, WorkingTree, local_change
from bot.forges.local_git import repository_name, repository_root, resolve_commit
from bot.report import Report, Unchecked, combine
from bot.settings.repository import CONFIG_PATH, RepositoryConfig
from bot.tools import Tools

STANDARD_INPUT = "-"
_UNKNOWN_KIND = "by its name it is neither BBj (see `code.extensions`) nor Markdown; to check it, pipe it to `-`"

Progress = Callable[[int, int], None]


@dataclass
class Subject(ABC):
    """Its paths are relative to `root`."""

    root: Path
    config: RepositoryConfig

    @abstractmethod
    async def check(self, tools: Tools, progress: Progress) -> Report: ...

    @property
    def tree(self) -> Tree:
        return WorkingTree(self.root)

    @property
    def programs(self) -> tuple[str, ...]:
        """Paths that are programs whatever their name."""
        return ()

    def as_given(self, path: str) -> str:
        return path

    def write(self, path: str, content: bytes) -> None:
        # In place, so that the mode, the owner and hard links stay; not emptied first, in case the disk is full.
        with (self.root / path).open("r+b") as file:
            file.write(content)
            file.truncate()


@dataclass
class Files(Subject):
    selection: Selection

    async def check(self, tools: Tools, progress: Progress) -> Report:
        if not self.config.code.enabled:
            return Report(notes=(f"{CONFIG_PATH} switches the code check off.",))
        added = tuple(ChangedFile(path, old_path=None) for path in self.selection.as_given)
        change = Change(added, MemoryTree({}), self.tree, repository_name=repository_name(self.root))
        report = await check_code(change, self.config, tools, progress=progress)
        # Without a change there is no opt-out that is new.
        return combine([replace(report, opt_outs=()), self._passed_over()])

    def as_given(self, path: str) -> str:
        return self.selection.as_given.get(path, path)

    def _passed_over(self) -> Report:
        """Whoever names a file must not take silence for a pass."""
        named = sorted(self.selection.named)
        covered = [path for path in named if self.config.covers(path)]
        excluded = [self.as_given(path) for path in named if not self.config.covers(path)]
        return Report(
            unchecked=tuple(Unchecked(path, _UNKNOWN_KIND) for path in covered if not file_kind(path, self.config)),
            notes=tuple(f"{CONFIG_PATH} leaves out `{path}`." for path in excluded),
        )


@dataclass
class StandardInput(Subject):
    content: bytes

    async def check(self, tools: Tools, progress: Progress) -> Report:
        change = Change((ChangedFile(STANDARD_INPUT, old_path=None),), MemoryTree({}), self.tree)
        return replace(await check_code(change, self.config, tools, programs=self.programs), opt_outs=())

    @property
    def tree(self) -> Tree:
        return MemoryTree({STANDARD_INPUT: self.content})

    @property
    def programs(self) -> tuple[str, ...]:
        return (STANDARD_INPUT,)

    def write(self, path: str, content: bytes) -> None:
        self.content = content


@dataclass
class Branch(Subject):
    base: str
    within: tuple[Path, ...]

    async def check(self, tools: Tools, progress: Progress) -> Report:
        from bot.review.checks import run_checks

        change = await local_change(self.root, self.base)
        files = tuple(file for file in change.files if any(map((self.root / file.path).is_relative_to, self.within)))
        return await run_checks(replace(change, files=files), self.config, tools, progress=progress)


async def files(root: Path, selection: Selection) -> Files:
    return Files(root, await read_config(WorkingTree(root)), selection)


async def standard_input() -> StandardInput:
    if sys.stdin is None:
        raise CannotRun("Standard input is closed.")
    content = sys.stdin.buffer.read(MAX_READ_BYTES + 1)
    if len(content) > MAX_READ_BYTES:
        raise CannotRun(f"Standard input is longer than {MAX_READ_BYTES:,} bytes.")
    root = project_root(Path.cwd())
    config = await read_config(WorkingTree(root))
    return StandardInput(root, replace(config, include=(), exclude=()), content)


async def branch(base_ref: str, arguments: Sequence[str]) -> Branch:
    within = tuple(map(located, arguments))
    roots = {repository_root(path if path.is_dir() else path.parent) for path in within or [Path.cwd()]}
    root = roots.pop()
    if root is None or roots:
        raise CannotRun("--base works inside one git repository.")
    base = resolve_commit(root, base_ref)
    # As for a pull request, the settings are those of the base branch.
    return Branch(root, await read_config(CommitTree(root, base)), base, within or (root,))
