"""Goes through a text's faulty lines, and carries on from what each was meant to be, so that no error cascades."""

from collections.abc import Collection, Iterator, Sequence

from bot.bbj.mistakes.continuations import block_comment, broken_statement
from bot.bbj.mistakes.diagnosis import Doctor
from bot.bbj.mistakes.survey import Survey
from bot.bbj.parser.cursor import Mark, Role
from bot.bbj.problems import Problem
from bot.bbj.program.blocks import Nesting
from bot.bbj.reading import Parsed

_HEADINGS: dict[str, Role] = {"class": "class", "interface": "interface", "method": "method"}


def recover(lines: Sequence[Parsed], excused: Collection[int]) -> tuple[list[Parsed], list[Problem]]:
    """The lines as they were meant, and their problems. `excused` holds the numbers of lines that may stay faulty."""
    survey, nesting = Survey(lines), Nesting()
    meant: list[Parsed] = []
    problems: list[Problem] = []
    index = 0
    while index < len(lines):
        parsed = lines[index]
        if parsed.fault and parsed.line.number not in excused:
            follows_sound_line = index > 0 and meant[-1] is lines[index - 1] and not meant[-1].fault
            spread = block_comment(lines, index, survey) or broken_statement(
                lines, index, survey, may_look_back=follows_sound_line
            )
            if spread:
                if spread.first < index:
                    nesting.forget(meant.pop())
                problem, parsed, index = spread.problem, spread.meant, spread.last
            else:
                problem, mended = Doctor(survey, nesting.innermost, in_class=nesting.in_class).diagnose(parsed)
                parsed = mended._replace(marks=[*mended.marks, *_lost_marks(parsed, mended)])
            problems.append(problem)
        nesting.take(parsed)
        meant.append(parsed)
        index += 1
    return meant, problems


def _lost_marks(faulty: Parsed, mended: Parsed) -> Iterator[Mark]:
    """What other lines still count on: a label by its old name, and the heading that could not be read."""
    yield from (mark for mark in faulty.marks if mark.role == "label" and mark not in mended.marks)
    at = int(mended.words[0].isdecimal())
    role = _HEADINGS.get(mended.words[at])
    if mended.fault and role and not any(mark.role in (role, "constructor") for mark in mended.marks):
        yield Mark(role, "", at)
