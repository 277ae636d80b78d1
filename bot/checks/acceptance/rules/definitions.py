"""`src/hold.bbj` defines method `release`."""

import re
from dataclasses import dataclass
from functools import partial

from bot.checks.acceptance.files import Text
from bot.checks.acceptance.outcome import Outcome, Undecided, all_of, code, verdict
from bot.checks.acceptance.patterns import utf8
from bot.checks.acceptance.programs import Program, Symbol
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.wording import (
    AND,
    IN_FILE,
    IS,
    IS_NOT,
    LITERAL,
    MODAL,
    NOT,
    PATHS,
    SUBJECT_OR_SAME,
    Clause,
    Rule,
)

_KINDS = r"(?:class(?:es)?|interfaces?|methods?|fields?|labels?|functions?|constants?|variables?)"
_KIND = rf"(?:(?P<modifiers>(?:public|private|protected)(?: static)?|static) )?(?P<kind>{_KINDS})"
# Without quotes, a word is a name only if it cannot be English: "defines class methods" names no class.
_BARE_NAME = r"(?:[\w.]++[$!%]?\(\)|\w++[$!%]|(?-i:(?=\w*[A-Z_0-9])\w++))"
_NAME = rf"(?>{LITERAL}|{_BARE_NAME})"
_NAMES = rf"(?P<names>{_NAME}(?:{AND}{_NAME})*)"
_ARTICLE = r"(?:(?:the|an?) )?"
_KIND_FIRST = rf"{_ARTICLE}{_KIND}(?P<name_follows> (?:named |called )?)(?:{_NAMES}|(?P<word>\w++))"
_KIND_LAST = rf"{_ARTICLE}{_NAMES} {_KIND}"
_DEFINES = rf"{MODAL}{NOT}?(?:defines?|declares?)"
_HAS = rf"{MODAL}{NOT}?(?:defines?|declares?|contains?|has|have)(?P<none> no)?"
_IS_DEFINED = rf"(?:{IS}|(?P<negated>{IS_NOT})) (?:defined|declared)"
_IS_THERE = (
    rf"(?:{_IS_DEFINED}|{MODAL}(?P<none>(?:does not|do not|no longer) )?exists?"
    rf"|(?P<absent>(?:{IS} )?(?:removed|deleted)))"
)
_IDENTIFIER = re.compile(r"(?:(?P<owner>\w+)(?:\.|::))?#?(?P<name>\w+[$!%]?)(?:\(\)|:)?")
_SUFFIXES = "$!%"


@dataclass(frozen=True, slots=True)
class _Sought:
    name: str
    kind: str  # empty if the sentence does not say
    owner: str | None  # as in `Hold.release`
    classes: list[str]  # that the sentence has just spoken of
    modifiers: frozenset[str]
    wanted: bool


async def _defines(clause: Clause, scope: Scope) -> Outcome:
    async def judge(written: str, place: Place) -> Outcome:
        if place.kind == "missing":
            return place.missing(wanted=clause.wanted)
        text, sought = await scope.text(place), _sought(written, clause)
        outcome = None
        if scope.run.programs.can_parse(place.path):
            outcome = _judge_symbol(sought, place.path, await scope.run.programs.parsed(place.path, text))
        outcome = outcome or _judge_by_absence(sought, place.path, text)
        if _may_be_english(written, clause) and (outcome.status == "failed") == clause.wanted:
            raise Undecided(f"{code(written)} may not be a name. Put a name between backticks.")
        return outcome

    judges = [partial(judge, name) for name in _names(clause)]
    return all_of([outcome for path in clause.paths for each in judges for outcome in await scope.for_each(path, each)])


def _may_be_english(name: str, clause: Clause) -> bool:
    """As in "has class documentation" and "has no Java classes"."""
    if clause.says("word"):
        return not clause.words("name_follows").strip()
    is_bare = name in (clause.groups["names"] or "")
    return is_bare and not clause.says("name_follows") and re.fullmatch(r"[A-Z][A-Za-z0-9]*", name) is not None


def _sought(written: str, clause: Clause) -> _Sought:
    identifier = _IDENTIFIER.fullmatch(written)
    if not identifier:
        raise Undecided(f"{code(written)} is more than a name.")
    kind = re.sub(r"(?<=ss)es$|(?<!s)s$", "", clause.words("kind").lower()).replace("constant", "variable")
    classes = _classes_before(clause) if kind in ("method", "field") and clause.wanted else []
    modifiers = frozenset(clause.words("modifiers").lower().split())
    owner = clause.words("owner") or identifier["owner"]
    if identifier["owner"] not in (None, owner):
        raise Undecided("The sentence names two classes for one member.")
    return _Sought(identifier["name"], kind, owner, classes, modifiers, clause.wanted)


def _classes_before(clause: Clause) -> list[str]:
    """In "defines class `Hold` and method `release`", the method is meant to be that class's."""
    earlier = clause.previous
    if earlier is None or earlier.rule.name != clause.rule.name or earlier.paths != clause.paths:
        return []
    if earlier.says("owner"):
        return [earlier.words("owner")]
    is_class = earlier.wanted and earlier.words("kind").lower().startswith(("class", "interface"))
    return _names(earlier) if is_class else _classes_before(earlier)


def _names(clause: Clause) -> list[str]:
    return clause.items("names") or [clause.words("word")]


def _judge_symbol(sought: _Sought, path: str, program: Program) -> Outcome | None:
    """None if the outline lacks the name and would not list every such thing."""
    name, kind, wanted = sought.name, sought.kind, sought.wanted
    similar = [symbol for symbol in program.symbols if _stem(symbol.name) == _stem(name) or _is_fn(symbol, name)]
    of_kind = [symbol for symbol in similar if kind in ("", symbol.kind) and sought.owner in (None, symbol.owner)]
    for symbol in of_kind:
        if _is_exactly(sought, symbol, program):
            return verdict(wanted, f"{code(path)} defines {symbol.kind} {code(symbol.name)}.", path, symbol.line)
    if near := of_kind or [symbol for symbol in similar if not wanted and _may_pass_for(kind, symbol, program)]:
        found = f"{near[0].kind} {code(near[0].name)}" + (f" in {code(near[0].owner)}" if near[0].owner else "")
        evidence = f"{code(path)} has {found}, which is not quite what is asked."
        return Outcome("needs_person", evidence, path, near[0].line)
    if program.error and not (wanted and program.is_bbj):
        raise Undecided(f"{code(path)} does not parse at line {program.error[0]}, so a definition may be missed.")
    if kind == "variable" or not (kind or (wanted and program.is_bbj and name[-1] not in _SUFFIXES)):
        return None
    shown = f"{sought.owner}.{name}" if sought.owner else name
    return verdict(not wanted, f"{code(path)} defines no {kind or 'symbol'} {code(shown)}.", path)


def _judge_by_absence(sought: _Sought, path: str, text: Text) -> Outcome:
    """In any language, a file that lacks a name does not define it."""
    if not sought.name.isascii() or utf8(_stem(sought.name)) in text.content.lower():
        raise Undecided(
            f"{code(sought.name)} occurs in {code(path)}, and no parser shows it to be a definition. "
            "Classes, methods, fields, labels and functions are read from BBj and Python."
        )
    return verdict(not sought.wanted, f"{code(sought.name)} does not occur in {code(path)}.", path)


def _is_exactly(sought: _Sought, symbol: Symbol, program: Program) -> bool:
    is_sound = not symbol.is_local and symbol.line not in program.faulty_lines
    is_placed = not sought.classes or symbol.owner in sought.classes
    return is_sound and is_placed and sought.modifiers <= symbol.modifiers and _is_named(symbol, sought.name, program)


def _may_pass_for(kind: str, symbol: Symbol, program: Program) -> bool:
    """People say "function" for a method, and Python can bind any name to anything."""
    return not program.is_bbj or {kind, symbol.kind} <= {"method", "function"}


def _stem(name: str) -> str:
    return name.rstrip(_SUFFIXES).lower()


def _is_fn(symbol: Symbol, name: str) -> bool:
    return symbol.kind == "function" and _stem(symbol.name) == f"fn{_stem(name)}"


def _is_named(symbol: Symbol, name: str, program: Program) -> bool:
    defined = symbol.name if name[-1] in _SUFFIXES else symbol.name.rstrip(_SUFFIXES)
    if program.is_bbj and symbol.kind in ("field", "label", "function"):
        return defined.lower() == name.lower()
    return defined == name


def _names_calls(clause: Clause) -> bool:
    return all(name.endswith("()") for name in clause.items("names")) and clause.wanted


RULES = (
    Rule("defines", rf"{SUBJECT_OR_SAME}{_HAS} {_KIND_FIRST}", _defines),
    Rule("defines", rf"{SUBJECT_OR_SAME}{_HAS} {_KIND_LAST}", _defines),
    Rule("defines", rf"{SUBJECT_OR_SAME}{_DEFINES} {_NAMES}", _defines),
    Rule(
        "defines",
        rf"(?:the )?class (?P<owner>{_NAME}) in (?P<paths>{PATHS}) {_HAS} {_KIND_FIRST}",
        _defines,
        applies=lambda clause: clause.wanted,
    ),
    Rule("defines", _KIND_FIRST, _defines, continues=True),
    Rule("defines", _KIND_LAST, _defines, continues=True),
    Rule("defines", rf"{_KIND_FIRST} {_IS_THERE} {IN_FILE}", _defines),
    Rule("defines", rf"{_KIND_LAST} {_IS_THERE} {IN_FILE}", _defines),
    Rule("defines", rf"{_NAMES} {_IS_DEFINED} {IN_FILE}", _defines),
    Rule("defines", rf"{_NAMES} {_IS_THERE} {IN_FILE}", _defines, applies=_names_calls),
)
