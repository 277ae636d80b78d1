"""Classes, members and variables declared the way Java does it."""

import re

from bot.bbj.lexer import is_name, is_plain_name
from bot.bbj.lines import Splice
from bot.bbj.mistakes.renaming import renamed
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.cursor import STATEMENT_ENDS
from bot.bbj.parser.verbs import VERBS
from bot.bbj.parser.vocabulary import ACCESS_LEVELS, FUNCTIONS, KEYWORDS

_RULE = "foreign-statement"
_CAMEL_CASE = re.compile(r"[a-z]{2,}(?:[A-Z][a-z0-9]*)+")
_DECLARERS = ("class", "interface", "method", "field")
_JAVA_MODIFIERS = ("final", "abstract", "synchronized", "override", "const")
_MODIFIERS = frozenset((*ACCESS_LEVELS, *_DECLARERS, *_JAVA_MODIFIERS, "static"))
_SCALAR_TYPES = ("int", "long", "double", "float", "boolean", "string", "bbjnumber", "bbjstring", "bbjint")


def modifier_order(scene: Scene) -> Mistake | None:
    """`public class A`, `public void f()`, `method static public` and `method void public`"""
    first = end = scene.first
    while scene.word(end) in _MODIFIERS or (scene.word(end) == "void" and scene.word(end + 1) in ACCESS_LEVELS):
        end += 1
    heading = {scene.word(at): scene.written(at) for at in range(first, end)}
    if not is_name(scene.word(end)) and not scene.word(end).startswith("::"):
        return None
    if foreign := next((at for at in range(first, end) if scene.word(at) in _JAVA_MODIFIERS), None):
        return scene.mistake(foreign, _RULE, "BBj has no {found}; the modifiers are an access level and `STATIC`.")
    level = [heading[word] for word in heading if word in ACCESS_LEVELS]
    if len(level) != 1:
        return None
    declarer = [heading[word] for word in heading if word in _DECLARERS] or [scene.keyword(_member_kind(scene, end))]
    ordered = [*declarer, *level, *(heading[word] for word in ("static", "void") if word in heading)]
    if [word.lower() for word in ordered] == list(heading):
        return None
    message = f"The declaration starts with its keyword, then the access level: `{' '.join(ordered)}`."
    return scene.mistake(first, _RULE, message, scene.replace(first, " ".join(ordered), end))


def _member_kind(scene: Scene, at: int) -> str:
    following = (scene.word(own) for own in range(at, len(scene.spans)))
    return "method" if next((word for word in following if word in ("(", "=")), "=") == "(" else "field"


def missing_access_level(scene: Scene) -> Mistake | None:
    if scene.fault.rule != "access-level":
        return None
    first = scene.first
    mistake = scene.mistake(first + 1, "access-level", scene.fault.message, scene.after(first, " " + _public(scene)))
    # A member may as well be meant to be private.
    return mistake._replace(tentative=scene.word(first) in ("method", "field") and scene.block != "interface")


def _public(scene: Scene) -> str:
    return "PUBLIC" if scene.written(scene.first).isupper() else "public"


def type_arguments(scene: Scene) -> Mistake | None:
    """`HashMap<String, String>`"""
    at = scene.fault.reached
    if scene.word(at) not in ("<", "<>") or not is_plain_name(scene.word(at - 1)) or not scene.touches(at):
        return None
    end, depth = at, 0
    while is_plain_name(word := scene.word(end)) or word in ("<", ">", "<>", ",", ".", "?", "[", "]"):
        depth += (word == "<") - (word == ">")
        end += 1
        if depth == 0:
            return scene.mistake(at, _RULE, "BBj has no type arguments; name the class alone.", scene.remove(at, end))
    return None


def new_without_arguments(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    if "constructor's" not in scene.fault.message or scene.word(at) not in (*STATEMENT_ENDS, ")", ","):
        return None
    return scene.mistake(
        at - 1, "syntax", "`NEW` needs parentheses, even with no arguments.", scene.after(at - 1, "()")
    )


def declared_with_value(scene: Scene) -> Mistake | None:
    """`int n = 1`, `BBjVector v! = …` and `declare BBjVector v! = …`"""
    first = scene.first
    equals = next((at for at in range(first + 2, scene.last) if scene.word(at) == "="), None)
    if equals is None or not is_name(scene.word(equals - 1)):
        return None
    if scene.word(first) == "declare":
        return _split_declaration(scene, equals) if scene.fault.reached == equals else None
    type_words = [scene.word(at) for at in range(first, equals - 1)]
    is_dotted = all(map(is_plain_name, type_words[::2])) and set(type_words[1::2]) <= {"."} and type_words[-1] != "."
    is_scalar = type_words[0] in _SCALAR_TYPES and len(type_words) == 1
    is_object = scene.word(equals - 1)[-1] == "!" or scene.word(equals + 1) == "new"
    is_class = is_object and scene.written(equals - 2)[0].isupper() and not scene.written(first).isupper()
    if is_scalar or (is_dotted and is_class and type_words[0] not in KEYWORDS and type_words[0] not in VERBS):
        message = "An assignment names no type in BBj; the suffix gives it, and `DECLARE` an object's class."
        return _keeping_type(scene, equals, scene.mistake(first, _RULE, message, scene.remove(first, equals - 1)))
    return None


def _keeping_type(scene: Scene, equals: int, mistake: Mistake) -> Mistake:
    """Once the type is gone, the name's suffix has to say it."""
    declared = scene.word(equals - 2)
    if declared in ("int", "long") and "/" in scene.parsed.words[equals : scene.last]:
        divisions = (at for at in range(equals, scene.last) if scene.word(at) == "/")
        if scene.word(next(divisions) + 1) not in ("/", "*"):
            return mistake._replace(message=mistake.message + " `INT()` drops a quotient's fraction.", tentative=True)
    suffix = _suffix_for(declared)
    if not suffix or not is_plain_name(scene.word(equals - 1)):
        return mistake
    everywhere = renamed(scene, equals - 1, "", suffix, mistake._replace(cure=()), besides=mistake.cure)
    return everywhere if everywhere.cure else mistake._replace(tentative=True)


def _suffix_for(type_name: str) -> str:
    return "$" if type_name in ("string", "bbjstring") else "" if type_name in _SCALAR_TYPES else "!"


def _split_declaration(scene: Scene, equals: int) -> Mistake:
    message = "`DECLARE` takes no value; assign the variable on a line of its own."
    mistake = scene.mistake(equals, _RULE, message, scene.remove(scene.first, equals - 1))
    lacks_suffix = is_plain_name(scene.word(equals - 1)) and bool(_suffix_for(scene.word(equals - 2)))
    return mistake._replace(above=(scene.text[: scene.end(equals - 1)],), tentative=scene.first > 0 or lacks_suffix)


def member_access(scene: Scene) -> Mistake | None:
    """`#this!.size`, `super(…)` and a call of the class's own method without `#`"""
    at = scene.fault.at
    word = scene.word(at)
    if scene.fault.rule == "member-access":
        return scene.mistake(at, "member-access", scene.fault.message, scene.remove(at + 1, at + 3))
    if scene.word(at + 1) != "(" or scene.word(at - 1) in (".", "#") or not scene.in_class:
        return None
    if word in ("super", "this", "super!", "this!"):
        message = f"Another constructor is called as `#{word.rstrip('!')}!(…)`."
        return scene.mistake(at, "member-access", message, scene.replace(at, f"#{scene.written(at).rstrip('!')}!"))
    if _is_own_method(scene, at):
        message = "{found} is a method of the class, so it is called with `#` before its name."
        return scene.mistake(at, "member-access", message, Splice(scene.start(at), scene.start(at), "#"))
    return None


def _is_own_method(scene: Scene, at: int) -> bool:
    word, survey = scene.word(at), scene.survey
    if scene.fault.rule != "unknown-function" and at != scene.first:
        return False
    if word in survey.marked("method") or ("#", word) in survey.pairs:
        return True
    if word.startswith(("get", "set")) and any(word[3:] + suffix in survey.marked("field") for suffix in ("", *"$%!")):
        return True
    # What a class inherits cannot be seen, but no function of BBj's is named `likeThis`.
    return "extends" in survey.places and bool(_CAMEL_CASE.fullmatch(scene.written(at))) and word not in FUNCTIONS
