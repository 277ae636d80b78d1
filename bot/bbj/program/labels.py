"""Labels and user functions: each one that is used must be defined."""

from collections.abc import Iterator, Sequence

from bot.bbj.parser.cursor import Mark, Role
from bot.bbj.parser.vocabulary import SYMBOLIC_LABELS
from bot.bbj.problems import Problem, problem_at, quoted, respelt
from bot.bbj.reading import Parsed
from bot.bbj.spelling import nearest

# Looking for the name that was meant costs a pass over all names, so only so many are looked for.
_MAX_SEARCHES = 100


def marked(lines: Sequence[Parsed], role: Role) -> Iterator[tuple[Parsed, Mark]]:
    return ((parsed, mark) for parsed in lines for mark in parsed.marks if mark.role == role)


def undefined(lines: Sequence[Parsed], use: Role, definition: Role) -> list[tuple[Parsed, Mark]]:
    defined = {mark.word for _, mark in marked(lines, definition)}
    return [(parsed, mark) for parsed, mark in marked(lines, use) if mark.word not in defined]


def undefined_labels(lines: Sequence[Parsed]) -> Iterator[Problem]:
    labels = {mark.word: (parsed, mark) for parsed, mark in marked(lines, "label")}
    for count, (parsed, mark) in enumerate(undefined(lines, "jump", "label")):
        message = "The label {found} is not defined."
        similar = nearest(mark.word, labels) if count < _MAX_SEARCHES else []
        meant = [labels[name][0].written(labels[name][1].at) for name in similar]
        if mark.word in SYMBOLIC_LABELS:
            meant.append("*" + parsed.written(mark.at))
        if meant:
            message += f" Did you mean {' or '.join(map(quoted, meant[:3]))}?"
        cure = [respelt(parsed, mark.at, meant[0])] if len(meant) == 1 else []
        yield problem_at(parsed, mark.at, "undefined-label", message, cure)
