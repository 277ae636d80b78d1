"""`README.md` references `docs/guide.md`."""

from pathlib import PurePosixPath

from bot.checks.acceptance.files import Text
from bot.checks.acceptance.names import looks_like_a_path
from bot.checks.acceptance.outcome import Outcome, all_of, code, verdict
from bot.checks.acceptance.patterns import compile_pattern, is_glob, literal_pattern, utf8
from bot.checks.acceptance.rules.reading import in_each_file, without_echoes
from bot.checks.acceptance.scope import Scope
from bot.checks.acceptance.wording import MODAL, PATHS, SUBJECT_OR_SAME, Clause, Rule


async def _references(clause: Clause, scope: Scope) -> Outcome:
    def judge(path: str, text: Text) -> Outcome:
        return all_of([_judge_reference(target, path, text, scope) for target in clause.items("targets")])

    return await in_each_file(clause, scope, judge, True)


def _judge_reference(target: str, path: str, text: Text, scope: Scope) -> Outcome:
    """A file refers to another by its name. Without the name it may still do so by a relative link or an import."""
    name = target.removeprefix("@")
    pattern = compile_pattern(rf"(?:^|[^\w.-]){literal_pattern(name)}\.?(?:$|[^\w.-])")
    if match := pattern.search(without_echoes(text, scope)):
        line = text.line_at(match.start() + 1)
        return Outcome("met", f"{code(path)} names {code(name)}.", path, line, inferred=True)
    if utf8(PurePosixPath(name).stem).lower() in text.content.lower() or not (name.isascii() or text.is_utf8):
        return Outcome("needs_person", f"{code(path)} may refer to {code(name)} in another way.", path)
    return verdict(False, f"{code(path)} does not name {code(name)}.", path)


def _refers_to_files(clause: Clause) -> bool:
    return all(looks_like_a_path(target) and not is_glob(target) for target in clause.items("targets"))


RULES = (
    Rule(
        "references",
        rf"{SUBJECT_OR_SAME}{MODAL}(?:references?|refers? to) (?P<targets>{PATHS})",
        _references,
        applies=_refers_to_files,
    ),
)
