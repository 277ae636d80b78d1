"""Separators that are missing, or belong to another dialect of BASIC."""

from bot.bbj.lexer import is_name, is_plain_name
from bot.bbj.mistakes.scene import Mistake, Reading, Scene
from bot.bbj.parser.cursor import STATEMENT_ENDS
from bot.bbj.parser.expressions import COMPARISON
from bot.bbj.parser.verbs import VERBS
from bot.bbj.parser.vocabulary import FUNCTIONS, SYMBOLIC_LABELS
from bot.bbj.spelling import nearest

_RULE = "statement-separator"
_PRINTING = ("print", "?", "input")
_JUMPS = ("goto", "gosub", "exitto", "seterr", "setesc")


def label_punctuation(scene: Scene) -> Mistake | None:
    at, first = scene.fault.reached, scene.first
    word = scene.word(at)
    if scene.fault.rule == _RULE and word == ";":
        return scene.mistake(at, _RULE, scene.fault.message, scene.remove(at))
    if scene.word(at - 1) == "*" and word in scene.survey.marked("label") and word not in SYMBOLIC_LABELS:
        message = "A `*` marks the symbolic labels, such as `*NEXT`; the program's own have none."
        return scene.mistake(at - 1, "syntax", message, scene.replace(at - 1, ""))
    if scene.word(first) in _JUMPS and at == first + 2:
        length = 2 if scene.says(at, "(", ")") else int(word == ":")
        if length and scene.word(at + length) in STATEMENT_ENDS:
            message = f"`{scene.word(first).upper()}` takes the bare name of a label."
            return scene.mistake(at, "syntax", message, scene.remove(at, at + length))
    return None


def label_without_colon(scene: Scene) -> Mistake | None:
    at = scene.first
    word = scene.word(at)
    opens_line = at == scene.word(0).isdecimal()
    if scene.fault.rule != "unknown-statement" or not is_plain_name(word):
        return None
    if word in scene.survey.marked("label") and scene.word(at + 1) in STATEMENT_ENDS:
        return scene.mistake(at, "unknown-statement", "{found} is a label; reach it with `GOSUB` or `GOTO`.")
    if opens_line and word not in scene.survey.marked("label") and _is_jumped_to(scene, word):
        cure = scene.replace(at + 1, ":") if scene.word(at + 1) == ";" else scene.after(at, ":")
        return scene.mistake(at, _RULE, "The label {found} needs a colon after it.", cure)
    return None


def _is_jumped_to(scene: Scene, word: str) -> bool:
    """By a branch, or by name as a callback is."""
    is_callback = any("setcallback" in parsed.words for parsed in scene.survey.places.get(f'"{word}"', [])[:20])
    return word in scene.survey.marked("jump") or is_callback


def colon_between_statements(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    # In a PRINT list the colon has been taken for the start of a mask.
    colons = (own for own in range(min(at, len(scene.spans)), scene.first, -1) if scene.word(own) == ":")
    colon = next((own for own in colons if own in scene.outermost(scene.first, own + 1)), None)
    if colon is None or not _opens_statement(scene, colon + 1) or not scene.parses(scene.replace(colon, ";")):
        return None
    message = "Statements are separated by `;` in BBj, not by `:`."
    return scene.mistake(colon, _RULE, message, scene.replace(colon, ";"))


def print_list(scene: Scene) -> Mistake | None:
    """`print a$; b$`, `print("a", b)` and `print #1, a$`"""
    first = scene.first
    if scene.word(first - 1) == ";" and _follows_printing(scene) and _lists_values(scene):
        message = "The items of a list are separated by `,`; a `;` starts a new statement."
        return scene.mistake(first - 1, _RULE, message, scene.replace(first - 1, ","))
    if scene.word(first) in VERBS and scene.word(first + 1) == "#" and scene.word(first + 2).isdecimal():
        message = f"A channel goes in parentheses, as in `{scene.word(first).upper()} ({scene.word(first + 2)[:9]})`."
        return scene.mistake(first + 1, "foreign-statement", message)
    is_call = scene.word(first) == "print" and scene.word(first + 1) == "(" and scene.word(first + 2)[:1] == '"'
    if is_call and scene.partner(first + 1) == scene.last - 1:
        message = "`PRINT` is a verb, not a function: parentheses after it hold a channel."
        opening = scene.replace(first + 1, " " * scene.touches(first + 1))
        return scene.mistake(first + 1, "foreign-statement", message, opening, scene.replace(scene.last - 1, ""))
    return None


def _follows_printing(scene: Scene) -> bool:
    for at in range(scene.first - 2, -1, -1):
        if scene.word(at) in _PRINTING and scene.word(at - 1) != ".":
            return scene.ends_value(scene.first - 2) and at < scene.first - 2
        if scene.word(at) in STATEMENT_ENDS:
            break
    return False


def _lists_values(scene: Scene) -> bool:
    """Whether the statement is a value: no faulty assignment, misspelt verb or call of something unknown."""
    word = scene.word(scene.first)
    if word in VERBS or (len(word) > 2 and not scene.is_known(word) and nearest(word, VERBS)):
        return False
    end = scene.value_end(scene.first, COMPARISON)
    return end is not None and (scene.word(end) in STATEMENT_ENDS or scene.word(end) in (",", ":", "/"))


def missing_separator(scene: Scene) -> Mistake | None:
    """Two values or statements side by side."""
    at = scene.fault.reached
    word = scene.word(at)
    if scene.fault.rule != "syntax" or at == scene.first or not scene.ends_value(at - 1) or word in STATEMENT_ENDS:
        return None
    if _opens_statement(scene, at) and not scene.touches(at) and scene.parses(scene.after(at - 1, ";")):
        return scene.mistake(at, _RULE, "Two statements on one line need a `;` between them.", scene.after(at - 1, ";"))
    if not (scene.ends_value(at) or word == "#") or word in (")", "]"):
        return None
    if scene.word(at - 1)[-1] in "!)" and scene.touches(at) and scene.word(at + 1) == "(" and _may_be_method(word):
        return scene.mistake(at, _RULE, "A `.` is missing before the method {found}.", scene.before(at, "."))
    plus = scene.before(at, "+" if scene.touches(at) else "+ ")
    readings: list[Reading] = [(scene.after(at - 1, ","),), (plus,), (scene.before(at, "*"),)]
    readings += [(scene.after(at - 1, ":"),)] if scene.word(scene.first) not in _PRINTING else []
    viable = list(scene.viable(readings))
    if not viable:
        return None
    are_values = not any(is_name(own) and not scene.is_known(own) for own in (scene.word(at - 1), word))
    is_sure = len(viable) == 1 and viable[0] in readings[:2] and are_values
    return scene.mistake(at, _RULE, "A `,` or an operator is missing before {found}.", *(viable[0] if is_sure else ()))


def _may_be_method(word: str) -> bool:
    return is_plain_name(word) and word not in FUNCTIONS and not word.startswith("fn")


def _opens_statement(scene: Scene, at: int) -> bool:
    word = scene.word(at)
    if word in VERBS or word == "if":
        return True
    end = scene.value_end(at, COMPARISON)
    return end is not None and (scene.word(end) == "=" or (scene.word(end - 1) == ")" and word[-1] in "!#"))
