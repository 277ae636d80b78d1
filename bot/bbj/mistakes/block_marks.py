"""Blocks that are marked as in another language: with braces, a colon and indentation, or a foreign closing word."""

from bot.bbj.lexer import COMMENT, END
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.cursor import STATEMENT_ENDS
from bot.bbj.parser.vocabulary import ACCESS_LEVELS
from bot.bbj.reading import Parsed

_RULE = "foreign-statement"

CLOSERS = {
    "if": "endif",
    "while": "wend",
    "for": "next",
    "switch": "swend",
    "def": "fnend",
    "method": "methodend",
    "class": "classend",
    "interface": "interfaceend",
}
_OPENERS = ("if", "else", "while", "for", "switch", "case", "def", "method", "class", "interface")
_BRANCHES = ("else", "elseif", "elif", "elsif")
_LINE_ENDS = (END, COMMENT, "/")
_CLOSED_BY = {"loop": ("while",), "done": ("while", "for"), "function": ("def", "method"), "sub": ("method",)}


def closing_word(scene: Scene) -> Mistake | None:
    """`}`, `loop` and `end function`, which mean whatever closes the open block."""
    at = scene.first
    if scene.word(at) == "}":
        message = "BBj has no braces; a block ends with a word such as `ENDIF`, `WEND` or `METHODEND`."
        return scene.mistake(at, _RULE, message, *_closed_brace(scene, at))
    end = at + (2 if scene.word(at) == "end" else 1)
    name = scene.word(end - 1)
    is_closing = end == at + 2 or name in ("loop", "done")
    if is_closing and scene.block in _CLOSED_BY.get(name, ()) and scene.word(end) in STATEMENT_ENDS:
        closer, phrase = CLOSERS[scene.block], " ".join(scene.parsed.words[at:end])
        message = f"BBj has no `{phrase.upper()}`; this block ends with `{closer.upper()}`."
        return scene.mistake(at, _RULE, message, scene.respell(at, closer, end))
    return None


def _closed_brace(scene: Scene, at: int) -> tuple[Splice, ...]:
    heading = scene.survey.braced.get(scene.parsed.line.number)
    block = _block_of(heading) if heading else scene.block
    if block == "if" and scene.word(at + 1) in _BRANCHES:
        return (scene.remove(at),)
    if block not in CLOSERS or scene.word(at + 1) not in (*STATEMENT_ENDS, "/"):
        return ()
    below = next(scene.survey.below(scene.parsed), None)
    if block == "if" and below and below.words[0] in _BRANCHES and "{" in scene.survey.places:
        return _emptied(scene) if at == 0 and scene.word(1) == END else ()
    return (scene.replace(at, scene.keyword(CLOSERS[block])),)


def _block_of(heading: Parsed) -> str:
    """The role of the block that a line heads, in BBj's words or in Java's."""
    words = heading.words[heading.words[0] == "}" or heading.words[0].isdecimal() :]
    if words[0] in (*ACCESS_LEVELS, "static", "void"):
        return next((word for word in words if word in ("class", "interface")), "method" if "(" in words else "")
    return "if" if words[0] in _BRANCHES else words[0]


def _emptied(scene: Scene) -> tuple[Splice, ...]:
    return (Splice(0, len(scene.text), ""),)


def block_opener(scene: Scene) -> Mistake | None:
    """A `{`, `:`, `do` or `then` at the end of a block's first line."""
    at = scene.fault.reached
    word = scene.word(at)
    opener = scene.word(scene.first) if at > scene.first else scene.word(_line_opener(scene))
    if word == "{" and scene.word(at + 1) in _LINE_ENDS:
        message = (
            "BBj has no braces; a block runs from its first line to a word such as `ENDIF`, `WEND` or `METHODEND`."
        )
        heading = scene.survey.braced.get(scene.parsed.line.number)
        if at == 0 and scene.word(1) == END and heading and _block_of(heading) in CLOSERS:
            return scene.mistake(at, _RULE, message, *_emptied(scene))
        return scene.mistake(at, _RULE, message, *([scene.remove(at)] if opener in _OPENERS and at else []))
    if word in ("do", "then") and opener in ("while", "for", "switch", "case") and scene.word(at + 1) in STATEMENT_ENDS:
        return scene.mistake(at, _RULE, f"`{opener.upper()}` takes no {{found}}.", scene.remove(at))
    if word == ":" and opener in _OPENERS and (scene.ends_value(at - 1) or scene.word(at - 1) in ("else", "then")):
        return _colon(scene, at, opener)
    return None


def _colon(scene: Scene, at: int, opener: str) -> Mistake | None:
    message = f"`{opener.upper()}` takes no colon."
    if scene.word(at + 1) != END:
        separator = {"case": ";", "if": " " + scene.keyword("then")}.get(opener)
        return scene.mistake(at, _RULE, message, scene.replace(at, separator)) if separator else None
    # Python's blocks end with their indentation, so dropping the colon alone would let them run on.
    closers = ("endif", "fi") if opener in ("if", "else") else (CLOSERS.get(opener, "case"),)
    if opener == "case" or _is_closed(scene, closers):
        return scene.mistake(at, _RULE, message, scene.remove(at))
    message += f" Its block ends with `{closers[0].upper()}`, not with the indentation."
    return scene.mistake(at, _RULE, message, scene.remove(at))._replace(tentative=True)


def _is_closed(scene: Scene, closers: tuple[str, ...]) -> bool:
    """Whether a closer stands where the indentation ends; or anywhere, if nothing is indented."""
    depth, is_indented = scene.parsed.depth, False
    for parsed in scene.survey.below(scene.parsed):
        if parsed.depth > depth:
            is_indented = True
        elif not is_indented:
            break
        elif parsed.depth < depth or parsed.words[0] not in (*_BRANCHES, "case"):
            return parsed.depth == depth and parsed.words[0] in closers
    return not is_indented and any(closer in scene.survey.places for closer in closers)


def _line_opener(scene: Scene) -> int:
    """The `IF` or `ELSE` that the faulty statement is a branch of."""
    return next((at for at in range(scene.first, -1, -1) if scene.word(at) in ("if", "else")), scene.first)
