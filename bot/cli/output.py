"""Results go to standard output, and everything else to standard error."""

import os
import sys
from typing import TextIO

from bot.render.terminal import printable


def emit(result: str | bytes) -> None:
    """Write a result as it is. Text is given a final newline if it lacks one."""
    if isinstance(result, str) and result and not result.endswith("\n"):
        result += "\n"
    _write(sys.stdout, result)


def emit_aside(report: str) -> None:
    """Write a rendered report while standard output is taken by a file or a patch."""
    _write(sys.stderr, report.rstrip("\n") + "\n")


def tell(message: str) -> None:
    """Write one line for the person at the terminal."""
    _write(sys.stderr, f"{printable(message)}\n")


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal(sys.stdout) and os.environ.get("TERM") != "dumb")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _write(stream: TextIO | None, content: str | bytes) -> None:
    if stream is None:  # it was closed before the program started
        return
    try:
        stream.buffer.write(
            content.encode(stream.encoding, "backslashreplace") if isinstance(content, str) else content
        )
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` has. The exit status still gives the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
