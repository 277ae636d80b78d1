"""Lines that are not BBj and still belong where they are: Barista's headers, and the conventions of documentation."""

import re

from bot.bbj.compiler import Kind
from bot.bbj.reading import Parsed

_BARISTA = re.compile(r"\s*(?:\[\[.*\]\]\s*$|#include\s)", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"\s*(?://|#|/\*|\{/\*|<!--)\s*highlight-(?:next-line|start|end)\b")
_ELISIONS = frozenset({"...", "…", "⋮"})


def is_excused(parsed: Parsed, kind: Kind) -> bool:
    """Whether a line that does not parse is no mistake in this kind of text."""
    text = parsed.line.text
    if kind is Kind.CALLPOINT:
        return bool(_BARISTA.match(text))
    if kind is Kind.FRAGMENT:
        return bool(_BARISTA.match(text) or _HIGHLIGHT.match(text)) or not _ELISIONS.isdisjoint(parsed.words)
    return False
