"""Brackets that do not pair, and arrays with the wrong kind."""

from collections.abc import Iterator

from bot.bbj.lexer import is_name
from bot.bbj.mistakes.scene import Mistake, Reading, Scene, cheapest
from bot.bbj.mistakes.survey import Call, calls
from bot.bbj.parser.expressions import COMPARISON, PRECEDENCE
from bot.bbj.parser.vocabulary import FUNCTIONS, OPTIONS
from bot.bbj.reading import DEPTH_CHANGE, Parsed

_CLOSERS = {"(": ")", "[": "]"}
_TAKE_CONDITIONS = frozenset({"", "pos", "iff"})
_MAX_MISSING = 3


def unpaired_bracket(scene: Scene) -> Mistake | None:
    opened: list[int] = []
    for at in range(scene.first, scene.last):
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
    if len(opened) == 1:
        readings = list(_closed(scene, opened[0], _CLOSERS[scene.word(opened[0])]))
        # `((a)` may as well have one too many.
        readings += [(scene.replace(opened[0], ""),)] if scene.says(opened[0], "(", "(") else []
    else:
        closers = "".join(_CLOSERS[scene.word(at)] for at in reversed(opened))
        readings = list(_closed(scene, opened[-1], closers)) if len(opened) <= _MAX_MISSING else []
    return _ranked(scene, readings, opened[0], "unclosed-bracket", "This {found} is never closed.")


def _closed(scene: Scene, opening: int, closers: str) -> Iterator[Reading]:
    """The statement with the closers after each value, but for a comma or an operator, which leaves one out."""
    for at in range(opening, min(scene.last, scene.fault.reached + _reach(scene))):
        if scene.ends_value(at) or (scene.word(at) in _CLOSERS and is_name(scene.word(at - 1))):
            yield (scene.after(at, closers),)


def _reach(scene: Scene) -> int:
    """How far past the parser's fault a bracket could still help: not at all, unless that fault is another one."""
    return 1 if scene.fault.rule == "syntax" and scene.fault.reached >= scene.last else scene.last


def _extra(scene: Scene, closing: int) -> Mistake:
    message = "This {found} closes nothing."
    operators = [at for at in scene.outermost(scene.first, closing + 1) if scene.word(at) in PRECEDENCE]
    levels = {PRECEDENCE[scene.word(at)] for at in operators if scene.word(at) != "="}
    doubled = scene.word(closing - 1) == scene.word(closing)
    # With operators in reach, an opening bracket may be missing, and where it goes changes the value.
    following = PRECEDENCE.get(scene.word(closing + 1), 0)
    if (len(levels) > 1 or any(following > level for level in levels)) and not doubled:
        return scene.mistake(closing, "extra-bracket", message)
    closers = (at for at in range(scene.first, closing + 1) if scene.word(at) == scene.word(closing))
    readings: list[Reading] = [(scene.replace(at, ""),) for at in closers]
    lacks_opening = any(_is_fused_call(scene, at) for at in range(scene.first, closing))
    return _ranked(scene, [] if lacks_opening else readings, closing, "extra-bracket", message)


def _is_fused_call(scene: Scene, at: int) -> bool:
    """Whether the word may be a function and its argument with the `(` left out, as in `lenname$)`."""
    word = scene.word(at)
    if not is_name(word) or scene.word(at + 1) == "(":
        return False
    if scene.word(at - 1) == ".":
        return word in scene.survey.arities or not scene.is_known(scene.word(at - 2)) or word[-1] != "$"
    return not scene.is_known(word) and any(word[:length] in scene.survey.arities for length in range(2, len(word)))


def _mismatched(scene: Scene, opening: int, closing: int) -> Mistake:
    wanted = _CLOSERS[scene.word(opening)]
    words = [scene.word(at) for at in range(scene.first, scene.last)]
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
    return sum(_call_oddness(scene, parsed.words, call) for call in calls(parsed.words))


def _call_oddness(scene: Scene, words: list[str], call: Call) -> int:
    inside = _own_words(words, call)
    levels = {PRECEDENCE[word] for word in inside if word in PRECEDENCE}
    if not call.name:
        is_idle = not levels and words[call.opening - 1] not in ("!", "if", "while", "until", "switch", ")", "]", "@")
        return 2 * is_idle + (words[call.closing + 1] == ".")
    cost = 2 * (min(levels, default=COMPARISON + 1) <= COMPARISON and call.name not in _TAKE_CONDITIONS)
    cost += 2 * (call.name == "pos" and sum(PRECEDENCE.get(word, 9) <= COMPARISON for word in inside) != 1)
    known = scene.survey.arities.get(call.name)
    if known is not None and call.name not in FUNCTIONS and call.name[-1] != "$":
        cost += 3 * (call.arguments not in known)
    elif call.name.startswith(("get", "is")) and call.arguments == 0:
        cost -= 1
    if words[call.closing + 1] == "." and words[call.closing - 1] != "(":
        # `f(a!).g()` rather than `f(a!.g())`
        cost += 1 + (call.name in FUNCTIONS)
    return cost


def _own_words(words: list[str], call: Call) -> list[str]:
    """What the parentheses hold, without what inner ones hold and without the `=` of options."""
    own, depth = [], 0
    for at in range(call.opening + 1, call.closing):
        depth += DEPTH_CHANGE.get(words[at], 0)
        if depth == 0 and not (words[at - 1] in OPTIONS and words[at - 2] in ",("):
            own.append(words[at])
    return own
