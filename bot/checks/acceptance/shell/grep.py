"""A `grep` command line, and its pattern in re2's syntax."""

import getopt
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.checks.acceptance.outcome import Undecided, code
from bot.checks.acceptance.patterns import Pattern, compile_pattern, literal_pattern
from bot.checks.acceptance.shell.words import Stage

_SYNTAXES = {"grep": "G", "egrep": "E", "fgrep": "F"}
_LONG_FLAGS = {
    "count": "c",
    "extended-regexp": "E",
    "files-with-matches": "l",
    "fixed-strings": "F",
    "ignore-case": "i",
    "invert-match": "v",
    "line-number": "n",
    "line-regexp": "x",
    "quiet": "q",
    "recursive": "r",
    "word-regexp": "w",
}
_FILTER_FLAGS = frozenset("ivwxcqs")

_PIECE = re.compile(r"\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\]|.", re.DOTALL)
_OPERATORS = "(){}|+?"
_LETTERS = r"0-9A-Za-z_\x{c0}-\x{d6}\x{d8}-\x{f6}\x{f8}-\x{24f}"
_ESCAPES = {"w": f"[{_LETTERS}]", "W": f"[^{_LETTERS}]", "s": "[[:space:]]", "S": "[^[:space:]]", "b": r"\b"}
_INTERVAL = re.compile(r"\{\d+(?:,\d*)?\}")
_BRANCH_STARTS = ("", "(", "|")


@dataclass(frozen=True, slots=True)
class Grep:
    patterns: tuple[str, ...]
    syntax: str  # G, E or F, as grep's flags have it
    operands: tuple[str, ...] = ()
    flags: frozenset[str] = frozenset()
    includes: tuple[str, ...] = ()

    def as_perhaps_meant(self, *, finds_none: bool) -> "Grep":
        """Plain grep takes `a|b` literally, and so finds nothing, though its author hardly meant that."""
        if self.syntax == "G":
            return replace(self, patterns=tuple(_with_operators(each, finds_none) for each in self.patterns))
        bar = r"(?<=\w)\\\|(?=\w)" if self.syntax == "E" else r"(?<=\w)\\?\|(?=\w)"
        choices = (choice for each in self.patterns for choice in re.split(bar, each))
        return replace(self, patterns=tuple(choices)) if finds_none else self

    def compiled(self) -> Pattern:
        sources = [
            literal_pattern(each) if self.syntax == "F" else _translated(each, self.syntax) for each in self.patterns
        ]
        source = f"(?:{'|'.join(sources)})" if len(sources) > 1 or self.flags & {"w", "x"} else sources[0]
        if "x" in self.flags:
            source = f"^{source}$"
        elif "w" in self.flags:
            source = f"(?:^|[^{_LETTERS}]){source}(?:[^{_LETTERS}]|$)"
        return compile_pattern(source, ignore_case="i" in self.flags, within_lines=True)


def read_greps(stages: Sequence[Stage], *, is_piped_on: bool) -> list[Grep]:
    """A search of files, and the filters after it."""
    first, *filters = greps = [_read_grep(stage) for stage in stages]
    if not first.operands and "r" not in first.flags:
        raise Undecided("The command names no file.")
    if any(grep.operands or grep.includes or not grep.flags <= _FILTER_FLAGS for grep in filters):
        raise Undecided("A `grep` after a pipe is understood only as a plain filter.")
    if any(grep.flags & {"c", "q"} for grep in (greps if is_piped_on else greps[:-1])) or {"c", "l"} <= first.flags:
        raise Undecided("The output of `grep -c` or `grep -q` is not followed any further.")
    return greps


def _read_grep(words: Stage) -> Grep:
    program, *arguments = words
    if program not in _SYNTAXES:
        raise Undecided(f"Commands are never run, and {code(program)} is not understood here.")
    try:
        options, operands = getopt.gnu_getopt(arguments, "e:EFGHRchilnqrsvwx", [*_LONG_FLAGS, "include="])
    except getopt.GetoptError as error:
        raise Undecided(f"The option {code(error.opt)} of `grep` is not understood.") from error
    flags = {_LONG_FLAGS.get(name[2:], name[1:].replace("R", "r")) for name, _ in options} - {"e", "-include"}
    patterns = [value for name, value in options if name == "-e"]
    if not patterns:
        patterns, operands = operands[:1], operands[1:]
    syntaxes = flags & set("EFG") or {_SYNTAXES[program]}
    if not patterns or not all(patterns) or not all(operands) or len(syntaxes) > 1:
        raise Undecided("The `grep` has no pattern, an empty word, or flags that conflict.")
    includes = tuple(value for name, value in options if name == "--include")
    return Grep(tuple(patterns), min(syntaxes), tuple(operands), frozenset(flags - syntaxes), includes)


def _with_operators(pattern: str, repeats_too: bool) -> str:
    """Turn what a basic pattern takes literally into the operator that it looks like."""
    if repeats_too:
        pattern = re.sub(r"(?<=[\w\].])\{(\d+,?\d*)\}", r"\\{\1\\}", pattern.replace(".*?", ".*"))
    pieces = _PIECE.findall(pattern)
    has_choice = "|" in pieces and "||" not in pattern and "|" not in (pieces[0], pieces[-1])
    # `(a|b)` is a group, but `f(|g(` is two calls.
    operators = ["|", *("()" if re.search(r"\([^()]*\|[^()]*\)", pattern) else "")] if has_choice else []
    repeats = ("+", "?") if repeats_too else ()
    return "".join(
        f"\\{piece}" if piece in operators or (piece in repeats and re.search(r"[\w\].]$", before)) else piece
        for before, piece in zip(["", *pieces], pieces, strict=False)
    )


def _translated(pattern: str, syntax: str) -> str:
    pieces = _PIECE.findall(pattern)
    if syntax == "G":
        pieces = _as_extended(pieces)
    source = "".join(map(_translated_piece, pieces))
    bare = "".join(piece if len(piece) == 1 else "x" for piece in pieces)
    # These are errors or literals to grep, and something else to re2.
    if (
        re.search(r"(?:^|[(|^$])[*+?{]|[*+?}]\?", bare)
        or "{" in _INTERVAL.sub("", bare)
        or bare.count("(") != bare.count(")")
    ):
        raise Undecided(f"The pattern {code(pattern)} has a repetition or bracket that is not understood.")
    return source


def _as_extended(pieces: list[str]) -> list[str]:
    """A basic pattern has its operators escaped, and `^`, `$` and `*` are special only in their places."""
    swapped = [
        f"\\{piece}" if piece in _OPERATORS else piece[1] if piece[0] == "\\" and piece[-1] in _OPERATORS else piece
        for piece in pieces
    ]
    extended: list[str] = []
    for piece, following in zip(swapped, [*swapped[1:], ""], strict=True):
        previous = extended[-1] if extended else ""
        is_literal = (
            (piece == "^" and previous not in _BRANCH_STARTS)
            or (piece == "$" and following not in ("", ")", "|"))
            or (piece == "*" and previous in (*_BRANCH_STARTS, "^"))
        )
        extended.append(f"\\{piece}" if is_literal else piece)
    return extended


def _translated_piece(piece: str) -> str:
    if piece in ("[", "\\") or re.match(r"\[:\w+:\]$|\[.*\[[.=]", piece):
        raise Undecided(f"{code(piece)} in the pattern is malformed or not understood.")
    if piece[0] == "[":
        if re.search(r"\\[dDsSwWtn]", piece):
            raise Undecided(f"To `grep`, the backslash in {code(piece)} is a plain character.")
        return piece.replace("\\", "\\\\")
    if piece[0] != "\\":
        return piece
    if piece[1] in _ESCAPES:
        return _ESCAPES[piece[1]]
    if piece[1].isalnum() or piece[1] in "<>`'":
        raise Undecided(f"{code(piece)} in the pattern is not understood. `grep` has no `\\d`, `\\t` or `\\n`.")
    return literal_pattern(piece[1])
