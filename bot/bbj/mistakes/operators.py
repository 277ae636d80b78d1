"""Operators from other languages."""

import re
from collections.abc import Iterator

from bot.bbj.lexer import is_name
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.cursor import STATEMENT_ENDS
from bot.bbj.parser.expressions import COMPARISON, LOGIC, POWER, PRECEDENCE, PRODUCT, SUM
from bot.bbj.parser.vocabulary import FOREIGN_CONSTANTS
from bot.bbj.reading import DEPTH_CHANGE

_RULE = "foreign-operator"

# Longest first. Each has the operator that takes its place, and the advice.
_EQUIVALENTS = {
    "!==": ("<>", "test for inequality with `<>`"),
    "===": ("=", "compare with `=`"),
    "==": ("=", "compare with `=`"),
    "!=": ("<>", "test for inequality with `<>`"),
    "=>": (">=", "write `>=`"),
    "=<": ("<=", "write `<=`"),
    "><": ("<>", "write `<>`"),
    "< >": ("<>", "write `<>` without a space"),
    "< =": ("<=", "write `<=` without a space"),
    "> =": (">=", "write `>=` without a space"),
    ":=": ("=", "assign with `=`"),
    "**": ("^", "raise to a power with `^`"),
    "->": (".", "reach a member with `.`"),
}
_WITHOUT_EQUIVALENT = {
    "<<": "multiply by a power of two",
    ">>": "divide by a power of two and take `INT()`",
    "??": "test for `null()` with `IF` or `IFF()`",
    "?.": "test for `null()` first",
    "|": "join conditions with `OR`, or combine bytes with `IOR()`",
    "\\": "divide and take `INT()`",
    "~": "negate with `!`, or invert bytes with `NOT()`",
    "xor": "compare the conditions with `<>`, or combine bytes with `XOR()`",
    "instanceof": "use `CAST()` with `ERR=`, or the class's `isInstance()`",
    "div": "divide and take `INT()`",
    "like": "match a pattern with `MASK()`",
    "in": "search a string with `POS()`, or call the collection's `contains()`",
}
_NULLS = frozenset(word for word, meant in FOREIGN_CONSTANTS.items() if meant == "null()")
_COMPOUND = re.compile(r"([-+*/^&%])=(?!=)")


def foreign_operator(scene: Scene) -> Mistake | None:
    reached = scene.fault.reached
    for at in range(max(reached - 2, 1), max(reached, scene.first + 1) + 1):
        if scene.ends_value(at - 1) or scene.word(at) in ("+", "-"):
            for recognise in (_equivalent, _compound, _step, _logic, _remainder, _ternary, _identity, _inimitable):
                if mistake := recognise(scene, at):
                    return mistake
    return _step(scene, scene.first) or _tight_not_equal(scene) or _negation(scene)


def _equivalent(scene: Scene, at: int) -> Mistake | None:
    start = scene.start(at)
    for operator, (own, advice) in _EQUIVALENTS.items():
        if scene.text.startswith(operator, start):
            if operator == "==" and _is_tight_not_equal(scene, at - 1):
                return None
            if operator == ":=" and scene.value_start(at, POWER) > scene.first + 1:
                return scene.mistake(at, _RULE, "BBj has no `:=`, and no named arguments.")
            cure = Splice(start, start + len(operator), own)
            is_sure = _is_equivalent(scene, at, operator)
            return scene.mistake(at, _RULE, f"BBj has no `{operator}`; {advice}.", *([cure] if is_sure else []))
    return None


def _is_equivalent(scene: Scene, at: int, operator: str) -> bool:
    if operator == "**":
        # `^` binds less tightly than a sign, and groups from the left.
        start, end = scene.value_start(at, POWER), scene.value_end(at + 2, POWER)
        return scene.word(start) != "-" and not (end and scene.says(end, "*", "*"))
    if operator not in ("=>", "->"):
        return True
    is_parameter = scene.word(at - 2) in ("(", ",") and scene.word(at - 1) in scene.parsed.words[at + 2 : scene.last]
    is_lambda = scene.word(at + 2) == "{" or (is_parameter and not scene.is_known(scene.word(at - 1)))
    return not is_lambda and (operator == "=>" or scene.touches(at))


def _is_tight_not_equal(scene: Scene, at: int) -> bool:
    """Whether `n!=` is a number and `!=`, rather than an object and `=`."""
    word = scene.word(at)
    is_tight = word.endswith("!") and is_name(word) and scene.word(at + 1) == "=" and scene.touches(at + 1)
    return is_tight and not scene.is_known(word) and scene.is_known(word[:-1])


def _tight_not_equal(scene: Scene) -> Mistake | None:
    """`n!==3`, and `err!=0`, where the `!` has become a suffix."""
    for at in range(scene.first, scene.fault.reached):
        if _is_tight_not_equal(scene, at) and scene.word(at + 2) == "=":
            cure = Splice(scene.end(at) - 1, scene.end(at + 2), "<>")
            return Mistake(_RULE, "BBj has no `!==`; test for inequality with `<>`.", cure.start, (cure,))
    return None


def _compound(scene: Scene, at: int) -> Mistake | None:
    """`n += 1`"""
    match = _COMPOUND.match(scene.text, scene.start(at))
    if not match:
        return None
    operator = match[1].replace("&", "+")
    message = f"BBj has no `{match[0]}`; repeat the variable, as in `n = n {operator} 1`."
    if operator == "%":
        return scene.mistake(at, _RULE, "BBj has no `%=`; write `n = MOD(n, 2)`.")
    target = _assigned(scene, at)
    end = scene.value_end(at + 2) or _statement_end(scene, at + 2)
    if match[1] == "&" and "$" not in (target or ""):
        return scene.mistake(at, _RULE, "BBj has no `&=`; join strings with `+`, and combine bytes with `AND()`.")
    if target is None or end <= at + 2:
        return scene.mistake(at, _RULE, message)
    space = "" if scene.touches(at + 2) else " "
    cure = [scene.replace(at, f"={space}{target}{space}{operator}", at + 2)]
    weakest = min(
        (PRECEDENCE.get(scene.word(own), POWER + 1) for own in scene.outermost(at + 3, end)), default=POWER + 1
    )
    if weakest < SUM or (operator != "+" and weakest <= PRECEDENCE[operator]):
        cure += [scene.before(at + 2, "("), scene.after(end - 1, ")")]
    return scene.mistake(at, _RULE, message, *cure)


def _assigned(scene: Scene, until: int) -> str | None:
    """The variable that ends before `until`, if it opens an assignment and can safely be written twice."""
    start = scene.value_start(until, POWER)
    has_call = any(scene.word(at) == "." and scene.word(at + 2) == "(" for at in range(start, until))
    if has_call or _may_be_field(scene, start):
        return None
    is_listed = scene.word(start - 1) in ("let", ",") and start in scene.outermost(scene.first, until)
    return scene.written(start, until) if start == scene.first or is_listed else None


def _may_be_field(scene: Scene, at: int) -> bool:
    """Whether a field lacks its `#`: no sound line gives a variable of that name a value."""
    word = scene.word(at)
    if not scene.in_class or word not in scene.survey.marked("field"):
        return False
    return not any(parsed.words[0] in (word, "method", "let", "for") for parsed in scene.survey.sound_lines(word))


def _step(scene: Scene, at: int) -> Mistake | None:
    """`n++` and `--n`"""
    sign = scene.word(at)
    if sign not in ("+", "-") or scene.word(at + 1) != sign or not scene.touches(at + 1):
        return None
    message = f"BBj has no `{sign * 2}`; write `n = n {sign} 1` as a statement of its own."
    target, start, end = _assigned(scene, at) if at > scene.first else None, scene.first, at + 2
    if at == scene.first and scene.touches(at + 2) and (end := scene.value_end(at + 2, POWER) or 0):
        target = scene.written(at + 2, end)
    if target is None or end != _statement_end(scene, at + 2):
        return scene.mistake(at, _RULE, message)
    start += scene.word(start) == "let"
    return scene.mistake(at, _RULE, message, scene.replace(start, f"{target} = {target} {sign} 1", end))


def _statement_end(scene: Scene, at: int) -> int:
    """Where the statement has ended, counting a foreign comment as its end."""
    ends = (own for own in range(at, scene.last) if scene.says(own, "/", "/") or scene.word(own)[0] in "'#")
    return next((own for own in ends if not scene.touches(own)), scene.last)


def _logic(scene: Scene, at: int) -> Mistake | None:
    word = scene.word(at)
    if word in ("andalso", "orelse"):
        own = "and" if word == "andalso" else "or"
        return _joined(scene, at, f"BBj has no {{found}}; write `{own.upper()}`.", scene.respell(at, own))
    if word in ("&", "|") and scene.word(at + 1) == word:
        own = "and" if word == "&" else "or"
        spaced = " " * scene.touches(at) + scene.keyword(own) + " " * scene.touches(at + 2)
        message = f"BBj has no `{word * 2}`; join conditions with `{own.upper()}`."
        if scene.word(scene.first)[-1] == "!" == scene.word(at - 1)[-1] and scene.word(scene.first + 1) == "=":
            return scene.mistake(at, _RULE, message + " That gives 0 or 1; choose between objects with `IFF()`.")
        return _joined(scene, at, message, scene.replace(at, spaced, at + 2))
    if word == "&":
        start = scene.value_start(at, PRODUCT)
        joins = any(scene.word(own)[:1] == '"' or scene.word(own).endswith("$") for own in (start, at - 1, at + 1))
        joins = joins or scene.word(start) in ("str", "cvs", "chr") or scene.word(at + 1) in ("str", "cvs", "chr")
        is_condition = scene.word(scene.first) in ("if", "while", "until") and (
            _compares_on_both_sides(scene, at) or not scene.parses(scene.replace(at, "+"))
        )
        message = "BBj has no `&`; join strings with `+`, and conditions with `AND`."
        return scene.mistake(at, _RULE, message, *([scene.replace(at, "+")] if joins and not is_condition else []))
    return None


def _compares_on_both_sides(scene: Scene, at: int) -> bool:
    left = scene.value_start(at, LOGIC) < scene.value_start(at, COMPARISON)
    return left and scene.value_end(at + 1, LOGIC) != scene.value_end(at + 1, COMPARISON)


def _joined(scene: Scene, at: int, message: str, cure: Splice) -> Mistake:
    """In `a || b && c` the `&&` binds first, which `a OR b AND c` would not."""
    words = [*reversed(list(_same_level(scene, at, -1))), *_same_level(scene, at + 1, 1)]
    first_or = next((own for own, word in enumerate(words) if word in ("|", "or", "orelse")), len(words))
    if {"&", "and", "andalso"}.isdisjoint(words[first_or:]):
        return scene.mistake(at, _RULE, message, cure)
    return scene.mistake(at, _RULE, message + " `AND` binds no tighter than `OR`, so add parentheses.")


def _same_level(scene: Scene, at: int, step: int) -> Iterator[str]:
    """The words of one expression from `at` on, forwards or backwards, without what its brackets hold."""
    depth = 0
    while (word := scene.word(at)) and (depth := depth + step * DEPTH_CHANGE.get(word, 0)) >= 0:
        if depth == 0:
            if word in STATEMENT_ENDS or word in ("if", "then", ","):
                return
            yield word
        at += step


def _remainder(scene: Scene, at: int) -> Mistake | None:
    """`a % b`, `a mod b`, and `a%b`, where the `%` has become a suffix."""
    word, before = scene.word(at), scene.word(at - 1)
    is_suffix = before.endswith("%") and is_name(before) and not scene.is_known(before)
    is_suffix = is_suffix and (scene.touches(at) or scene.is_known(before[:-1])) and scene.ends_value(at)
    if word not in ("%", "mod") and not is_suffix:
        return None
    right = at if is_suffix else at + 1
    message = f"BBj has no `{'MOD' if word == 'mod' else '%'}` operator; write `MOD(a, b)`."
    start, end = scene.value_start(at, SUM), scene.value_end(right, PRODUCT)
    if end is None:
        return scene.mistake(at, _RULE, message)
    name = scene.written(at) if word == "mod" else scene.keyword("mod")
    comma = Splice(scene.end(at - 1) - is_suffix, scene.start(right), ",")
    return scene.mistake(at, _RULE, message, scene.before(start, f"{name}("), comma, scene.after(end - 1, ")"))


def _ternary(scene: Scene, at: int) -> Mistake | None:
    if scene.word(at) != "?" or at == scene.first or scene.word(at + 1) in ("?", "."):
        return None
    message = "BBj has no `? :`; write `IFF(condition, a, b)`."
    colon = scene.value_end(at + 1)
    end = scene.value_end(colon + 1) if colon and scene.word(colon) == ":" else None
    if colon is None or end is None or scene.word(end) == "?":
        return scene.mistake(at, _RULE, message)
    start = scene.value_start(at)
    if start <= scene.first + (scene.word(scene.first) == "let"):
        start = next((own + 1 for own in scene.outermost(start, at) if scene.word(own) == "="), start)
    commas = [Splice(scene.end(own - 1), scene.end(own), ",") for own in (at, colon)]
    cure = (scene.before(start, scene.keyword("iff") + "("), *commas, scene.after(end - 1, ")"))
    return scene.mistake(at, _RULE, message, *cure)


def _identity(scene: Scene, at: int) -> Mistake | None:
    """`x! is null` and `x! is not None`"""
    if scene.word(at) not in ("is", "isnot"):
        return None
    value = at + 1 + (scene.word(at + 1) == "not")
    operator = "=" if scene.word(at) == "is" and value == at + 1 else "<>"
    message = "BBj has no `IS`; compare with `=` or `<>`, and with `null()` for no object."
    if scene.word(value) not in _NULLS or scene.word(at - 1)[-1] not in "!)":
        return None if _is_prose(scene, at) else scene.mistake(at, _RULE, message)
    null = scene.keyword("null") + ("" if scene.word(value + 1) == "(" else "()")
    return scene.mistake(at, _RULE, message, scene.replace(at, f"{operator} {null}", value + 1))


def _inimitable(scene: Scene, at: int) -> Mistake | None:
    for operator, advice in _WITHOUT_EQUIVALENT.items():
        is_there = (
            scene.word(at) == operator if operator.isalpha() else scene.text.startswith(operator, scene.start(at))
        )
        if is_there and not (operator.isalpha() and _is_prose(scene, at)):
            return scene.mistake(at, _RULE, f"BBj has no `{operator.upper()}` operator; {advice}.")
    return None


def _is_prose(scene: Scene, at: int) -> bool:
    return scene.fault.rule == "unknown-statement" and at != scene.first


def _negation(scene: Scene) -> Mistake | None:
    """`not done`, `not a = b` and `not (done)`"""
    places = (at for at in range(scene.first - 1, scene.fault.reached + 1) if scene.word(at) == "not")
    at = next((at for at in places if scene.word(at - 1) != "." and _negates(scene, at)), None)
    if at is None:
        return None
    message = "BBj has no `NOT` operator; negate a condition with `!`."
    end = scene.value_end(at + 1, LOGIC)
    bang = Splice(
        scene.start(at), scene.start(at + 1), " !" if scene.touches(at) and is_name(scene.word(at - 1)) else "!"
    )
    if end is None:
        is_bracketed = scene.word(at + 1) == "(" and scene.word((scene.partner(at + 1) or at) + 1) not in PRECEDENCE
        return scene.mistake(at, _RULE, message, *([bang] if is_bracketed else []))
    if end == scene.value_end(at + 1, POWER):
        return scene.mistake(at, _RULE, message, bang)
    return scene.mistake(at, _RULE, message, bang._replace(text=bang.text + "("), scene.after(end - 1, ")"))


def _negates(scene: Scene, at: int) -> bool:
    if scene.word(at + 1) != "(":
        return scene.ends_value(at + 1) or scene.word(at + 1) == "#"
    # `NOT()` is a function too, which inverts the bytes of a string.
    return scene.word(at - 1) in ("if", "while", "until", "and", "or") or scene.fault.at == at + 2
