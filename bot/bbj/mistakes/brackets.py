"""Brackets that do not pair, and arrays with the wrong kind."""

from collections.abc import Iterator

from bot.bbj.lexer import is_name, is_number, is_plain_name
from bot.bbj.mistakes.scene import Mistake, Reading, Scene, cheapest
from bot.bbj.mistakes.survey import Call, calls
from bot.bbj.parser.cursor import STATEMENT_ENDS
from bot.bbj.parser.expressions import COMPARISON, LOGIC, PRECEDENCE
from bot.bbj.parser.verbs import VERBS
from bot.bbj.parser.vocabulary import FUNCTIONS, KEYWORDS, OPTIONS
from bot.bbj.reading import DEPTH_CHANGE, Parsed

_CLOSERS = {"(": ")", "[": "]"}
_BEFORE_ONE_VALUE = frozenset({"!", "if", "while", "until", "switch", ")", "]", "@"})
_MAX_MISSING = 3


def unpaired_bracket(scene: Scene) -> Mistake | None:
    opened: list[int] = []
    for at in range(scene.clause, scene.last):
        word = scene.word(at)
        if word in _CLOSERS:
            opened.append(at)
        elif word in (")", "]"):
            if not opened:
                return _extra(scene, at)
            opening = opened.pop()
            if _CLOSERS[scene.word(opening)] != word:
                return _mismatched(scene, opening, at)
    return _unclosed(scene, opened) if opened else None


def array_parentheses(scene: Scene) -> Mistake | None:
    at = scene.fault.at - (scene.word(scene.fault.at) == "(")
    name = scene.word(at)
    if name not in scene.survey.arrays or not is_name(name) or name[-1] == "$" or scene.word(at + 1) != "(":
        return None
    closing = scene.partner(at + 1)
    if closing is None or (name in FUNCTIONS and scene.word(at - 1) != "dim"):
        return None
    message = "An array's subscripts go in square brackets; parentheses are for functions and substrings."
    return scene.mistake(at + 1, "array-brackets", message, scene.replace(at + 1, "["), scene.replace(closing, "]"))


def _unclosed(scene: Scene, opened: list[int]) -> Mistake:
    if opened == [scene.first + 1] and scene.word(scene.first) == "print" and scene.word(opened[0] + 1)[:1] == '"':
        # A string is no channel, so these are the parentheses of Python's `print(...)`.
        readings: list[Reading] = [(scene.after(scene.last - 1, ")"),)]
    elif len(opened) == 1:
        readings = list(_closed(scene, opened[0], _CLOSERS[scene.word(opened[0])]))
        # `((a)` may as well have one too many.
        doubled = (at for at in range(opened[0], scene.last) if scene.word(at) == scene.word(at + 1) in _CLOSERS)
        readings += [(scene.replace(at, ""),) for at in doubled]
    else:
        closers = "".join(_CLOSERS[scene.word(at)] for at in reversed(opened))
        readings = list(_closed(scene, opened[-1], closers)) if len(opened) <= _MAX_MISSING else []
    return _ranked(scene, readings, opened[0], "unclosed-bracket", "This {found} is never closed.")


def _closed(scene: Scene, opening: int, closers: str) -> Iterator[Reading]:
    """The statement with the closers after each value in turn. A name keeps the bracket that follows it."""
    for at in range(opening, scene.last):
        is_bound = is_name(scene.word(at)) and scene.word(at + 1) in _CLOSERS and scene.touches(at + 1)
        if (scene.ends_value(at) and not is_bound) or (scene.word(at) == "(" and is_plain_name(scene.word(at - 1))):
            yield (scene.after(at, closers),)


def _extra(scene: Scene, closing: int) -> Mistake:
    message = "This {found} closes nothing."
    if any(_lacks_opening(scene, at) for at in range(scene.clause, closing)):
        return scene.mistake(closing, "extra-bracket", message)
    closers = [at for at in range(scene.clause, closing + 1) if scene.word(at) == scene.word(closing)]
    doubled = [at for at in closers if scene.word(at - 1) == scene.word(at)]
    readings: list[Reading] = [(scene.replace(at, ""),) for at in doubled or closers]
    mistake = _ranked(scene, readings, closing, "extra-bracket", message)
    return (
        mistake._replace(tentative=True)
        if _may_lack_grouping(scene, closing) or (scene.word(closing) == "]" and not doubled)
        else mistake
    )


def _may_lack_grouping(scene: Scene, closing: int) -> bool:
    """Whether an opening parenthesis could be missing among operators, where its place would change the value."""
    outermost = [scene.word(at) for at in scene.outermost(scene.clause, closing)]
    levels = {PRECEDENCE[word] for word in outermost if word in PRECEDENCE and word != "="}
    following = PRECEDENCE.get(scene.word(closing + 1), 0)
    if any(following > level for level in levels) or (LOGIC in (*levels, following) and "or" in outermost):
        return True
    operators = [scene.word(at) for at in range(scene.clause, closing) if scene.ends_value(at - 1)]
    arithmetic = [word for word in operators if PRECEDENCE.get(word, 0) > COMPARISON]
    return any(word != "+" for word in arithmetic[:-1])


def _lacks_opening(scene: Scene, at: int) -> bool:
    """Whether the word may be a call with its `(` left out, as in `lenname$)` or `v!.size)`."""
    word, following, arities = scene.word(at), scene.word(at + 1), scene.survey.arities
    if not is_name(word) or following in _CLOSERS:
        return False
    if scene.word(at - 1) in (".", "#"):
        name = scene.written(at)
        is_methodical = name[0].islower() and (scene.word(at - 2)[-1:] in "!)" or not name.islower())
        return word in arities or (is_methodical and not scene.is_known(word))
    if word in FUNCTIONS:
        return word != "err" and following != "="
    if is_number(following) or following[:1] == '"' or word.startswith("fn"):
        return word not in VERBS and word not in KEYWORDS
    parts = ((word[:length], word[length:]) for length in range(2, min(len(word), 40)))
    return not scene.is_known(word) and any(
        name in FUNCTIONS or (name in arities and name not in VERBS) or (scene.is_known(name) and scene.is_known(rest))
        for name, rest in parts
    )


def _mismatched(scene: Scene, opening: int, closing: int) -> Mistake:
    wanted = _CLOSERS[scene.word(opening)]
    words = [scene.word(at) for at in range(scene.clause, scene.last)]
    surplus = sum(DEPTH_CHANGE.get(word, 0) for word in words)
    if surplus > 0:
        return _unclosed(scene, [opening])
    readings: list[Reading] = [(scene.replace(closing, "" if surplus else wanted),)]
    if not surplus and wanted == ")":
        readings.append((scene.replace(opening, "["),))
    message = f"This {{found}} is closed by `{scene.word(closing)}`, but needs `{wanted}`."
    return _ranked(scene, readings, opening, "unclosed-bracket", message)


def _ranked(scene: Scene, readings: list[Reading], at: int, rule: str, message: str) -> Mistake:
    viable = scene.viable(readings)
    costs = {reading: _oddness(scene, parsed) for reading, parsed in viable.items()}
    if cure := cheapest(costs):
        return scene.mistake(at, rule, message, *cure)
    return scene.mistake(at, rule, message, *next(iter(viable), ()))._replace(tentative=True)


def _oddness(scene: Scene, parsed: Parsed) -> int:
    """How unlike the author's other lines, and unlike any author's, the reading's parentheses are."""
    words = parsed.words
    return sum(_inner_oddness(scene, words, call) + _outer_oddness(words, call) for call in calls(words))


def _inner_oddness(scene: Scene, words: list[str], call: Call) -> int:
    """What is odd about that which the parentheses hold."""
    inside = _own_words(words, call)
    tests = sum(PRECEDENCE.get(word, COMPARISON + 1) <= COMPARISON for word in inside)
    if not call.name:
        is_idle = PRECEDENCE.keys().isdisjoint(inside) and words[call.opening - 1] not in _BEFORE_ONE_VALUE
        return 2 * is_idle
    cost = 2 * (tests != 1 if call.name == "pos" else tests > 0 and call.name != "iff")
    # Two literals are not joined, if they could be written as one.
    cost += any(a[0] == c[0] == '"' and b == "+" for a, b, c in zip(inside, inside[1:], inside[2:], strict=False))
    known = scene.survey.arities.get(call.name)
    if known is not None and call.arguments not in known:
        return cost + (1 if call.name in FUNCTIONS or call.name[-1] == "$" else 3)
    return cost - (known is None and call.name.startswith(("get", "is")) and call.arguments == 0)


def _outer_oddness(words: list[str], call: Call) -> int:
    """What is odd about that which follows the parentheses."""
    following = words[call.closing + 1]
    if following == ".":
        # `f(a!).g()` rather than `f(a!.g())`
        gives_no_object = not call.name or call.name in FUNCTIONS or call.name.startswith(("set", "print"))
        return (call.arguments > 0) + 2 * (gives_no_object and call.name not in ("bbjapi", "cast"))
    if following == "," and words[call.closing + 2] == "err":
        return 2 * _is_assigned(words, call)
    is_discarded = following in STATEMENT_ENDS and words[0] not in VERBS and "=" not in words[: call.opening]
    return 2 * (following == "[") + 2 * (is_discarded and call.name.startswith(("get", "is", "to")))


def _is_assigned(words: list[str], call: Call) -> bool:
    """Whether the call is outermost in an assignment, which takes no options of its own."""
    depth = sum(DEPTH_CHANGE.get(word, 0) for word in words[: call.opening])
    return depth == 0 and words[call.opening - 2] == "=" and words[0] != "field"


def _own_words(words: list[str], call: Call) -> list[str]:
    """What the parentheses hold, without what inner ones hold and without the `=` of options."""
    own, depth = [], 0
    for at in range(call.opening + 1, call.closing):
        depth += DEPTH_CHANGE.get(words[at], 0)
        if depth == 0 and not (words[at - 1] in OPTIONS and words[at - 2] in ",("):
            own.append(words[at])
    return own
