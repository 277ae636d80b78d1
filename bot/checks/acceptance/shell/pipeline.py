"""Counts the lines that a pipeline of `grep`s would print."""

import asyncio
import math
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, filterfalse

from bot.checks.acceptance.amounts import SOME, Amount
from bot.checks.acceptance.outcome import Outcome, Undecided, code, counted, verdict
from bot.checks.acceptance.patterns import compile_glob, is_glob, require_affordable, utf8
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.search import Corpus, Hit
from bot.checks.acceptance.shell.grep import Grep
from bot.checks.acceptance.tasks import is_task_file

_MAX_LINES = 50_000


@dataclass(frozen=True)
class _Inputs:
    paths: tuple[str, ...]
    places: tuple[Place, ...]
    shows_names: bool

    def label(self, path: str) -> str:
        """The path as grep would print it, which is what a later filter sees."""
        for place in self.places:
            if not place.path or f"{path}/".startswith(f"{place.path}/"):
                return posixpath.join(place.name, path[len(place.path) :].lstrip("/")).rstrip("/").lstrip("/")
        return path


@dataclass
class _Tally:
    sure: int = 0
    doubtful: float = 0
    doubt: str = ""
    first: Hit | None = None
    is_partial: bool = False  # counting stopped once the answer was known


async def judge_search(greps: Sequence[Grep], amount: Amount, scope: Scope) -> Outcome:
    for grep in greps:
        grep.compiled()
    inputs = await _inputs(greps[0], scope)
    if missing := [place for place in inputs.places if place.kind == "missing"]:
        return missing[0].missing(wanted=len(inputs.places) == 1 and not amount.admits(0))
    if not inputs.paths:
        raise Undecided("The command has no file to search.")
    if "c" in greps[0].flags and len(inputs.paths) > 1:
        raise Undecided("`grep -c` on several files prints a number for each.")
    corpus = await scope.run.corpora.of(inputs.paths)
    outcome = await asyncio.to_thread(_judge, greps, amount, inputs, corpus, scope)
    meant = [grep.as_perhaps_meant(finds_none=bool(amount.admits(0))) for grep in greps]
    if meant != list(greps):
        other = await asyncio.to_thread(_judge, meant, amount, inputs, corpus, scope)
        if other.status != outcome.status:
            raise Undecided("This `grep` takes an operator such as `|` or `+` literally, which changes the result.")
    return replace(outcome, inferred=any(place.guessed for place in inputs.places))


async def _inputs(grep: Grep, scope: Scope) -> _Inputs:
    places: list[Place] = []
    for name in grep.operands or ("",):
        places += await _expanded(name, grep, scope) if is_glob(name) else [await scope.locate(name)]
    folders = [place for place in places if place.kind == "folder"]
    if folders and not ("r" in grep.flags and scope.run.head.complete):
        raise Undecided(f"{code(folders[0].name)} is a folder, which needs `-r` and the whole list of files.")
    paths = list(chain.from_iterable(scope.run.head.under(place.path) or (place.path,) for place in places))
    if len(places) > 1 and len(set(paths)) < len(paths):
        raise Undecided("The command names a file twice.")
    if grep.includes:
        included = [compile_glob(glob) for glob in grep.includes]
        paths = [path for path in paths if any(it.fullmatch(utf8(posixpath.basename(path))) for it in included)]
    shows_names = "h" not in grep.flags and bool("H" in grep.flags or folders or len(places) > 1)
    return _Inputs(tuple(filterfalse(scope.own_files.__contains__, paths)), tuple(places), shows_names)


async def _expanded(glob: str, grep: Grep, scope: Scope) -> list[Place]:
    """As a shell does it: from the task's folder, and with `-r` into the folders that match too."""
    scope.path_of(glob)
    paths = await scope.expand(f"./{glob}")
    if not posixpath.basename(glob).startswith("."):
        paths = tuple(path for path in paths if not posixpath.basename(path).startswith("."))
    if "r" in grep.flags:
        paths = tuple(dict.fromkeys((*paths, *await scope.expand(f"./{glob}/**"))))
    if not paths:
        raise Undecided(f"No file matches {code(glob)}.")
    start = len(scope.folder) + bool(scope.folder)
    return [Place(path[start:], path, "file") for path in paths]


def _judge(greps: Sequence[Grep], amount: Amount, inputs: _Inputs, corpus: Corpus, scope: Scope) -> Outcome:
    tally = _Tally()
    for path, unreadable in corpus.unread.items():
        tally.doubtful, tally.doubt = math.inf, f"{code(path)} is not read: {unreadable.reason.rstrip('.')}."
    if corpus.not_utf8 and not all(pattern.isascii() for grep in greps for pattern in grep.patterns):
        raise Undecided(f"{code(corpus.not_utf8[0])} is not UTF-8, so its other letters are unknown.")
    for grep in greps:
        require_affordable(grep.compiled(), corpus.size)
    _count(tally, _output(greps, inputs, corpus), amount, scope)
    holds = amount.admits(tally.sure, tally.sure + tally.doubtful)
    if holds is None:
        raise Undecided(tally.doubt)
    found = counted(tally.sure, "file" if "l" in greps[0].flags else "line")
    where = code(inputs.paths[0]) if len(inputs.paths) == 1 else counted(len(inputs.paths), "file")
    evidence = f"The search of {where} gives {'at least ' * tally.is_partial}{found}"
    evidence += "." if amount == SOME and holds else f"; wanted {amount}."
    return verdict(holds, evidence, *((tally.first.path, tally.first.line) if tally.first else (None, None)))


def _count(tally: _Tally, hits: Iterator[Hit], amount: Amount, scope: Scope) -> None:
    echo = utf8(scope.echo)
    for hit in hits:
        if hit.is_binary:
            tally.doubtful, tally.doubt = math.inf, f"{code(hit.path)} is binary, tokenized or saved as UTF-16."
        elif echo in hit.text or is_task_file(hit.path):
            tally.doubtful += 1
            tally.doubt = f"The result depends on {code(hit.path)}, which only lists tasks or quotes the criterion."
        else:
            tally.sure += 1
            tally.first = tally.first or hit
        if amount.admits(tally.sure, math.inf) is not None:
            tally.is_partial = True
            return


def _output(greps: Sequence[Grep], inputs: _Inputs, corpus: Corpus) -> Iterator[Hit]:
    first, *rest = greps
    pattern, inverted = first.compiled(), "v" in first.flags
    filters = [(grep.compiled(), "v" in grep.flags) for grep in rest]
    listed = None
    for examined, hit in enumerate(corpus.lines() if inverted else corpus.matching_lines(pattern)):
        if examined == _MAX_LINES:
            raise Undecided(f"The command goes through more than {_MAX_LINES:,} lines.")
        if (inverted and pattern.search(hit.text)) or hit.path == listed:
            continue
        listed = hit.path if "l" in first.flags else None
        printed = _printed(hit, first, inputs) if filters else b""
        if all((each.search(printed) is None) == drops_matches for each, drops_matches in filters):
            yield hit


def _printed(hit: Hit, grep: Grep, inputs: _Inputs) -> bytes:
    if "l" in grep.flags:
        return utf8(inputs.label(hit.path))
    name = f"{inputs.label(hit.path)}:" if inputs.shows_names else ""
    return utf8(f"{name}{hit.line}:" if "n" in grep.flags else name) + hit.text
