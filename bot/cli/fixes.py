"""`check --fix` and `check --diff`."""

import sys
from collections.abc import Callable

from bot.checks.code.apply import Fixed, fixed_files
from bot.cli.output import emit, is_terminal, tell, wants_colour
from bot.cli.subjects import Subject
from bot.render.counting import counted
from bot.render.patch import patch, patch_for_terminal
from bot.report import Report
from bot.tools import Tools


async def write_fixes(subject: Subject, report: Report, tools: Tools) -> bool:
    """Say whether anything was written."""
    fixed = await _fixed(subject, report, tools)
    written = False
    for path, content in fixed.files.items():
        try:
            subject.write(path, content)
        except OSError as error:
            tell(f"{subject.as_given(path)}: not fixed: it cannot be written ({error.strerror})")
        else:
            written = True
            count = sum(finding.path == path for finding in fixed.applied)
            tell(f"{subject.as_given(path)}: fixed {counted(count, 'finding')}")
    return written


async def print_fixes(subject: Subject, report: Report, tools: Tools, name_of: Callable[[str], str]) -> None:
    for path, content in (await _fixed(subject, report, tools)).files.items():
        original = await subject.tree.read(path)
        if isinstance(original, bytes):
            difference = patch(name_of(path), original, content)
            emit(patch_for_terminal(difference, colour=wants_colour()) if is_terminal(sys.stdout) else difference)


async def _fixed(subject: Subject, report: Report, tools: Tools) -> Fixed:
    fixed = await fixed_files(subject.tree, report.findings, subject.config, tools, programs=subject.programs)
    for path, reason in fixed.refused.items():
        tell(f"{subject.as_given(path)}: not fixed: {reason}")
    return fixed
