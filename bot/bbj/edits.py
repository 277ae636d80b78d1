"""Applies edits to a text."""

from collections.abc import Iterable

from bot.bbj.compiler import Edit


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Make all edits at once, each by the line numbers of `text`. An edit given twice counts once."""
    lines = text.split("\n")
    edited: list[str] = []
    done = 0
    for edit in sorted(set(edits), key=lambda edit: edit.start_line):
        if not done < edit.start_line <= edit.end_line <= len(lines):
            raise ValueError(f"lines {edit.start_line} to {edit.end_line} overlap another edit or are not in the text")
        edited += lines[done : edit.start_line - 1]
        edited += edit.lines
        done = edit.end_line
    return "\n".join(edited + lines[done:])
