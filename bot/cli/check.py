"""`bbj-bot check`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal

import typer

from bot.cli import subjects
from bot.cli.formats import Format, formatted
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


def check(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files, folders, or - for standard input. By default this folder."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Run all checks on what has changed since the merge base.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Apply the verified fixes, and report what remains.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print the verified fixes as a patch. Never write.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Send nothing to the model.")] = False,
    compiler: Annotated[CompilerChoice, typer.Option(help="auto takes bbjcpl if it is installed.")] = "auto",
    output_format: Annotated[Format, typer.Option("--format", help="The form of the report.")] = "text",
) -> None:
    """Check BBj programs, and BBj in Markdown."""
    arguments = paths or []
    action: _Action = "diff" if diff else "fix" if fix else "report"
    if diff and output_format != "text":
        raise CannotRun(f"--diff and --format {output_format} both need standard output. Choose one.")
    if base is not None and STANDARD_INPUT in arguments:
        raise CannotRun("--base compares files of a repository, so it cannot read standard input.")
    choose_compiler(compiler)  # a missing bbjcpl is an error even where there is nothing to check
    conclusion = asyncio.run(_run(arguments, base, action, compiler, not no_model, output_format))
    raise typer.Exit(1 if conclusion == "failure" else 0)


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
