"""`README.md` has a "Usage" section."""

import re
from itertools import pairwise

from bot.checks.acceptance.files import Text
from bot.checks.acceptance.outcome import Outcome, Undecided, code, verdict
from bot.checks.acceptance.rules.reading import in_each_file
from bot.checks.acceptance.scope import Scope
from bot.checks.acceptance.wording import LITERAL, MODAL, NOT, SUBJECT_OR_SAME, Clause, Rule

_SECTION = r"(?:section|heading)"
_HAS = rf"{SUBJECT_OR_SAME}{MODAL}{NOT}?(?:has|have|contains?|includes?) (?:(?:an?|the|(?P<none>no)) )?"
_MAX_BYTES = 1_000_000


async def _has_section(clause: Clause, scope: Scope) -> Outcome:
    written = clause.words("title")
    title = written.lstrip("#").strip().casefold()
    level = len(written) - len(written.lstrip("#"))

    def judge(path: str, text: Text) -> Outcome:
        if not (title and path.lower().endswith(".md") and text.is_utf8) or len(text.content) > _MAX_BYTES:
            raise Undecided(f"Headings are read from Markdown files in UTF-8 of up to {_MAX_BYTES:,} bytes.")
        source = text.content.decode()
        for line, found_level, found in _headings(source):
            if found.casefold() == title and level in (0, found_level):
                return verdict(clause.wanted, f"{code(path)} has the heading {code(found)}.", path, line)
        if all(word in source.casefold() for word in re.findall(r"\w+", title)):
            return Outcome("needs_person", f"{code(path)} has the words of {code(written)}, but no such heading.", path)
        return verdict(not clause.wanted, f"{code(path)} has no heading {code(written)}.", path)

    return await in_each_file(clause, scope, judge, clause.wanted)


def _headings(markdown: str) -> list[tuple[int, int, str]]:
    """The line, level and text of each."""
    from markdown_it import MarkdownIt

    return [
        (opening.map[0] + 1, int(opening.tag[1]), inline.content)
        for opening, inline in pairwise(MarkdownIt().disable("inline").parse(markdown))
        if opening.type == "heading_open" and opening.map
    ]


RULES = (
    Rule("section", rf"{_HAS}(?P<title>{LITERAL}) {_SECTION}", _has_section),
    Rule("section", rf"{_HAS}{_SECTION} (?:(?:titled|named|called) )?(?P<title>{LITERAL})", _has_section),
)
