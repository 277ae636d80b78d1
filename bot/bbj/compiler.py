"""What a compiler is given and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

CompilerName = Literal["builtin", "bbjcpl"]


class Kind(StrEnum):
    """How much of a program a text is, which decides what it may leave undefined."""

    PROGRAM = "program"
    INCLUDE = "include"  # a .src file: its labels may be defined elsewhere
    CALLPOINT = "callpoint"  # a Barista .cdf file: includes under [[...]] headers, with #include lines
    FRAGMENT = "fragment"  # a block in documentation: may also elide code or show members without their class


@dataclass(frozen=True, slots=True)
class Snippet:
    """BBj text with "\\n" line ends and no BOM. Bytes that are not UTF-8 are lone surrogates."""

    text: str
    kind: Kind = Kind.PROGRAM


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault. Line and column count from 1 in the snippet's physical lines; code in the message is in backticks."""

    line: int
    column: int
    rule: str
    message: str
    severity: Literal["error", "warning"] = "error"


@dataclass(frozen=True, slots=True)
class Verdict:
    compiler: CompilerName
    diagnostics: tuple[Diagnostic, ...] = ()
    refusal: str | None = None  # why the snippet was not checked: it is past a limit
    fallback: str | None = None  # why bbjcpl gave no verdict, so that the built-in checker decided

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error")


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces whole physical lines, `start_line` to `end_line` inclusive, with `lines`."""

    start_line: int
    end_line: int
    lines: tuple[str, ...]


class Compiler(Protocol):
    """Blocking and picklable, so that it can run in a process pool."""

    @property
    def name(self) -> CompilerName: ...

    def check(self, snippets: Sequence[Snippet]) -> list[Verdict]:
        """Give one verdict per snippet, in order."""
