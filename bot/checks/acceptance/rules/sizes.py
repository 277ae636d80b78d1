"""`README.md` is not empty, and has at most 300 lines."""

from bot.checks.acceptance.amounts import AMOUNT
from bot.checks.acceptance.files import Text
from bot.checks.acceptance.outcome import Outcome, code, verdict
from bot.checks.acceptance.rules.reading import in_each_file
from bot.checks.acceptance.scope import Scope
from bot.checks.acceptance.wording import IS, IS_NOT, MODAL, SUBJECT_OR_SAME, Clause, Rule
from bot.render.counting import counted

_HAS = rf"(?:{MODAL}(?:has|have|contains?|stays?)|{IS})"


async def _is_empty(clause: Clause, scope: Scope) -> Outcome:
    def judge(path: str, text: Text) -> Outcome:
        if text.content and not text.content.strip():
            return Outcome("needs_person", f"{code(path)} holds only white space.", path)
        state = "not empty" if text.content else "empty"
        return verdict(bool(text.content) != clause.wanted, f"{code(path)} is {state}.", path)

    return await in_each_file(clause, scope, judge, True)


async def _has_lines(clause: Clause, scope: Scope) -> Outcome:
    def judge(path: str, text: Text) -> Outcome:
        evidence = f"{code(path)} has {counted(len(text.lines), 'line')}; wanted {clause.amount}."
        return verdict(bool(clause.amount.admits(len(text.lines))), evidence, path)

    return await in_each_file(clause, scope, judge, True)


RULES = (
    Rule("empty", rf"{SUBJECT_OR_SAME}(?:{IS} |(?P<negated>{IS_NOT} |{IS} non-?))empty", _is_empty),
    Rule(
        "line-count",
        rf"{SUBJECT_OR_SAME}(?P<verb>{_HAS} )?(?P<amount>{AMOUNT}) lines?(?: long)?",
        _has_lines,
        applies=lambda clause: clause.says("paths") or clause.says("verb"),
    ),
)
