"""Strings with the wrong quotes, or too few of them."""

import re
from collections.abc import Iterator

from bot.bbj.lexer import is_name, is_plain_name
from bot.bbj.lines import Splice
from bot.bbj.mistakes.scene import Mistake, Reading, Scene, cheapest
from bot.bbj.parser.verbs import VERBS
from bot.bbj.parser.vocabulary import FUNCTIONS, KEYWORDS
from bot.bbj.reading import Parsed

_LIKELY_MNEMONIC = re.compile(r"'(?:[-+]?[A-Z][A-Z0-9_]*|[a-z]{2})'")
_STRAY_QUOTE_COST = 3
_STRAY = re.compile(r'(?<=\w[$!])"|"(?=")')  # after a variable, or typed twice
_LAST_VARIABLE = re.compile(r"\w+[$!]$")
_BACKTICKS = re.compile(r"`[^`]*`")
_ESCAPE = re.compile(r'\\"')
_END_OF_PATH = re.compile(r'(?<=[\w:"])\\"\s*(?:[+,;)=]|$)')

# Where a string could end and begin. Spaces round an operator are taken to be alike on both sides, if they can be.
_STRING_END = re.compile(
    r"""(?=[),;\]]|:\S|[ ],[ ])
      | (?<![<>])(?=(?:[+=]|<>)(?![ ]))
      | (?<![ <>])(?=[+=<>])
      | (?=[ ](?:[+=<>]|<>)[ ])
      | (?=[ ](?:then|else|and|or|fi|endif|to|goto|gosub|rem)\b)
      | $""",
    re.IGNORECASE | re.VERBOSE,
)
_STRING_START = re.compile(r"(?<=[(,=+:>])(?! )|(?<=[(,=+>] )|(?<=[^ ][(=+])|(?<=\))(?=[\w./])")
_CODE_IN_TEXT = re.compile(
    r"""[a-z_]\w*+[$!](?=[-+.,;()\[\] =]|$) | \berr= | ;[ ]*rem\b | [ ]then\b
      | (?:\b(?:str|cvs|num|pgm|chr|stbl|len|fill|date)|[#.]\w++)\(
      | ^[ ]?[+,] | [+,][ ]?$ | ;$""",
    re.VERBOSE,
)


def backslash_escape(scene: Scene) -> Mistake | None:
    text = scene.text
    escapes = [Splice(*escape.span(), '""') for escape in _ESCAPE.finditer(text)]
    if not escapes or text.count('"', 0, escapes[0].start) % 2 == 0:
        return None
    if escapes[0].start > scene.start(scene.fault.reached + 1) and not _is_odd(scene):
        return None
    # A path that ends in a backslash is no escape.
    sure = tuple(escape for escape in escapes if not _END_OF_PATH.match(text, escape.start))
    if not sure:
        return None
    readings = [
        tuple(escapes),
        *(tuple(other for other in escapes if other != kept) for kept in escapes[:20] if kept not in sure),
    ]
    viable = list(scene.viable(readings[:1]) or scene.viable(readings[1:]))
    message = 'A backslash does not escape a quote in BBj; write the quote twice, as `""`.'
    return Mistake("string-escape", message, sure[0].start, viable[0] if len(viable) == 1 else ())


def wrong_quotes(scene: Scene) -> Mistake | None:
    at = scene.fault.reached
    message = "Text goes in double quotes; single quotes are for mnemonics such as `'LF'`."
    if scene.word(at) == "`" and (text := _BACKTICKS.match(scene.text, scene.start(at))):
        requoted = Splice(*text.span(), _double_quoted(text[0]))
        mistake = scene.mistake(at, "string-quotes", "Text goes in double quotes, not backticks.", requoted)
        return mistake._replace(tentative="${" in text[0])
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
    # The quote may be one too many, if closing it would make a string of what is plainly code.
    strays = {scene.start(lone): _STRAY_QUOTE_COST} | {stray.start(): 1 for stray in _STRAY.finditer(scene.text)}
    for reading, parsed in scene.viable((Splice(offset, offset + 1, ""),) for offset in strays).items():
        costs[reading] = _oddness(scene, parsed) + strays[reading[0].start]
    cure = cheapest(costs)
    last_word = _LAST_VARIABLE.search(scene.text, max(cure[0].start - 80, 0), cure[0].start) if cure else None
    if last_word and scene.is_known(last_word[0].lower()) and scene.text.count('"', 0, cure[0].start) % 2:
        cure = ()  # `"Name: name$` lacks a `+` as well
    if cure and not cure[0].text:
        return Mistake("unclosed-string", "This quote has no partner.", cure[0].start, cure)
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
    # A string may have swallowed statements, so any of the line's could be to blame.
    first = min(scene.start(min(scene.first, lone)), text.index('"'))
    ends = {match.start() for match in _STRING_END.finditer(text, first)}
    starts = {match.start() for match in _STRING_START.finditer(text, first)}
    starts |= {scene.start(at + 1) for at in range(lone) if scene.word(at) in VERBS and not scene.touches(at + 1)}
    inside, counted = text.count('"', 0, first) % 2 == 1, first
    for offset in sorted(ends | starts):
        inside ^= text.count('"', counted, offset) % 2 == 1
        counted = offset
        if offset in (ends if inside else starts):
            yield (Splice(offset, offset, '"'),)
    if text.count("'") % 2:
        # One of the pair may be a single quote.
        yield from ((Splice(*match.span(), '"'),) for match in re.finditer(r"'(?=\s*(?:[),;+]|$))|(?<=[(,=+ ])'", text))


def _oddness(scene: Scene, parsed: Parsed) -> int:
    """How much a reading's strings look like code, and its code like text."""
    words = parsed.words
    strings = [word for word in words if word[:1] == '"']
    new = [string[1:-1] for string in strings if not scene.is_known(string) or string == '""']
    cost = len(new) + 2 * sum(len(_CODE_IN_TEXT.findall(text)) for text in new if len(text) > 2)
    cost += 2 * sum(text.count('""') % 2 for text in new)
    every = "".join(strings)
    cost += 2 * abs(every.count("(") - every.count(")")) + every.count("'") % 2
    for before, word, after in zip(("", *words), words, words[1:], strict=False):
        cost += 3 * (word == '""' and "+" in (before, after))
        if word.isalpha() and "." not in (before, after) and before != "*":
            cost += 3 * (
                word not in KEYWORDS and word not in FUNCTIONS and word not in VERBS and not scene.is_known(word)
            )
    return cost
