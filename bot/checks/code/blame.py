"""Tells what a change brought in from what the file had before."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from bot.changes.change import ChangedFile
from bot.checks.code.inspection import BlockResult, Fault, Place

_LINE_NUMBER = re.compile(r"^\s*\d+\s")


def added_lines(file: ChangedFile) -> set[int]:
    hunks = file.hunks or ()
    return {line for hunk in hunks for line, old in enumerate(hunk.old_lines, hunk.start) if old is None}


def touched_blocks(file: ChangedFile, blocks: Sequence[BlockResult]) -> list[BlockResult]:
    """The fenced blocks that the diff shows, fences included. Without a patch, any of them may have changed."""
    if file.hunks is None:
        return list(blocks)
    shown = {line for hunk in file.hunks for line in range(hunk.start, max(hunk.end, hunk.start) + 1)}
    return [block for block in blocks if not shown.isdisjoint(range(block.first_line - 1, block.last_line + 2))]


def new_faults(file: ChangedFile, head: Sequence[Fault], base: Sequence[Fault]) -> list[Fault]:
    """A fault is old if the base has one as severe on a line that reads the same, wherever it stands."""
    head_places, base_places = ([(fault.severity, fault.place) for fault in faults] for faults in (head, base))
    return [head[at] for at in _unmatched(file, head_places, base_places)]


def new_places(file: ChangedFile, head: Sequence[Place], base: Sequence[Place]) -> list[Place]:
    return [head[at] for at in _unmatched(file, [(None, each) for each in head], [(None, each) for each in base])]


def _unmatched(
    file: ChangedFile, head: Sequence[tuple[Hashable, Place]], base: Sequence[tuple[Hashable, Place]]
) -> list[int]:
    """Each item of the base excuses one of the head. Among equal lines, the likeliest to be old go first."""
    excuses = Counter((kind, _wording(place)) for kind, place in base)
    familiar = {(_wording(place), place.surroundings) for _, place in base}
    added = added_lines(file)

    def newness(at: int) -> tuple[bool, bool]:
        place = head[at][1]
        return place.line in added, (_wording(place), place.surroundings) not in familiar

    unmatched = []
    for at in sorted(range(len(head)), key=newness):
        key = head[at][0], _wording(head[at][1])
        excuses[key] -= 1
        if excuses[key] < 0:
            unmatched.append(at)
    return sorted(unmatched)


def _wording(place: Place) -> str:
    """Indenting or renumbering a line does not make its error new."""
    return _LINE_NUMBER.sub("", place.source_line).strip(" \t>")
