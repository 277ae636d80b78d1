"""Finds quick actions as both older and current releases would: a line that either would run is run."""

import re

from markdown_it import MarkdownIt

_COMMAND = re.compile(
    r"/(approve|assign|close|draft|label|lock|merge|ready|rebase|reopen|title)(?: .*|\s*)", re.IGNORECASE
)


def extract(body):
    """The note that is left, and the names of the commands taken out of it."""
    lines = body.replace("\r", "").split("\n")
    exposed = _outside_plain_fences(lines) | _in_top_level_paragraphs(lines)
    commands = {number: match[1].lower() for number in sorted(exposed) if (match := _COMMAND.fullmatch(lines[number]))}
    kept = [line for number, line in enumerate(lines) if number not in commands]
    return "\n".join(kept).rstrip(), list(commands.values())


def _outside_plain_fences(lines):
    """To an older release a fence ends only at exactly three backticks, and an HTML comment hides nothing."""
    exposed, number = set(), 0
    while number < len(lines):
        if lines[number].startswith("```") and "```" in lines[number + 1 :]:
            number = lines.index("```", number + 1)
        else:
            exposed.add(number)
        number += 1
    return exposed


def _in_top_level_paragraphs(lines):
    if not any(line.startswith("/") for line in lines):
        return set()
    tokens = MarkdownIt("commonmark").parse("\n".join(lines))
    return {n for token in tokens if token.type == "paragraph_open" and token.level == 0 for n in range(*token.map)}
