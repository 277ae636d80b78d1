"""`src/hold.bbj` defines method `release`, and compiles."""

import re
from functools import partial

from bot.checks.acceptance.outcome import Outcome, Undecided, all_of, code, verdict
from bot.checks.acceptance.programs import Program, Symbol
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.wording import (
    AND,
    CLEANLY,
    IN_FILE,
    IS,
    IS_NOT,
    LITERAL,
    MODAL,
    NOT,
    SUBJECT_OR_SAME,
    Clause,
    Rule,
)

_KINDS = r"(?:class(?:es)?|interfaces?|methods?|fields?|labels?|functions?)"
# Without quotes, a word is a name only if it cannot be English: "defines class methods" names no class.
_BARE_NAME = r"(?:[\w.]++[$!%]?\(\)|\w++[$!%]|(?-i:(?=\w*[A-Z_0-9])\w++))"
_NAME = rf"(?>{LITERAL}|{_BARE_NAME})"
_NAMES = rf"(?P<names>{_NAME}(?:{AND}{_NAME})*)"
_ARTICLE = r"(?:(?:the|an?) )?"
_KIND_FIRST = rf"{_ARTICLE}(?P<kind>{_KINDS}) (?:(?:named|called) )?(?:{_NAMES}|(?P<word>\w++))"
_KIND_LAST = rf"{_ARTICLE}{_NAMES} (?P<kind>{_KINDS})"
_DEFINES = rf"{MODAL}{NOT}?(?:defines?|declares?)"
_HAS = rf"{MODAL}{NOT}?(?:defines?|declares?|contains?|has|have)(?P<none> no)?"
_IS_DEFINED = rf"(?:{IS}|(?P<negated>{IS_NOT})) (?:defined|declared)"
_IS_THERE = (
    rf"(?:{_IS_DEFINED}|{MODAL}(?P<none>(?:does not|do not|no longer) )?exists?"
    rf"|(?P<absent>(?:{IS} )?(?:removed|deleted)))"
)
_IDENTIFIER = re.compile(r"(?:(?P<owner>\w+)(?:\.|::))?#?(?P<name>\w+[$!%]?)(?:\(\)|:)?")
_SUFFIXES = "$!%"


async def _defines(clause: Clause, scope: Scope) -> Outcome:
    kind = re.sub(r"(?<=ss)es$|(?<!s)s$", "", clause.words("kind").lower())
    classes = _classes_before(clause) if kind in ("method", "field") and clause.wanted else []

    async def judge(written: str, place: Place) -> Outcome:
        if place.kind == "missing":
            return place.missing(wanted=clause.wanted)
        program = await scope.run.programs.parsed(place.path, await scope.text(place))
        outcome = _judge_symbol(written, kind, classes, place.path, program, wanted=clause.wanted)
        if clause.says("word") and (outcome.status == "failed") == clause.wanted:
            raise Undecided(f"{code(written)} may not be a name. Put a name between backticks.")
        return outcome

    judges = [partial(judge, name) for name in _names(clause)]
    return all_of([outcome for path in clause.paths for each in judges for outcome in await scope.for_each(path, each)])


def _classes_before(clause: Clause) -> list[str]:
    """In "defines class `Hold` and method `release`", the method is meant to be that class's."""
    earlier = clause.previous
    if earlier is None or earlier.rule.name != clause.rule.name or earlier.paths != clause.paths:
        return []
    is_class = earlier.wanted and earlier.words("kind").lower().startswith(("class", "interface"))
    return _names(earlier) if is_class else _classes_before(earlier)


def _names(clause: Clause) -> list[str]:
    return clause.items("names") or [clause.words("word")]


def _judge_symbol(written: str, kind: str, classes: list[str], path: str, program: Program, *, wanted: bool) -> Outcome:
    identifier = _IDENTIFIER.fullmatch(written)
    if not identifier:
        raise Undecided(f"{code(written)} is more than a name.")
    name, owner = identifier["name"], identifier["owner"]
    similar = [symbol for symbol in program.symbols if _stem(symbol.name) == _stem(name) or _is_fn(symbol, name)]
    of_kind = [symbol for symbol in similar if kind in ("", symbol.kind) and owner in (None, symbol.owner)]
    for symbol in of_kind:
        is_sound = not symbol.is_local and symbol.line not in program.faulty_lines
        if is_sound and _is_named(symbol, name, program) and (not classes or symbol.owner in classes):
            return verdict(wanted, f"{code(path)} defines {symbol.kind} {code(symbol.name)}.", path, symbol.line)
    near = of_kind or [symbol for symbol in similar if not wanted and _may_pass_for(kind, symbol, program)]
    if near:
        found = f"{near[0].kind} {code(near[0].name)}" + (f" in {code(near[0].owner)}" if near[0].owner else "")
        return Outcome(
            "needs_person", f"{code(path)} has {found}, which is not quite what is asked.", path, near[0].line
        )
    if program.error and not (wanted and program.is_bbj):
        raise Undecided(f"{code(path)} does not parse at line {program.error[0]}, so a definition may be missed.")
    if not kind and not (wanted and program.is_bbj and name[-1] not in _SUFFIXES):
        raise Undecided(f"{code(path)} has no class, method, field, label or function {code(name)}. Say which it is.")
    return verdict(not wanted, f"{code(path)} defines no {kind or 'symbol'} {code(written)}.", path)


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


async def _compiles(clause: Clause, scope: Scope) -> Outcome:
    async def judge(place: Place) -> Outcome:
        if place.kind == "missing":
            return place.missing(wanted=True)
        program = await scope.run.programs.parsed(place.path, await scope.text(place))
        if program.error is None:
            return verdict(True, f"{code(place.path)} compiles, by {program.checked_by}.", place.path)
        line, message = program.error
        evidence = f"{code(place.path)} has an error on line {line}, by {program.checked_by}: {message}"
        return Outcome("failed", evidence, place.path, line)

    return all_of([outcome for name in clause.paths for outcome in await scope.for_each(name, judge)])


RULES = (
    Rule("defines", rf"{SUBJECT_OR_SAME}{_HAS} {_KIND_FIRST}", _defines),
    Rule("defines", rf"{SUBJECT_OR_SAME}{_HAS} {_KIND_LAST}", _defines),
    Rule("defines", rf"{SUBJECT_OR_SAME}{_DEFINES} {_NAMES}", _defines),
    Rule("defines", _KIND_FIRST, _defines, continues=True),
    Rule("defines", _KIND_LAST, _defines, continues=True),
    Rule("defines", rf"{_KIND_FIRST} {_IS_THERE} {IN_FILE}", _defines),
    Rule("defines", rf"{_KIND_LAST} {_IS_THERE} {IN_FILE}", _defines),
    Rule("defines", rf"{_NAMES} {_IS_DEFINED} {IN_FILE}", _defines),
    Rule("defines", rf"{_NAMES} {_IS_THERE} {IN_FILE}", _defines, applies=_names_calls),
    Rule(
        "compiles",
        rf"{SUBJECT_OR_SAME}{MODAL}(?:compiles?{CLEANLY}|(?:has|have) no (?:syntax|compile) errors)",
        _compiles,
    ),
)
