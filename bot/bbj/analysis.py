"""Finds every problem in a snippet: first in each line, then across the lines."""

from collections.abc import Iterator, Sequence

from bot.bbj.compiler import Kind, Snippet
from bot.bbj.excuses import excused
from bot.bbj.mistakes.recovery import recover
from bot.bbj.problems import Problem
from bot.bbj.program.classes import Layout
from bot.bbj.program.labels import undefined_labels
from bot.bbj.program.members import member_problems
from bot.bbj.reading import Parsed, read


def analyse(snippet: Snippet) -> list[Problem]:
    """At most one problem per logical line, in order. Raises `PastLimit`."""
    lines = read(snippet.text)
    lines, problems = recover(lines, excused(lines, snippet.kind))
    found = {problem.first: problem for problem in problems}
    for problem in _across_lines(lines, snippet.kind):
        found.setdefault(problem.first, problem)
    return [found[number] for number in sorted(found)]


def _across_lines(lines: Sequence[Parsed], kind: Kind) -> Iterator[Problem]:
    yield from member_problems(lines, Layout(lines), whole=kind is not Kind.FRAGMENT)
    if kind is Kind.PROGRAM:
        yield from undefined_labels(lines)
