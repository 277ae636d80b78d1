"""Finds every problem in a snippet: first in each line, then across the lines."""

from collections.abc import Iterator, Sequence

from bot.bbj.compiler import Kind, Snippet
from bot.bbj.excuses import excused
from bot.bbj.mistakes.recovery import recover
from bot.bbj.problems import Problem
from bot.bbj.program.classes import Layout
from bot.bbj.program.conditionals import conditional_problems
from bot.bbj.program.imports import java_imports
from bot.bbj.program.labels import default_labels, undefined_functions, undefined_labels
from bot.bbj.program.members import layout_problems, member_problems
from bot.bbj.program.numbering import numbering_problems
from bot.bbj.program.pairing import pairing_problems
from bot.bbj.reading import Parsed, read


def analyse(snippet: Snippet) -> list[Problem]:
    """At most one problem per logical line, in order. Raises `PastLimit`."""
    lines = read(snippet.text)
    lines, problems = recover(lines, excused(lines, snippet.kind))
    found = {problem.first: problem for problem in problems}
    # A line that could not be mended may have been meant to open or close anything.
    is_understood = all(problem.cure for problem in problems)
    for problem in _across_lines(lines, snippet.kind, is_understood=is_understood):
        earlier = found.setdefault(problem.first, problem)
        if earlier.diagnostic.rule == "else-if" and problem.diagnostic.rule in ("else-if", "else-if-chain"):
            # `ELSEIF` is misspelt in its line, but what mends it depends on the lines round it.
            found[problem.first] = earlier._replace(cure=problem.cure if earlier.cure else ())
        elif problem.is_error and not earlier.is_error:
            found[problem.first] = problem
    return [found[number] for number in sorted(found)]


def _across_lines(lines: Sequence[Parsed], kind: Kind, *, is_understood: bool) -> Iterator[Problem]:
    layout, whole = Layout(lines), kind is not Kind.FRAGMENT
    yield from member_problems(lines, layout)
    if whole:
        yield from layout_problems(lines, layout)
        yield from numbering_problems(lines)
    if kind is Kind.PROGRAM:
        yield from undefined_labels(lines)
        yield from undefined_functions(lines)
    yield from java_imports(lines)
    yield from default_labels(lines)
    for scope in layout.scopes(lines):
        chains = list(conditional_problems(scope, whole=whole))
        yield from chains
        if whole and is_understood and not chains:
            yield from pairing_problems(scope)
