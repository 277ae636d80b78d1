"""Which compiler a report may name, and what it says when bbjcpl gave no verdict."""

from collections.abc import Collection

from bot.bbj.compiler import CompilerName


def deciding_compiler(compilers: Collection[CompilerName]) -> CompilerName | None:
    """The real compiler is named only if it decided everything."""
    return "builtin" if "builtin" in compilers else next(iter(compilers), None)


def fallback_note(cause: str) -> str:
    return f"{cause}, so the built-in checker decided."


def unverified_note(cause: str) -> str:
    return f"Some fixes are left out because they could not be verified: {cause}."
