"""`README.md` contains `Credit hold`, or matches /a regex/, or is not empty."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace

from bot.checks.acceptance.amounts import AMOUNT, NONE, SOME
from bot.checks.acceptance.files import Text
from bot.checks.acceptance.names import looks_like_a_path
from bot.checks.acceptance.outcome import Outcome, Undecided, all_of, code, counted, settled, verdict
from bot.checks.acceptance.patterns import Pattern, compile_pattern, is_glob, require_affordable
from bot.checks.acceptance.rules.existence import judge_place
from bot.checks.acceptance.rules.literals import bounded, judge_literal, without_echoes
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.shell.grep import Grep
from bot.checks.acceptance.shell.pipeline import judge_search
from bot.checks.acceptance.wording import (
    AND,
    CODE_WORD,
    IS,
    IS_NOT,
    LITERAL,
    MODAL,
    NOT,
    PATHS,
    REGEX,
    SUBJECT_OR_SAME,
    Clause,
    Rule,
)

_TEXT_NOUN = r"(?:the (?:exact |literal )?(?:text|string|phrase|(?P<whole_word>word)|(?P<whole_line>line))s? )"
# One list takes one conjunction: "`a` and `b` or `c`" has two meanings.
TEXTS = rf"(?P<texts>{LITERAL}(?:(?:, {LITERAL})*(?P<either>,? n?or {LITERAL})|(?:{AND}{LITERAL})*))"
CONTAINS = (
    rf"{MODAL}{NOT}?(?:contains?|includes?|(?P<speaks>mentions?|says?))"
    r"(?P<none> no| neither)?(?: either)?(?(negated)|(?: both)?)"
)
MATCHES = (
    rf"{MODAL}{NOT}?(?:match(?:es)?|(?:contains?|has|have) (?:a line|text) matching)"
    rf"(?P<called_regex> (?:the )?(?:regex|regexp|pattern|regular expression))? (?P<regex>{REGEX})"
)
_IN_PATHS = rf"(?:anywhere )?(?:in|under) (?P<paths>{PATHS})"
_BYTES_SEARCHED_IN_PLACE = 50_000  # more could hold up the event loop
_PROSE_ENDINGS = (".md", ".mdx", ".rst", ".txt")
_SLASHED = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)


def pattern_of(clause: Clause) -> Pattern:
    slashed = _SLASHED.fullmatch(clause.words("regex"))
    if not (slashed or clause.says("called_regex")):
        raise Undecided(f"{code(clause.words('regex'))} may not be a pattern. Write a pattern as `/regex/`.")
    source, flags = slashed.groups() if slashed else (clause.words("regex"), "")
    if not set(flags) <= set("gimsu"):
        raise Undecided(f"The pattern's flags {code(flags)} are not supported.")
    pattern = compile_pattern(f"(?s){source}" if "s" in flags else source, ignore_case="i" in flags)
    if pattern.search(b""):
        raise Undecided("The pattern matches even where there is no text, so it shows nothing.")
    return pattern


def any_or_all(outcomes: list[Outcome], clause: Clause, wanted: bool) -> Outcome:
    met = [outcome for outcome in outcomes if outcome.status == "met"]
    if wanted and clause.says("either") and (better := met or [o for o in outcomes if o.status != "failed"]):
        return better[0]
    return all_of(outcomes)


async def _in_each_file(clause: Clause, scope: Scope, judge: Callable[[str, Text], Outcome], wanted: bool) -> Outcome:
    async def judge_file(place: Place) -> Outcome:
        if place.kind == "missing":
            return place.missing(wanted=wanted)
        text = await scope.text(place)
        is_large = len(text.content) > _BYTES_SEARCHED_IN_PLACE
        return await asyncio.to_thread(judge, place.path, text) if is_large else judge(place.path, text)

    async def judge_name(name: str) -> Outcome:
        outcomes = await scope.for_each(name, judge_file)
        if wanted and not clause.says("every") and {"met", "failed"} <= {outcome.status for outcome in outcomes}:
            raise Undecided(f"This holds for some of {code(name)} only. Write `every` if it must hold for all.")
        return all_of(outcomes)

    return all_of([await settled(judge_name(name)) for name in clause.paths])


async def _contains(clause: Clause, scope: Scope) -> Outcome:
    wanted, literals = clause.wanted, clause.items("texts")
    if len(clause.paths) == 1 and not is_glob(clause.paths[0]):
        place = await scope.locate(clause.paths[0])
        if place.kind == "folder" and all(map(looks_like_a_path, literals)):
            entries = [await settled(_holds_file(place, name, scope, wanted)) for name in literals]
            return any_or_all(entries, clause, wanted)

    def judge(path: str, text: Text) -> Outcome:
        outcomes = [judge_literal(literal, path, text, clause, scope) for literal in literals]
        return any_or_all(outcomes, clause, wanted)

    return await _in_each_file(clause, scope, judge, wanted)


async def _holds_file(folder: Place, name: str, scope: Scope, wanted: bool) -> Outcome:
    scope.path_of(name)
    if not wanted:
        raise Undecided(f"It is not clear whether {code(name)} is a file or text in {code(folder.path)}.")
    return await judge_place(await scope.locate(f"./{folder.name.rstrip('/')}/{name}"), scope, True, "")


async def _matches(clause: Clause, scope: Scope) -> Outcome:
    pattern, shown = pattern_of(clause), code(clause.words("regex"))

    def judge(path: str, text: Text) -> Outcome:
        if not (text.is_utf8 or clause.words("regex").isascii()):
            return Outcome("needs_person", f"{code(path)} is not UTF-8, so its other letters are unknown.", path)
        require_affordable(pattern, len(text.content))
        if not (match := pattern.search(text.content)):
            return verdict(not clause.wanted, f"{code(path)} does not match {shown}.", path)
        if clause.wanted and not (match := pattern.search(without_echoes(text, scope))):
            return Outcome("needs_person", f"{code(path)} matches only where it quotes the criterion.", path)
        return verdict(clause.wanted, f"{code(path)} matches {shown}.", path, text.line_at(match.start()))

    return await _in_each_file(clause, scope, judge, clause.wanted)


async def _appears(clause: Clause, scope: Scope) -> Outcome:
    """The same with the text first, where the place may also be a folder."""

    async def judge(name: str) -> Outcome:
        if is_glob(name) or (await scope.locate(name)).kind != "folder":
            return await _contains(replace(clause, paths=[name]), scope)
        wanted = clause.wanted
        searches = (
            Grep((bounded(literal, clause),), "E", (name,), frozenset("r")) for literal in clause.items("texts")
        )
        outcomes = [await judge_search([search], SOME if wanted else NONE, scope) for search in searches]
        return any_or_all(outcomes, clause, wanted)

    return all_of([await settled(judge(name)) for name in clause.paths])


async def _is_empty(clause: Clause, scope: Scope) -> Outcome:
    def judge(path: str, text: Text) -> Outcome:
        if text.content and not text.content.strip():
            return Outcome("needs_person", f"{code(path)} holds only white space.", path)
        state = "not empty" if text.content else "empty"
        return verdict(bool(text.content) != clause.wanted, f"{code(path)} is {state}.", path)

    return await _in_each_file(clause, scope, judge, True)


async def _has_lines(clause: Clause, scope: Scope) -> Outcome:
    def judge(path: str, text: Text) -> Outcome:
        evidence = f"{code(path)} has {counted(len(text.lines), 'line')}; wanted {clause.amount}."
        return verdict(bool(clause.amount.admits(len(text.lines))), evidence, path)

    return await _in_each_file(clause, scope, judge, True)


def _is_about_text(clause: Clause) -> bool:
    """Not a definition, as in "`release` is in `a.bbj`", nor a file, as in "`a.bbj` is in `src`"."""
    texts, paths = clause.items("texts"), clause.paths
    if any(map(looks_like_a_path, texts)) or not all(looks_like_a_path(path) and path[-1] != "/" for path in paths):
        return False
    return all(" " in text for text in texts) or all(path.lower().endswith(_PROSE_ENDINGS) for path in paths)


RULES = (
    Rule(
        "contains",
        rf"{_TEXT_NOUN}?{TEXTS} (?:(?:{IS}|(?P<negated>{IS_NOT}))(?: present)? in|{MODAL}exists? in"
        rf"|(?P<absent>{IS} (?:removed|absent|gone) from)) (?P<paths>{PATHS})",
        _appears,
        applies=_is_about_text,
    ),
    Rule(
        "contains",
        rf"{SUBJECT_OR_SAME}(?:(?:contains?|has|have) (?P<negated>no) (?:references? to|mentions? of)"
        rf"|(?P<none>(?:does not|no longer) (?:references?|refers? to))) {TEXTS}",
        _contains,
    ),
    Rule(
        "contains",
        rf"{SUBJECT_OR_SAME}(?:contains?|has|have) (?P<negated>no) (?P<texts>{LITERAL}|{CODE_WORD}) references",
        _contains,
    ),
    Rule("contains", rf"{SUBJECT_OR_SAME}{CONTAINS} {_TEXT_NOUN}?{TEXTS}(?: any ?more| anywhere)?", _contains),
    Rule("contains", rf"{SUBJECT_OR_SAME}{MODAL}{NOT}?(?:has|have) {_TEXT_NOUN}{TEXTS}", _contains),
    Rule("contains", rf"{_TEXT_NOUN}?{TEXTS} {MODAL}{NOT}?(?:appears?|occurs?) {_IN_PATHS}", _appears),
    Rule(
        "contains",
        rf"{_TEXT_NOUN}?{TEXTS} (?:{IS}|(?P<negated>{IS_NOT})) (?:(?P<speaks>mentioned)|found) {_IN_PATHS}",
        _appears,
    ),
    Rule("contains", rf"(?P<negated>no) files? {_IN_PATHS} (?:contains?|mentions?) {_TEXT_NOUN}?{TEXTS}", _appears),
    Rule(
        "contains",
        rf"(?:there (?:is|are) )?(?P<negated>no) (?:remaining )?(?:references? to|mentions? of|occurrences? of) "
        rf"{TEXTS} (?:remains? )?{_IN_PATHS}",
        _appears,
    ),
    Rule("matches", rf"{SUBJECT_OR_SAME}{MATCHES}", _matches),
    Rule("empty", rf"{SUBJECT_OR_SAME}(?:{IS} |(?P<negated>{IS_NOT} |{IS} non-?))empty", _is_empty),
    Rule(
        "line-count",
        rf"{SUBJECT_OR_SAME}(?:{MODAL}(?:has|have|contains?)|{IS}) (?P<amount>{AMOUNT}) lines?(?: long)?",
        _has_lines,
    ),
)
