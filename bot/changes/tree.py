"""The files of one revision."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

# Above every limit of a check, so that no adapter has to hold a huge file only for it to be refused.
MAX_READ_BYTES = 10_000_000
_REMEMBERED_BYTES = 32_000_000
LFS_POINTER = b"version https://git-lfs.github.com/spec/"  # what a file begins with whose content is stored elsewhere


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A path that exists but gives no content: a link, a submodule, a file past the limit."""

    reason: str


@dataclass(frozen=True, slots=True)
class Listing:
    paths: frozenset[str]
    complete: bool = True  # False if the forge cut the list, so that absence proves nothing


class Tree(Protocol):
    """Paths are relative to the repository and use `/`. Links are never followed. Calls may run concurrently."""

    async def revision(self) -> str | None:
        """The commit, or None for files that can still change."""

    async def read(self, path: str) -> bytes | Unreadable | None:
        """The file's exact bytes, or None if there is no such file."""

    async def listing(self) -> Listing:
        """Every file, links included."""


@dataclass(frozen=True)
class MemoryTree:
    files: Mapping[str, bytes | Unreadable]

    async def revision(self) -> str | None:
        return None

    async def read(self, path: str) -> bytes | Unreadable | None:
        return self.files.get(path)

    async def listing(self) -> Listing:
        return Listing(frozenset(self.files))


class RememberingTree:
    """Lets the checks share one read of each file, up to a bound on memory."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._contents: dict[str, bytes | Unreadable | None] = {}
        self._locks: dict[str, asyncio.Lock] = {}
        self._room = _REMEMBERED_BYTES
        self._listing: Listing | None = None
        self._listing_lock = asyncio.Lock()

    async def revision(self) -> str | None:
        return await self._tree.revision()

    async def read(self, path: str) -> bytes | Unreadable | None:
        async with self._locks.setdefault(path, asyncio.Lock()):
            if path in self._contents:
                return self._contents[path]
            content = await self._tree.read(path)
            size = len(content) if isinstance(content, bytes) else 0
            if size <= self._room:
                self._room -= size
                self._contents[path] = content
            return content

    async def listing(self) -> Listing:
        async with self._listing_lock:
            if self._listing is None:
                self._listing = await self._tree.listing()
            return self._listing
