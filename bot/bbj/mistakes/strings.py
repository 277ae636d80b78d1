"""Strings with the wrong quotes, or too few of them."""

import re
from collections.abc import Iterator

from bot.bbj.lexer import COMMENT, is_name, is_plain_name, spans
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Reading, Scene, cheapest
from bot.bbj.parser.verbs import VERBS
from bot.bbj.parser.vocabulary import FUNCTIONS, KEYWORDS
from bot.bbj.reading import Parsed

_BACKSLASH_PAIR = re.compile(r'\\[\\"]')
_LIKELY_MNEMONIC = re.compile(r"'(?:[-+]?[A-Z][A-Z0-9_]*|cs|lf|cr|ff)'")
_BACKTICKS = re.compile(r"`[^`]*`")

# Where a string could end: before punctuation, before a keyword, or at the end. The space that is left outside
# mirrors the one on the operator's other side.
_STRING_END = re.compile(
    r"""(?=[),;\]+=<>:])(?<![ <>])| (?=(?:[+=<>]|<>) )|(?<= )(?=[),;\]+=<>:])(?![+=<>] |<> )
      | (?=(?:then|else|and|or|fi|endif|to|goto|gosub|rem)\b)|(?<=\S)(?=\s*$)""".replace("\n      ", ""),
    re.IGNORECASE,
)
_STRING_START = re.compile(r"(?<=[(,=+:>])(?! )|(?<=[(,=+>] )|(?<=\))(?=[\w./])")
_CODE_IN_TEXT = re.compile(r"[a-z_]\w*[$!](?=[-+.,;()\[\] =]|$)|\berr=|; *rem\b| then\b|^ ?[+,)]|[+,(] ?$")


def backslash_escape(scene: Scene) -> Mistake | None:
    escapes = [Splice(*pair.span(), '""') for pair in _BACKSLASH_PAIR.finditer(scene.text) if pair[0] == '\\"']
    escapes = [escape for escape in escapes if escape.start < scene.start(scene.fault.reached + 1) or _is_odd(scene)]
    if not escapes:
        return None
    every = [Splice(*pair.span(), '""') for pair in _BACKSLASH_PAIR.finditer(scene.text) if pair[0] == '\\"']
    # A path that ends in a backslash is no escape, so all but any one of them may be meant.
    readings = [tuple(every), *(tuple(other for other in every if other != kept) for kept in every[:20])]
    cure = next((reading for reading in readings if reading and scene.parses(*reading)), ())
    if not cure and not re.search(r'\\"\w', scene.text):
        return None
    message = 'A backslash does not escape a quote in BBj; write the quote twice, as `""`.'
    return Mistake("string-escape", message, (cure or every)[0].start, cure)


def wrong_quotes(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    message = "Text goes in double quotes; single quotes are for mnemonics such as `'LF'`."
    if scene.word(at) == "`" and (text := _BACKTICKS.match(scene.text, scene.start(at))):
        cure = () if "${" in text[0] else (Splice(*text.span(), _double_quoted(text[0])),)
        return scene.mistake(at, "string-quotes", "Text goes in double quotes, not backticks.", *cure)
    if scene.word(at)[:1] != "'" or (scene.ends_value(at - 1) and scene.word(at - 1) not in (*VERBS, ")")):
        return None
    if scene.word(at) == "'":
        return None if _is_odd(scene) else scene.mistake(at, "string-quotes", message)
    # The line's other words in single quotes parse as mnemonics, but were written by the same hand.
    texts = [
        other
        for other in range(len(scene.spans))
        if scene.word(other)[0] == "'" != scene.word(other) and scene.word(other + 1) != "("
    ]
    doubtful = [other for other in texts if other != at and _LIKELY_MNEMONIC.fullmatch(scene.written(other))]
    cure = tuple(scene.replace(other, _double_quoted(scene.written(other))) for other in texts if other not in doubtful)
    is_sure = not doubtful or scene.word(scene.first) in VERBS
    return scene.mistake(at, "string-quotes", message, *(cure if is_sure and not _is_split(scene, at) else ()))


def unclosed_string(scene: Scene) -> Mistake | None:
    if not _is_odd(scene):
        return None
    lone = scene.parsed.words.index('"')
    costs = {reading: _oddness(scene, parsed) for reading, parsed in scene.viable(_with_a_quote(scene, lone)).items()}
    cure = cheapest(costs)
    opening = scene.text.rfind('"', 0, cure[0].start) if cure else scene.start(lone)
    if cure and scene.text.count('"', 0, cure[0].start) % 2 == 0:
        return Mistake("unclosed-string", 'This string has no opening `"`.', cure[0].start, cure)
    return Mistake("unclosed-string", 'This string has no closing `"`.', opening, cure)


def inner_quotes(scene: Scene) -> Mistake | None:
    """`"say "hi" now"`"""
    at = scene.fault.reached
    if scene.word(at - 1)[:1] != '"' or not scene.touches(at) or not is_plain_name(scene.word(at)):
        return None
    closing = scene.text.find('"', scene.start(at))
    inner = scene.text[scene.start(at) : closing]
    if closing < 0 or not re.fullmatch(r"[\w .#/-]+", inner) or scene.is_known(inner.lower()):
        return None
    message = 'A quote inside a string is written twice, as `""`.'
    return scene.mistake(at - 1, "string-escape", message, scene.before(at, '"'), Splice(closing, closing, '"'))


def _is_odd(scene: Scene) -> bool:
    return '"' in scene.parsed.words


def _is_split(scene: Scene, at: int) -> bool:
    """Whether an apostrophe has cut the text short, as in `'it isn't'` or `'it isn''t'`."""
    return scene.touches(at + 1) and (scene.word(at + 1)[0] == "'" or is_name(scene.word(at + 1)))


def _double_quoted(text: str) -> str:
    return '"' + text[1:-1].replace('"', '""') + '"'


def _with_a_quote(scene: Scene, lone: int) -> Iterator[Reading]:
    """The line with one more quote, wherever a string could end or begin."""
    text = scene.text
    first = scene.start(min(scene.first, lone))
    # A string may swallow the statements before the faulty one, so any of the line's strings could be to blame.
    first = min(first, text.index('"'))
    inside, counted = False, 0
    places = {match.start(): True for match in _STRING_END.finditer(text, first)}
    starts = {match.start() for match in _STRING_START.finditer(text, first)}
    starts |= {scene.start(at + 1) for at in range(lone) if scene.word(at) in VERBS and not scene.touches(at + 1)}
    for offset in sorted(places.keys() | starts):
        inside ^= text.count('"', counted, offset) % 2 == 1
        counted = offset
        if offset in (places if inside else starts):
            yield (Splice(offset, offset, '"'),)
    for match in re.finditer(r"'(?=\s*(?:[),;+]|$))", text):
        if text.count('"', 0, match.start()) % 2 == 1 and text.count("'", text.rindex('"', 0, match.end())) % 2:
            yield (Splice(*match.span(), '"'),)


def _oddness(scene: Scene, parsed: Parsed) -> int:
    """How much a reading's strings look like code, and its code like text."""
    cost = 0
    for at, (start, end) in enumerate(spans(parsed.line.text)):
        word = parsed.words[at]
        if word[0] == '"':
            text = word[1:-1]
            if scene.is_known(word):
                continue
            cost += 1 + 2 * len(_CODE_IN_TEXT.findall(text)) + 2 * abs(text.count("(") - text.count(")"))
            cost += 2 * (text.count("'") == 1 and text.endswith("'")) + 2 * ('""' in text) + 2 * text.endswith(";")
        elif (
            is_name(word)
            and word != COMMENT
            and "." not in parsed.line.text[start - 1 : start] + parsed.line.text[end : end + 1]
        ):
            cost += 3 * (is_plain_name(word) and not (word in KEYWORDS or word in FUNCTIONS or scene.is_known(word)))
    return cost
