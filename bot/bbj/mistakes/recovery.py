"""Goes through a text's faulty lines, and carries on from what each was meant to be, so that no error cascades."""

from collections.abc import Collection, Sequence

from bot.bbj.mistakes.continuations import block_comment, broken_statement
from bot.bbj.mistakes.diagnosis import Doctor
from bot.bbj.mistakes.survey import Survey
from bot.bbj.parser.cursor import Mark
from bot.bbj.problems import Problem
from bot.bbj.program.blocks import Nesting
from bot.bbj.reading import Parsed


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
                problem, parsed = Doctor(survey, nesting.innermost, in_class=nesting.in_class).diagnose(parsed)
                parsed = _with_guessed_marks(parsed) if parsed.fault else parsed
            problems.append(problem)
        nesting.take(parsed)
        meant.append(parsed)
        index += 1
    return meant, problems


def _with_guessed_marks(parsed: Parsed) -> Parsed:
    """A line that could not be mended still opens what its first word says."""
    at = int(parsed.words[0].isdecimal())
    word = parsed.words[at]
    roles = {mark.role for mark in parsed.marks}
    if word in ("class", "interface", "method") and roles.isdisjoint({word, "constructor"}):
        return parsed._replace(marks=[*parsed.marks, Mark(word, "", at)])  # type: ignore[arg-type]
    return parsed
