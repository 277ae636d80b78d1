"""The log of a GitHub Actions job, in which some lines are commands to the runner."""

import re
import secrets

from bot.render.terminal import printable
from bot.report import Report

_COMMAND = re.compile(r"^\s*::|##\[", re.MULTILINE)
_IN_MESSAGE = str.maketrans({"%": "%25"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def log_annotations(report: Report) -> str:
    """Commands that put the findings on the pull request's lines. They need no permission."""
    commands = [
        _command(each.severity, each.message, each.path, each.rule, line=each.line, endLine=each.end_line)
        for each in report.findings
    ]
    commands += [_command("warning", item.reason, item.path, "not checked") for item in report.unchecked]
    return "".join(commands)


def without_commands(text: str) -> str:
    """Keep the runner from obeying a file name or a line of code. The text must end in a newline."""
    if not _COMMAND.search(text):
        return text
    token = secrets.token_hex(16)
    return f"::stop-commands::{token}\n{text}::{token}::\n"


def _command(level: str, message: str, path: str, title: str, **lines: int) -> str:
    properties = {"file": path, **lines, "title": f"bbj-bot: {title}"}
    listed = ",".join(f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::{printable(message).translate(_IN_MESSAGE)}\n"
