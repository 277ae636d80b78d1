"""The lines that a pipeline of `grep`s would print."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from bot.checks.acceptance.outcome import Undecided
from bot.checks.acceptance.patterns import utf8
from bot.checks.acceptance.search import Corpus, Hit
from bot.checks.acceptance.shell.grep import Grep
from bot.checks.acceptance.shell.inputs import Inputs

_MAX_LINES = 50_000
_SEPARATOR = b"--"


@dataclass(frozen=True, slots=True)
class _Line:
    source: Hit
    printed: bytes


def output_of(greps: Sequence[Grep], inputs: Inputs, corpus: Corpus) -> Iterator[Hit]:
    """Where each line comes from."""
    first, *filters = greps
    lines = _searched(first, inputs, corpus)
    for grep in filters:
        lines = _filtered(lines, grep)
    return (line.source for line in lines)


def _searched(grep: Grep, inputs: Inputs, corpus: Corpus) -> Iterator[_Line]:
    needs_every_line = "v" in grep.flags or grep.context is not None
    hits = _limited(corpus.lines() if needs_every_line else corpus.matching_lines(grep.compiled()))
    pattern, inverted = grep.compiled(), "v" in grep.flags
    marked = ((_Line(hit, hit.text), (pattern.search(hit.text) is None) == inverted) for hit in hits)
    listed = None
    for line, is_selected in _with_context(marked, grep, by_file=True):
        hit = line.source
        if is_selected is None:
            yield line
        elif "l" not in grep.flags:
            fields = [inputs.label(hit.path)] * inputs.shows_names + [str(hit.line)] * ("n" in grep.flags)
            mark = ":" if is_selected else "-"
            yield _Line(hit, utf8("".join(f"{field}{mark}" for field in fields)) + hit.text)
        elif hit.path != listed:
            listed = hit.path
            yield _Line(hit, utf8(inputs.label(hit.path)))


def _filtered(lines: Iterable[_Line], grep: Grep) -> Iterator[_Line]:
    pattern, inverted = grep.compiled(), "v" in grep.flags
    marked = ((line, (pattern.search(line.printed) is None) == inverted) for line in lines)
    return (line for line, _ in _with_context(marked, grep, by_file=False))


def _with_context(
    marked: Iterable[tuple[_Line, bool]], grep: Grep, *, by_file: bool
) -> Iterator[tuple[_Line, bool | None]]:
    """The selected lines and those around them. None marks the separator between groups that do not touch."""
    before, after = grep.context or (0, 0)
    has_printed = False
    for _, lines in groupby(marked, key=lambda each: by_file and each[0].source.path):
        held: deque[_Line] = deque(maxlen=before)
        owed, has_gap = 0, True
        for line, is_selected in lines:
            if is_selected:
                if grep.context and has_printed and has_gap:
                    yield replace(line, printed=_SEPARATOR), None
                yield from ((earlier, False) for earlier in held)
                yield line, True
                held.clear()
                owed, has_gap, has_printed = after, False, True
            elif owed:
                owed -= 1
                yield line, False
            else:
                has_gap = has_gap or len(held) == before
                held.append(line)


def _limited(hits: Iterable[Hit]) -> Iterator[Hit]:
    for examined, hit in enumerate(hits):
        if examined == _MAX_LINES:
            raise Undecided(f"The command goes through more than {_MAX_LINES:,} lines.")
        yield hit
