"""`IMPORT`, a keyword whose use is not on record, where Java's habit is the likely cause."""

from collections.abc import Iterator, Sequence

from bot.bbj.lexer import is_plain_name
from bot.bbj.problems import Problem, problem_at, respelt
from bot.bbj.program.labels import marked
from bot.bbj.reading import Parsed
from bot.bbj.spelling import cased_like


def java_imports(lines: Sequence[Parsed]) -> Iterator[Problem]:
    for parsed, mark in marked(lines, "import"):
        name, dot = parsed.words[mark.at + 1 : mark.at + 3]
        if (is_plain_name(name) and dot == ".") or name.startswith("::"):
            cure = respelt(parsed, mark.at, cased_like(parsed.written(mark.at), "use"))
            yield problem_at(parsed, mark.at, "import-statement", "BBj names a class with `USE`, not {found}.", [cure])
