"""`README.md` matches /a regex/."""

import re

from bot.checks.acceptance.files import Text
from bot.checks.acceptance.outcome import Outcome, Undecided, code, verdict
from bot.checks.acceptance.patterns import Pattern, compile_pattern, require_affordable
from bot.checks.acceptance.rules.reading import in_each_file, without_echoes
from bot.checks.acceptance.scope import Scope
from bot.checks.acceptance.wording import MODAL, NOT, REGEX, SUBJECT_OR_SAME, Clause, Rule

MATCHES = (
    rf"{MODAL}{NOT}?(?:match(?:es)?|(?:contains?|has|have) (?:a line|text) matching)"
    rf"(?P<called_regex> (?:the )?(?:regex|regexp|pattern|regular expression))? (?P<regex>{REGEX})"
)
_SLASHED = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)


def pattern_of(clause: Clause) -> Pattern:
    slashed = _SLASHED.fullmatch(clause.words("regex"))
    if not (slashed or clause.says("called_regex")):
        raise Undecided(f"{code(clause.words('regex'))} may not be a pattern. Write a pattern as `/regex/`.")
    source, flags = slashed.groups() if slashed else (clause.words("regex"), "")
    if not set(flags) <= set("gimsu"):
        raise Undecided(f"The pattern's flags {code(flags)} are not supported.")
    pattern = compile_pattern(f"(?s){source}" if "s" in flags else source, ignore_case="i" in flags)
    if pattern.search(b""):
        raise Undecided("The pattern matches even where there is no text, so it shows nothing.")
    return pattern


async def _matches(clause: Clause, scope: Scope) -> Outcome:
    pattern, shown = pattern_of(clause), code(clause.words("regex"))

    def judge(path: str, text: Text) -> Outcome:
        if not (text.is_utf8 or clause.words("regex").isascii()):
            return Outcome("needs_person", f"{code(path)} is not UTF-8, so its other letters are unknown.", path)
        require_affordable(pattern, len(text.content))
        if not (match := pattern.search(text.content)):
            return verdict(not clause.wanted, f"{code(path)} does not match {shown}.", path)
        if clause.wanted and not (match := pattern.search(without_echoes(text, scope))):
            return Outcome("needs_person", f"{code(path)} matches only where it quotes the criterion.", path)
        return verdict(clause.wanted, f"{code(path)} matches {shown}.", path, text.line_at(match.start()))

    return await in_each_file(clause, scope, judge, clause.wanted)


RULES = (Rule("matches", rf"{SUBJECT_OR_SAME}{MATCHES}", _matches),)
