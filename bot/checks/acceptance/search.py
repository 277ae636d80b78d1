"""Matching lines in many files."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from bot.changes.tree import Unreadable
from bot.checks.acceptance.files import Files, Text
from bot.checks.acceptance.patterns import Pattern

_CORPORA_KEPT = 4


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    line: int
    text: bytes
    is_binary: bool


class Corpus:
    """Files end to end, since one call of the engine is far cheaper than one for each file."""

    def __init__(self, texts: dict[str, Text | Unreadable]) -> None:
        self.unread = {path: text for path, text in texts.items() if isinstance(text, Unreadable)}
        self._files = [(path, text) for path, text in texts.items() if isinstance(text, Text) and text.content]
        self.not_utf8 = [path for path, text in self._files if not text.is_utf8]
        contents = [text.content.removesuffix(b"\n") for _, text in self._files]
        self._starts = [0, *accumulate(len(content) + 1 for content in contents)]
        self._joined = b"\n".join(contents)

    @property
    def size(self) -> int:
        return len(self._joined)

    @property
    def whole(self) -> Text:
        return Text(self._joined, is_utf8=not self.not_utf8, is_binary=False)

    def lines(self) -> Iterator[Hit]:
        for path, text in self._files:
            for number, line in enumerate(text.lines, 1):
                yield Hit(path, number, line, text.is_binary)

    def matching_lines(self, pattern: Pattern) -> Iterator[Hit]:
        """For a pattern that cannot match a line end."""
        position, number = 0, 1
        while position < self._starts[-1] and (match := pattern.search(self._joined, position)):
            index = bisect_right(self._starts, match.start()) - 1
            if position <= self._starts[index]:
                position, number = self._starts[index], 1
            number += self._joined.count(b"\n", position, match.start())
            start = self._joined.rfind(b"\n", 0, match.start()) + 1
            end = self._joined.find(b"\n", match.start())
            position = (self.size if end < 0 else end) + 1
            path, text = self._files[index]
            yield Hit(path, number, self._joined[start : position - 1], text.is_binary)
            number += 1


class Corpora:
    """Tasks tend to search the same few folders."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._recent: dict[tuple[str, ...], Corpus] = {}

    async def of(self, paths: tuple[str, ...]) -> Corpus:
        corpus = self._recent.pop(paths, None) or Corpus(dict(zip(paths, await self._files.texts(paths), strict=True)))
        if len(paths) > 1:
            self._recent[paths] = corpus
        if len(self._recent) > _CORPORA_KEPT:
            del self._recent[next(iter(self._recent))]
        return corpus
