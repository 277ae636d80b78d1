"""Goes through a text's faulty lines, and carries on from what each was meant to be, so that no error cascades."""

from collections.abc import Collection, Iterator, Sequence

from bot.bbj.mistakes.continuations import block_comment, broken_statement
from bot.bbj.mistakes.diagnosis import Setting, diagnose
from bot.bbj.mistakes.survey import Survey
from bot.bbj.parser.cursor import Mark, Role
from bot.bbj.problems import Problem
from bot.bbj.program.blocks import Nesting
from bot.bbj.reading import Parsed

_ROLES: tuple[Role, ...] = ("if", "class", "classend", "interface", "interfaceend", "method", "methodend")
_STRUCTURE: dict[str, Role] = {role: role for role in _ROLES}


def recover(lines: Sequence[Parsed], excused: Collection[int]) -> tuple[list[Parsed], list[Problem]]:
    """The lines as they were meant, and their problems. `excused` holds the numbers of lines that may stay faulty."""
    if not any(parsed.fault and parsed.line.number not in excused for parsed in lines):
        return list(lines), []
    survey, nesting = Survey(lines), Nesting()
    meant: list[Parsed] = []
    problems: list[Problem] = []
    index = 0
    while index < len(lines):
        parsed = lines[index]
        if (fault := parsed.fault) and parsed.line.number not in excused:
            follows_sound_line = index > 0 and meant[-1] is lines[index - 1] and not meant[-1].fault
            spread = block_comment(lines, index, survey) or broken_statement(
                lines, index, survey, may_look_back=follows_sound_line
            )
            if spread:
                if spread.first < index:
                    nesting.forget(meant.pop())
                problem, parsed, index = spread.problem, spread.meant, spread.last
            else:
                problem, mended = diagnose(parsed, fault, Setting(survey, nesting.innermost, nesting.in_class))
                parsed = mended._replace(marks=[*mended.marks, *_lost_marks(parsed, mended, survey)])
            problems.append(problem)
        nesting.take(parsed)
        meant.append(parsed)
        index += 1
    return meant, problems


def _lost_marks(faulty: Parsed, mended: Parsed, survey: Survey) -> Iterator[Mark]:
    """What other lines still count on: a label by its old name, and what the first word of a hopeless line says."""
    yield from (mark for mark in faulty.marks if mark.role == "label" and mark not in mended.marks)
    if not mended.fault:
        return
    at = int(mended.words[0].isdecimal())
    word = mended.words[at].rstrip("$%!")
    if word in _STRUCTURE and not any(mark.role in (word, "constructor") for mark in mended.marks):
        yield Mark(_STRUCTURE[word], "", at)
    elif word in survey.marked("jump") and ":" in mended.words[at + 1 : at + 3]:
        yield Mark("label", word, at)
