"""Keywords and built-in functions with a slip of the fingers in them."""

from bot.bbj.lexer import COMMENT, is_plain_name
from bot.bbj.mistakes.scene import Mistake, Reading, Scene, cheapest
from bot.bbj.mistakes.statements import CLOSERS
from bot.bbj.parser.verbs import UNRECORDED_VERBS, VERBS
from bot.bbj.parser.vocabulary import FUNCTIONS, KEYWORDS, OPTIONS, SYMBOLIC_LABELS
from bot.bbj.problems import quoted
from bot.bbj.spelling import nearest

# A verb that takes anything would make any line parse.
_CANDIDATES = (KEYWORDS | VERBS.keys() | FUNCTIONS.keys() | OPTIONS | SYMBOLIC_LABELS | {"cast"}) - UNRECORDED_VERBS
_ONLY_INSIDE = {closer: block for block, closer in CLOSERS.items()} | {"fi": "if", "else": "if", "until": "repeat"}


def misspelt_keyword(scene: Scene) -> Mistake | None:
    meant: dict[Reading, tuple[int, str]] = {
        (scene.respell(at, keyword),): (at, keyword)
        for at in _suspects(scene)
        if not (scene.fault.rule == "reserved-word" and scene.parses(scene.replace(at, "name")))
        for keyword in nearest(scene.word(at), _CANDIDATES)
        if keyword != COMMENT or _reads_as_comment(scene, at)
    }
    costs = {reading: _oddness(scene, *meant[reading]) for reading in scene.viable(meant)}
    if not costs:
        return None
    ranked = sorted(costs, key=costs.__getitem__)
    cure = cheapest(costs)
    at = meant[ranked[0]][0]
    named = [quoted(reading[0].text) for reading in ranked[: 1 if cure else 3] if meant[reading][0] == at]
    message = f"{{found}} is not a BBj keyword here. Did you mean {' or '.join(named)}?"
    return scene.mistake(at, "misspelt-keyword", message, *ranked[0])._replace(tentative=not cure)


def _suspects(scene: Scene) -> list[int]:
    first, fault = scene.first, scene.fault
    places = {first, first + 1, first + 2, fault.at, fault.reached - 2, fault.reached - 1, fault.reached}
    return [
        at
        for at in sorted(places)
        if first <= at <= fault.reached + 2
        and is_plain_name(scene.word(at))
        and len(scene.word(at)) > 1
        and scene.word(at - 1) not in (".", "#")
        and not _is_variable(scene, scene.word(at))
    ]


def _is_variable(scene: Scene, word: str) -> bool:
    """Whether a faultless line has the word, so that it is no slip. A keyword in the wrong place may still be one."""
    lines = scene.survey.places.get(word, ())
    return (
        word not in _CANDIDATES
        and any(other.fault is None for other in lines[:20])
        and (word, "=") in scene.survey.pairs
    )


def _reads_as_comment(scene: Scene, at: int) -> bool:
    """Anything parses after `REM`, so turning a line into a comment needs more evidence than that."""
    is_prose = all(is_plain_name(scene.word(at + ahead)) and scene.word(at + ahead) not in KEYWORDS for ahead in (1, 2))
    return at == scene.first and (sorted(scene.word(at)) == sorted(COMMENT) or is_prose or scene.says(at + 1, "-", "-"))


def _oddness(scene: Scene, at: int, keyword: str) -> int:
    typed = scene.word(at)
    cost = 2 * (keyword not in scene.survey.places) + 3 * (typed in _CANDIDATES) + 3 * (keyword == COMMENT)
    if keyword in _ONLY_INSIDE and at == scene.first:
        cost += -2 if scene.block == _ONLY_INSIDE[keyword] else 2
    # Letters are dropped, doubled and swapped more often than one is exchanged for another.
    return cost + (len(typed) == len(keyword) and sorted(typed) != sorted(keyword))
