"""`test -f PATH` and its kin, and `wc -l PATH`."""

from bot.checks.acceptance.outcome import Outcome, Undecided, code, verdict
from bot.checks.acceptance.rules.existence import judge_place
from bot.checks.acceptance.scope import Place, Scope
from bot.checks.acceptance.shell.words import Stage

_NOUNS = {"-f": "file", "-s": "file", "-d": "folder"}


async def judge_file_test(words: Stage, scope: Scope, *, wanted: bool) -> Outcome:
    match words:
        case ("test", *arguments) | ("[", *arguments, "]") | ("[[", *arguments, "]]"):
            negated = arguments[:1] == ["!"]
            arguments = arguments[negated:]
        case _:
            raise Undecided("The `[` is not closed.")
    if len(arguments) != 2 or arguments[0] not in (*_NOUNS, "-e") or not arguments[1]:
        raise Undecided("Of `test`, only `-f`, `-d`, `-e` and `-s` with one path are understood.")
    (flag, name), wanted = arguments, wanted != negated
    place = await scope.locate(name)
    if place.guessed:
        raise Undecided(f"There is no {code(name)}, but it may mean {code(place.path)}. Give the exact path.")
    noun = _NOUNS.get(flag, "folder" if place.kind == "folder" else "file")
    if flag == "-s" and place.kind == "file":
        is_filled = bool((await scope.text(place)).content)
        return verdict(is_filled == wanted, f"{code(place.path)} is {'not ' * is_filled}empty.", place.path)
    return await judge_place(place, scope, wanted, noun)


async def count_lines(name: str, scope: Scope) -> tuple[Place, int | None]:
    """As `wc` does, which leaves out a last line that has no line end. None if there is no such file."""
    place = await scope.locate(name)
    return place, None if place.kind == "missing" else (await scope.text(place)).content.count(b"\n")
