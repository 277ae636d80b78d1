"""Comments that lack their semicolon, or are marked as in another language, and other lines that are no code."""

import re

from bot.bbj.lexer import COMMENT
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Scene

_MARKER = re.compile(r"//+|/\*+|<!--|#+(?=[\s-]|!/|$)|'+|!+(?![=(])|--+(?=\s|$)|\*+(?=\s|$)")
_TAKE_VALUES = ("print", "?", "methodret", "return", ",")
_CONFLICT = re.compile(r"([<=>|])\1{6}(?: |$)")
_CLOSERS = {"/*": "*/", "<!": "-->"}


def foreign_comment(scene: Scene) -> Mistake | None:
    reached = scene.fault.reached
    for at in sorted({scene.first, reached - 2, reached - 1, reached}):
        marker = _MARKER.match(scene.text, scene.start(at)) if at >= scene.first else None
        if marker and _is_comment(scene, at, marker):
            message = (
                f"BBj has no `{marker[0][:4]}` comments; a comment starts with `REM`, after a `;` if code comes first."
            )
            cure = () if _may_be_code(scene, at, marker) else _as_rem(scene, at, marker)
            return scene.mistake(at, "foreign-comment", message, *cure)
    return None


def conflict_marker(scene: Scene) -> Mistake | None:
    if not _CONFLICT.match(scene.text):
        return None
    return scene.mistake(0, "syntax", "This is a merge conflict's marker; keep one side, and delete the markers.")


def missing_semicolon(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    message = "A comment after a statement needs a `;` before its `REM`."
    if scene.says(at, ":", COMMENT) or scene.says(at - 1, ":", COMMENT):
        colon = at if scene.word(at) == ":" else at - 1
        return scene.mistake(colon, "rem-separator", message, scene.replace(colon, ";"))
    if scene.word(at) == COMMENT and scene.parses(scene.after(at - 1, ";")):
        return scene.mistake(at, "rem-separator", message, scene.after(at - 1, ";"))
    return None


def _is_comment(scene: Scene, at: int, marker: re.Match[str]) -> bool:
    sign, rest = marker[0][0], scene.text[marker.end() :].rstrip()
    if sign in "/<":
        return at == scene.first or _ends_statement(scene, at)
    if (scene.touches(at) and scene.word(at - 1) != ";") or (sign in "#!" and rest.lstrip()[:1] in ("=", "(", ".")):
        return False
    if at == scene.first:
        # `'CS'` is a mnemonic that lacks its PRINT.
        return not (sign == "'" and re.match(r"\w+'(?!\w)", rest))
    is_quotation = sign == "'" and (rest.endswith("'") or (rest[:1] != " " and len(scene.word(at)) > 1))
    awaits_value = scene.word(at - 1) in _TAKE_VALUES and (rest[:1] != " " or sign == "#")
    return sign != "*" and bool(rest) and not is_quotation and not awaits_value and _ends_statement(scene, at)


def _ends_statement(scene: Scene, at: int) -> bool:
    """Whether the statement is whole without what stands from here on."""
    shortened = scene.attempt((Splice(scene.start(at), len(scene.text), ""),))
    return shortened is not None and shortened.fault is None


def _may_be_code(scene: Scene, at: int, marker: re.Match[str]) -> bool:
    """Whether a comment could swallow code: Python's `a // b`, a statement after `/* ... */`, or a `#!` line."""
    rest = scene.text[marker.end() :].rstrip()
    if closer := _CLOSERS.get(marker[0][:2]):
        return not rest.endswith(closer) or closer in rest[: -len(closer)]
    if at == scene.first:
        return rest.startswith("!/") or (marker[0][0] == "!" and rest[:1].isalpha() and "(" in rest)
    if marker[0] != "//":
        return False
    divisor = scene.word(at + 2)
    is_value = divisor[:1].isdigit() or divisor == "(" or scene.is_known(divisor)
    return is_value and scene.parses(scene.remove(at + 1))


def _as_rem(scene: Scene, at: int, marker: re.Match[str]) -> tuple[Splice, ...]:
    # What follows the marker proper is kept, so that a rule of dashes or stars stays one.
    end = marker.end() if len(marker[0]) <= 4 else marker.start()
    cure = [Splice(marker.start(), end, scene.keyword("rem") + (" " if scene.text[end : end + 1].strip() else ""))]
    if closer := _CLOSERS.get(marker[0][:2]):
        body = scene.text[: scene.text.rindex(closer)].rstrip()
        cure.append(Splice(max(len(body), end), len(scene.text), ""))
    if at != scene.first and scene.word(at - 1) != ";":
        cure.append(scene.after(at - 1, "; " if scene.touches(at) else ";"))
    elif scene.touches(at):
        cure.append(scene.after(at - 1, " "))
    return tuple(cure)
