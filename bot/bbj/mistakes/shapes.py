"""Statements that use one of BBj's verbs, in the shape that another language gives it."""

from bot.bbj.lexer import is_name, is_plain_name
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.expressions import COMPARISON, POWER, PRECEDENCE
from bot.bbj.parser.vocabulary import FUNCTIONS, OPTIONS

_RULE = "foreign-statement"

# What is said when the fault lies in one of these verbs and nothing more particular is known.
_SHAPES = {
    "use": "`USE` names one class, as `USE java.util.HashMap` or `USE ::path/file.bbj::Name`",
    "open": '`OPEN` takes a channel and a file, as in `OPEN (1,ERR=failed) "name"`',
    "gosub": "`GOSUB` takes one label and no arguments; a subroutine shares the program's variables",
    "call": '`CALL` runs another program, as in `CALL "name.bbj", a$, b`; a label is reached with `GOSUB`',
    "for": "a loop is written `FOR i=first TO last`, with `STEP n` if it needs one",
    "dim": "`DIM` takes sizes and no values, as in `DIM a[9]`, `DIM s$(20)` or `DIM record$:template$`",
    "declare": "`DECLARE` takes one type and one variable, as in `DECLARE BBjVector items!`",
    "method": "a method is headed `METHOD PUBLIC Type name(Type first!, Type second$)`",
    "field": "a field is declared `FIELD PRIVATE Type name!`",
    "class": "a class is headed `CLASS PUBLIC Name EXTENDS Base IMPLEMENTS First, Second`",
}


def channel_shape(scene: Scene) -> Mistake | None:
    """`close 1` and `open(1)"name",err=failed`"""
    first, at = scene.first, scene.fault.reached
    if at == first + 1 and "channel" in scene.fault.message and scene.value_end(at) == scene.last:
        cure = (scene.before(at, "("), scene.after(scene.last - 1, ")"))
        return scene.mistake(at, _RULE, "A channel goes in parentheses.", *cure)
    closing = scene.partner(first + 1) if scene.word(first + 1) == "(" else None
    if (
        closing
        and closing < at
        and scene.word(at) == ","
        and scene.word(at + 1) in OPTIONS
        and scene.word(at + 2) == "="
    ):
        cure = (scene.before(closing, scene.written(at, scene.last)), scene.remove(at, scene.last))
        return scene.mistake(at + 1, "syntax", "Options go inside the parentheses, after the channel.", *cure)
    return None


def java_cast(scene: Scene) -> Mistake | None:
    """`(BBjButton) control!`"""
    at = scene.fault.reached
    opening = scene.partner(at - 1) if scene.word(at - 1) == ")" else None
    if opening is None or scene.ends_value(opening - 1) or not (is_name(scene.word(at)) or scene.word(at) == "#"):
        return None
    names = [scene.word(own) for own in range(opening + 1, at - 1)]
    end = scene.value_end(at, POWER)
    if not (end and names and all(map(is_plain_name, names[::2])) and set(names[1::2]) <= {"."}):
        return None
    message = "A cast is written `CAST(Type, value)` in BBj."
    if not scene.written(at - 2)[0].isupper():
        return scene.mistake(opening, "foreign-operator", message + " `INT()` drops a number's fraction.")
    comma = Splice(scene.start(at - 1), scene.start(at), ", ")
    cure = (scene.before(opening, scene.keyword("cast")), comma, scene.after(end - 1, ")"))
    return scene.mistake(opening, "foreign-operator", message, *cure)


def expression_shape(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    word, before = scene.word(at), scene.word(at - 1)
    if word == ":" and "`]`" in scene.fault.message:
        message = "BBj has no slices; a substring is `text$(from,length)`, counted from 1."
    elif any(scene.says(own, "-", ">") or scene.says(own, ")", "=", ">") for own in (at - 1, at, at + 1)):
        message = "BBj has no lambdas; a callback is a label's name, or an object and a method's name."
    elif word == "as":
        message = "BBj has no `AS`; convert an object with `CAST(Type, value)`."
    elif word == "throws":
        message = "A method does not declare what it throws; leave {found} and the rest out."
    elif before in FUNCTIONS and scene.ends_value(at) and not scene.is_known(before) and at - 1 > scene.first:
        return _bare_argument(scene, at)
    else:
        return None
    return scene.mistake(at, _RULE, message)


def _bare_argument(scene: Scene, at: int) -> Mistake:
    """`len a$`. With arithmetic or a comma after the value, the arguments may end in several places."""
    message = f"A function's arguments go in parentheses, as in `{scene.word(at - 1).upper()}(…)`."
    end = scene.value_end(at, POWER)
    if end is None or scene.word(end) == "," or PRECEDENCE.get(scene.word(end), 0) > COMPARISON:
        return scene.mistake(at, _RULE, message)
    return scene.mistake(at, _RULE, message, Splice(scene.end(at - 1), scene.start(at), "("), scene.after(end - 1, ")"))


def verb_shape(scene: Scene) -> Mistake | None:
    verb = scene.word(scene.first)
    if verb not in _SHAPES or scene.word(scene.first + 1) == "=":
        return None
    is_own_fault = scene.fault.rule == "syntax" or (verb == "call" and scene.fault.at == scene.first + 1)
    depth = sum((word == "(") - (word == ")") for word in scene.parsed.words[scene.first : scene.fault.at])
    if not is_own_fault or (depth and verb != "method") or "a value" in scene.fault.message:
        return None
    return scene.mistake(scene.fault.at, "syntax", f"BBj cannot read {{found}} here: {_SHAPES[verb]}.")
