"""Strings where numbers belong and the reverse, and functions from other languages."""

from bot.bbj.lexer import is_name, is_number
from bot.bbj.mistakes.renaming import renamed
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.cursor import Operand
from bot.bbj.parser.expressions import POWER
from bot.bbj.parser.vocabulary import FUNCTIONS, SYSTEM_VARIABLES

_RULE = "type-mismatch"

# Functions that BBj has under another name, and what follows their argument there.
_EQUIVALENTS = {
    **dict.fromkeys(("val", "float", "cdbl"), ("num", "")),
    **dict.fromkeys(("length", "strlen"), ("len", "")),
    "ord": ("asc", ""),
    "sqrt": ("sqr", ""),
    "atan": ("atn", ""),
    "sign": ("sgn", ""),
    "iif": ("iff", ""),
    "cstr": ("str", ""),
    "ltrim": ("cvs", ",1"),
    "rtrim": ("cvs", ",2"),
    "trim": ("cvs", ",3"),
    **dict.fromkeys(("ucase", "upper"), ("cvs", ",4")),
    **dict.fromkeys(("lcase", "lower"), ("cvs", ",8")),
}
_METHODS = {"length": "length", "trim": "trim", "touppercase": "upper", "tolowercase": "lower"}
_ADVICE = {
    **dict.fromkeys(("mid", "left", "right", "substr", "substring"), "take a substring as `text$(from,length)`"),
    **dict.fromkeys(("instr", "indexof"), "search with `POS(part$=text$)`"),
    **dict.fromkeys(("space", "string", "repeat"), "repeat a character with `FILL()`"),
    **dict.fromkeys(("format", "sprintf"), 'format with a mask, as in `STR(n:"##0.00")`'),
    **dict.fromkeys(("now", "today"), "`DATE(0)` gives today's date, and `TIM` the time"),
    **dict.fromkeys(("floor", "ceil", "exp", "tan"), "use `INT()`, or `java.lang.Math`"),
    "pow": "raise to a power with `^`",
    "isnull": "compare with `null()`",
    "replace": "put the string in a `!` variable and call its `replace()`",
}


def foreign_function(scene: Scene) -> Mistake | None:
    # `mid$(a$,1,2)` reads as a substring of `mid$`, so its fault is further on.
    for at in (scene.fault.at, scene.fault.at - 2):
        word = scene.word(at)
        name = word.removesuffix("$")
        if scene.word(at + 1) != "(" or scene.word(at - 1) in (".", "#") or (word, "=") in scene.survey.pairs:
            continue
        if at != scene.fault.at and name == word:
            continue
        closing = scene.partner(at + 1)
        if name in _EQUIVALENTS and closing:
            own, extra = _EQUIVALENTS[name]
            message = f"BBj has no {{found}}; write `{own.upper()}(…{extra})`."
            if own == "len" and scene.word(closing - 1)[-1] == "!":
                return scene.mistake(at, "unknown-function", message + " A collection has a method `size()`.")
            return scene.mistake(at, "unknown-function", message, scene.respell(at, own), scene.before(closing, extra))
        if name in _ADVICE:
            return scene.mistake(at, "unknown-function", f"BBj has no {{found}}; {_ADVICE[name]}.")
        if name != word and name in FUNCTIONS:
            message = "The names of built-in functions have no `$`."
            return scene.mistake(at, "unknown-function", message, scene.replace(at, scene.written(at)[:-1]))
    return None


def wrong_type(scene: Scene) -> Mistake | None:
    operands = scene.fault.operands
    if not operands:
        return None
    mistake = scene.mistake(scene.fault.at, _RULE, scene.fault.message)
    slips = [slip for operand in operands if (slip := _wrong_suffix(scene, operand))]
    if slips:
        return slips[0] if len(slips) == 1 else mistake
    value = operands[0]
    if scene.says(value.start - 2, "int", "(") and scene.word(value.end) == ")":
        message = "`INT()` rounds a number down; turn a string into a number with `NUM()`."
        return scene.mistake(value.start - 2, _RULE, message, scene.respell(value.start - 2, "num"))
    if len(operands) == 1:
        return mistake
    if scene.word(value.start - 1) == "+":
        return _joined_number(scene, operands, mistake)
    return _assigned(scene, value, operands[1], mistake) if " go into " in scene.fault.message else mistake


def _variable(scene: Scene, operand: Operand) -> int | None:
    """Where the name is, if the operand is one variable, an element of one array or a call of one user function."""
    at = operand.start + (scene.word(operand.start) == "#")
    word = scene.word(at)
    has_brackets = scene.word(at + 1) == "[" or (scene.word(at + 1) == "(" and word.startswith("fn"))
    is_whole = operand.end == at + 1 or (has_brackets and scene.partner(at + 1) == operand.end - 1)
    return at if is_whole and is_name(word) and word not in SYSTEM_VARIABLES else None


def _wrong_suffix(scene: Scene, operand: Operand) -> Mistake | None:
    """A variable that the program knows only with another suffix."""
    at = _variable(scene, operand)
    if at is None or scene.is_known(scene.word(at)):
        return None
    stem = scene.written(at).rstrip("$%")
    suffixes = ("$", "!") if operand.type == "number" else ("", "%", "!")
    known = [stem + suffix for suffix in suffixes if _is_used(scene, (stem + suffix).lower())]
    if len(known) != 1:
        return None
    message = f"{{found}} is a {operand.type} and does not fit here. Did you mean `{known[0]}`?"
    return scene.mistake(at, _RULE, message, scene.replace(at, known[0]))


def _is_used(scene: Scene, word: str) -> bool:
    is_other = word in FUNCTIONS or word in scene.survey.marked("label")
    return word in scene.survey.places and not is_other


def _joined_number(scene: Scene, operands: tuple[Operand, ...], mistake: Mistake) -> Mistake:
    """`"Total: " + n`, where the text shows that the number is to be joined on."""
    number, text = sorted(operands, key=lambda operand: operand.type)
    words = [scene.word(at) for at in range(text.start, text.end)]
    has_prose = any(word[0] == '"' and not is_number(word[1:-1].strip()) for word in words)
    is_certain = not _is_doubtful(scene, number)
    # In `"n=" + a + b` the sum or both numbers may be meant.
    following = scene.word(number.end + 1) if scene.word(number.end) in ("+", "-") else '""'
    if not (has_prose and is_certain and (following[:1] == '"' or following.endswith("$"))):
        return mistake
    cure = (scene.before(number.start, scene.keyword("str") + "("), scene.after(number.end - 1, ")"))
    return mistake._replace(cure=cure)


def _assigned(scene: Scene, value: Operand, target: Operand, mistake: Mistake) -> Mistake:
    at = _variable(scene, target)
    if at is None:
        return mistake
    word, first = scene.word(at), scene.word(value.start)
    if value.type == "string":
        # `n = "5"` and `n = reply$` may want the number.
        may_be_numeral = is_number(first[1:-1].strip()) if first[0] == '"' else _variable(scene, value) is not None
        is_plain = at == target.start and word[-1] != "%"
        has_number = any(parsed.words[:2] == [word, "="] for parsed in scene.survey.sound_lines(word))
        return renamed(scene, at, "", "$", mistake) if is_plain and not may_be_numeral and not has_number else mistake
    if not scene.is_known(word) or word[:-1] in scene.survey.places or _is_doubtful(scene, value):
        return mistake
    return mistake._replace(
        cure=(scene.before(value.start, scene.keyword("str") + "("), scene.after(value.end - 1, ")"))
    )


def _is_doubtful(scene: Scene, number: Operand) -> bool:
    """Whether the number may be a string variable without its `$`, or text without its quotes."""
    at = _variable(scene, number)
    if at is None:
        return False
    word, survey = scene.word(at), scene.survey
    is_declared = not survey.pairs.isdisjoint({("string", word), ("bbjstring", word)})
    return is_declared or not scene.is_known(word) or word + "$" in survey.places


def unused_result(scene: Scene) -> Mistake | None:
    """`msgbox("Saved")` and `msgbox "Saved"`"""
    at = scene.first
    if scene.word(at) not in FUNCTIONS or scene.fault.rule not in ("bare-expression", "unknown-statement"):
        return None
    name = scene.word(at).upper()
    message = f"`{name}()` is a function, not a verb; its result must be used, as in `result = {name}(…)`."
    return scene.mistake(at, "bare-expression", message)


def foreign_literal(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    word = scene.word(at)
    if word in ("[", "{") and scene.word(at - 1) in ("=", "(", ",", "]"):
        message = "BBj has no list or map literals; fill a `DIM` array, a `BBjVector` or a `HashMap` item by item."
    elif word[:1] == "x" and scene.word(at - 1) == "0" and scene.touches(at):
        at, message = at - 1, "BBj has no `0x` numbers; write the hex string `$1F$`, or `DEC($001F$)` for its number."
    elif word[:1] == '"' and scene.word(at - 1) in ("f", "$") and scene.touches(at):
        at, message = at - 1, "BBj puts no values inside a string; join the parts with `+`, and numbers with `STR()`."
    else:
        return None
    return scene.mistake(at, "foreign-operator", message)


def string_method(scene: Scene) -> Mistake | None:
    """`str(n).trim()`, and the other methods of Java's strings that a function replaces"""
    at = scene.fault.at
    if scene.fault.rule != "string-method" or scene.word(at) not in _METHODS or not scene.says(at + 1, "(", ")"):
        return None
    own, extra = _EQUIVALENTS[_METHODS[scene.word(at)]]
    start = scene.value_start(at - 1, POWER)
    start += scene.word(start) in ("-", "!")
    message = f"A function's string has no methods; write `{own.upper()}(…{extra})`."
    cure = (scene.before(start, scene.keyword(own) + "("), scene.replace(at - 1, extra + ")", at + 3))
    return scene.mistake(at, "string-method", message, *cure)
