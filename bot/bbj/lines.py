"""Joins continuation lines into logical lines, and finds the way back to the physical ones."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

# `::file::Class` opens a statement of its own, although it starts with a colon.
_CLASS_PATH = re.compile(r'::[^:\s"][^"]*?::[A-Za-z_]')


class Splice(NamedTuple):
    """Puts `text` in the place of a logical line's characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Line(NamedTuple):
    """A logical line: the physical line `number` and its continuations, without their colons."""

    number: int
    text: str
    breaks: tuple[int, ...] = ()  # where in `text` each continuation begins

    @property
    def last_number(self) -> int:
        return self.number + len(self.breaks)

    def position(self, offset: int) -> tuple[int, int]:
        """The physical line and column of a character."""
        part = bisect_right(self.breaks, offset)
        if part == 0:
            return self.number, offset + 1
        return self.number + part, offset - self.breaks[part - 1] + 2

    def physical(self) -> list[str]:
        parts = [self.text[start:end] for start, end in zip((0, *self.breaks), (*self.breaks, None), strict=True)]
        return [parts[0], *(":" + part for part in parts[1:])]

    def spliced(self, splices: Iterable[Splice]) -> "Line":
        """The line after changes that do not overlap. Text inserted at a break ends the earlier physical line."""
        text, breaks = self.text, self.breaks
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new + text[end:]
            after = start + len(new)
            breaks = tuple(at if at < start or at == start < end else after + max(at - end, 0) for at in breaks)
        return Line(self.number, text, breaks)


def logical_lines(text: str) -> list[Line]:
    """Every logical line that is not empty."""
    physical = text.split("\n")
    lines: list[Line] = []
    continuations: list[str] = []
    # From the bottom up, so that a line's continuations are known on reaching it.
    for number in range(len(physical), 0, -1):
        part = physical[number - 1]
        if part[:1] == ":" and number > 1 and not _CLASS_PATH.match(part):
            continuations.append(part[1:])
        elif continuations:
            parts = [part, *reversed(continuations)]
            lines.append(Line(number, "".join(parts), tuple(accumulate(map(len, parts[:-1])))))
            continuations = []
        elif part:
            lines.append(Line(number, part))
    return lines[::-1]
