"""What is wrong with the layout of a program's classes."""

from collections.abc import Iterator, Sequence

from bot.bbj.problems import Problem, problem_at
from bot.bbj.program.classes import Class, Layout
from bot.bbj.reading import Parsed


def member_problems(lines: Sequence[Parsed], layout: Layout, *, whole: bool) -> Iterator[Problem]:
    """`whole` is false for a fragment, which may begin and end anywhere."""
    for owner in layout.classes:
        yield from _duplicate_fields(lines, owner)
        for member in owner.members:
            parsed, at = lines[member.first], member.mark.at
            if whole and owner.mark is None and member is owner.members[0]:
                yield problem_at(parsed, at, "outside-class", "{found} is declared outside any class.")
            if whole and not member.closed:
                yield problem_at(parsed, at, "missing-methodend", "The method {found} has no `METHODEND`.")
            if owner.mark and member.mark.role == "constructor" and member.mark.word != owner.mark.word:
                yield problem_at(parsed, at, "return-type", "The method {found} needs a return type, or `void`.")


def _duplicate_fields(lines: Sequence[Parsed], owner: Class) -> Iterator[Problem]:
    seen = set()
    for member in owner.members:
        if member.mark.role == "field":
            name = lines[member.first].written(member.mark.at)
            if name in seen:
                message = "The class already has a field {found}."
                yield problem_at(lines[member.first], member.mark.at, "duplicate-field", message)
            seen.add(name)
