"""`bbj-bot check`."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, get_args

import click

from bot.cli import subjects
from bot.cli.formats import Format, format_option, formatted
from bot.cli.output import emit, emit_aside, wants_colour
from bot.cli.paths import select
from bot.cli.progress import ProgressBar
from bot.cli.subjects import STANDARD_INPUT, StandardInput, Subject
from bot.cli.wiring import CannotRun, CompilerChoice, choose_compiler, make_tools
from bot.report import Conclusion, Report, combine
from bot.review.conclusion import conclude, worst
from bot.settings.repository import RepositoryConfig
from bot.tools import Tools

_Action = Literal["report", "fix", "diff"]


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--base", metavar="REF", help="Run all checks on what has changed since the merge base.")
@click.option("--fix", is_flag=True, help="Apply the verified fixes, and report what remains.")
@click.option("--diff", is_flag=True, help="Print the verified fixes as a patch. Never write.")
@click.option("--no-model", is_flag=True, help="Send nothing to the model.")
@click.option(
    "--compiler", type=click.Choice(get_args(CompilerChoice)), default="auto", help="auto takes bbjcpl if it is found."
)
@format_option(*get_args(Format))
def check(
    paths: Sequence[str],
    base: str | None,
    fix: bool,
    diff: bool,
    no_model: bool,
    compiler: CompilerChoice,
    wanted: Format,
) -> None:
    """Check BBj programs, and BBj in Markdown.

    A PATH is a file, a folder, or - for standard input. The default is this folder.
    """
    action: _Action = "diff" if diff else "fix" if fix else "report"
    if diff and wanted != "text":
        raise CannotRun(f"--diff and --format {wanted} both need standard output. Choose one.")
    if base is not None and STANDARD_INPUT in paths:
        raise CannotRun("--base compares files of a repository, so it cannot read standard input.")
    choose_compiler(compiler)  # a missing bbjcpl is an error even where there is nothing to check
    conclusion = asyncio.run(_run(paths, base, action, compiler, not no_model, wanted))
    sys.exit(1 if conclusion == "failure" else 0)


async def _run(
    arguments: Sequence[str], base: str | None, action: _Action, compiler: CompilerChoice, model: bool, wanted: Format
) -> Conclusion:
    found, unlisted = await _subjects(arguments, base)
    reports, conclusions = [unlisted], [conclude(unlisted, found[0].config if found else RepositoryConfig())]
    spans_projects = len({subject.root for subject in found}) > 1
    for subject in found:
        # Git, code scanning and Code Quality look for a path in the repository, wherever the command was run.
        for_programs = subject.as_given if spans_projects else str
        async with make_tools(subject.root, compiler=compiler, model=model and subject.config.model) as tools:
            report = await _act(subject, action, tools, for_programs)
        conclusions.append(conclude(report, subject.config))
        reports.append(_with_paths(report, subject.as_given if wanted in ("text", "json") else for_programs))
    conclusion = worst(conclusions)
    piped = [subject.content for subject in found if isinstance(subject, StandardInput) and action == "fix"]
    if piped or action == "diff":
        emit(b"".join(piped))
        emit_aside(formatted(combine(reports), conclusion, wanted, colour=False))
    else:
        emit(formatted(combine(reports), conclusion, wanted, colour=wants_colour()))
    return conclusion


async def _subjects(arguments: Sequence[str], base: str | None) -> tuple[list[Subject], Report]:
    if base is not None:
        return [await subjects.branch(base, arguments)], Report()
    selections, unlisted = select(argument for argument in arguments or ["."] if argument != STANDARD_INPUT)
    found: list[Subject] = [await subjects.files(root, selection) for root, selection in selections.items()]
    if STANDARD_INPUT in arguments:
        found.append(await subjects.standard_input())
    return found, Report(unchecked=tuple(unlisted))


async def _act(subject: Subject, action: _Action, tools: Tools, name_in_patch: Callable[[str], str]) -> Report:
    report = await _checked(subject, tools)
    if action == "report":
        return report
    from bot.cli.fixes import print_fixes, write_fixes

    if action == "diff":
        await print_fixes(subject, report, tools, name_in_patch)
    elif await write_fixes(subject, report, tools):
        return await _checked(subject, tools)
    return report


async def _checked(subject: Subject, tools: Tools) -> Report:
    with ProgressBar("Checking") as progress:
        return await subject.check(tools, progress)


def _with_paths(report: Report, renamed: Callable[[str], str]) -> Report:
    return replace(
        report,
        findings=tuple(replace(finding, path=renamed(finding.path)) for finding in report.findings),
        unchecked=tuple(replace(item, path=renamed(item.path)) for item in report.unchecked),
    )
