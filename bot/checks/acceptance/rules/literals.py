"""Looking for a quoted text in a file, and the reasons to distrust not finding it."""

import re

from bot.checks.acceptance.files import Text
from bot.checks.acceptance.outcome import Outcome, Undecided, code, verdict
from bot.checks.acceptance.patterns import compile_pattern, require_affordable, utf8
from bot.checks.acceptance.scope import Scope
from bot.checks.acceptance.wording import Clause

_STAND_IN = re.compile(r"\.\.\.|…|\.\*|\\[nrt]\b|\w\*$")
_PATTERN_SIGN = re.compile(r"^/.+/i?$|\[\w-\w|\w\|\w|\\[bdsw.]|^\^")


def judge_literal(literal: str, path: str, text: Text, clause: Clause, scope: Scope) -> Outcome:
    wanted, shown = clause.wanted, code(literal)
    if not literal.strip():
        return Outcome("needs_person", "Blank text is no evidence.")
    if (offset := _find(literal, without_echoes(text, scope) if wanted else text.content, clause)) >= 0:
        return verdict(wanted, f"{code(path)} contains {shown}.", path, text.line_at(offset))
    if _find(literal, text.content, clause) >= 0:
        return Outcome("needs_person", f"{code(path)} has {shown} only where it quotes the criterion.", path)
    if clause.says("speaks") and utf8(literal).lower() in text.content.lower():
        return Outcome("needs_person", f"{code(path)} has {shown} only in another case or within a word.", path)
    if doubt := _near_miss(literal, text, ignores_case=scope.run.programs.is_bbj(path)):
        return Outcome("needs_person", f"{code(path)} lacks {shown} as written, but {doubt}.", path)
    return verdict(not wanted, f"{code(path)} does not contain {shown}.", path)


def asks_for_words(clause: Clause) -> bool:
    """A file that says "threshold" contains `hold`, but does not mention it."""
    return clause.says("whole_word") or (clause.wanted and clause.says("speaks"))


def bounded(literal: str, clause: Clause) -> str:
    """A pattern, in the syntax that `grep -E` and re2 share."""
    source = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", literal)
    if clause.says("whole_line"):
        return f"^[[:blank:]]*{source}[[:blank:]]*$"
    edges = [r"\b" * bool(asks_for_words(clause) and re.match(r"(?a)\w", end)) for end in (literal[0], literal[-1])]
    return source.join(edges)


def _find(literal: str, content: bytes, clause: Clause) -> int:
    if not (clause.says("whole_line") or asks_for_words(clause)):
        return content.find(utf8(literal))
    match = compile_pattern(bounded(literal, clause)).search(content)
    return match.start() if match else -1


def without_echoes(text: Text, scope: Scope) -> bytes:
    """Blank out copies of the criterion, keeping the offsets: pasting it into a file proves nothing."""
    echo = utf8(scope.echo)
    return text.content.replace(echo, b"\xff" * len(echo))


def _near_miss(literal: str, text: Text, *, ignores_case: bool) -> str | None:
    """Why text that was not found may be there after all."""
    if not (literal.isascii() or text.is_utf8):
        return "it is not UTF-8, so its other letters are unknown"
    if _STAND_IN.search(literal) or _matches_as_pattern(literal, text):
        return "a part of that may stand for other text"
    needle = utf8(literal)
    if needle in text.content:
        return None
    if ignores_case and needle.lower() in text.content.lower():
        return "has it in another case, which BBj often ignores"
    words, content = _plain_quotes(needle.strip(b"` ")).split(), _plain_quotes(text.content)
    if words and all(word in content for word in words) and b" ".join(words) in b" ".join(content.split()):
        return "has it with other spacing or quotes"
    return None


def _matches_as_pattern(literal: str, text: Text) -> bool:
    if not _PATTERN_SIGN.search(literal):
        return False
    try:
        pattern = compile_pattern(re.sub(r"^/(.+)/i?$", r"\1", literal))
        require_affordable(pattern, len(text.content))
    except Undecided:
        return False  # it is no pattern that a rule could have been given
    return not pattern.search(b"") and pattern.search(text.content) is not None


def _plain_quotes(content: bytes) -> bytes:
    for curly, straight in ("’'", "‘'", '“"', '”"', "\u00a0 "):
        content = content.replace(utf8(curly), utf8(straight))
    return content
