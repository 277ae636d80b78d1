"""The files with all their verified suggestions applied, for `--fix` and `/validate fix`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bot.bbj.compiler import Kind
from bot.changes.tree import Tree
from bot.checks.code.reading import read_in_batches
from bot.checks.code.selection import file_kind
from bot.fixing.combined import Patch, combine_suggestions
from bot.report import Finding
from bot.settings.repository import RepositoryConfig
from bot.tools import Tools


@dataclass(frozen=True, slots=True)
class Fixed:
    files: dict[str, bytes]
    applied: tuple[Finding, ...]
    refused: dict[str, str]  # for each file that was left as it is, the reason


async def fixed_files(
    tree: Tree, findings: Iterable[Finding], config: RepositoryConfig, tools: Tools, *, programs: Collection[str] = ()
) -> Fixed:
    """Nothing is written. A file gets all of its suggestions or, if they do not pass together, none."""
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.suggestion and finding.suggestion.verified_by:
            by_path[finding.path].append(finding)
    results: dict[str, bytes | str] = {}
    async for batch in read_in_batches(tree, list(by_path), tools):
        patches = {}
        for path, content in batch.items():
            if isinstance(content, bytes):
                suggestions = tuple(finding.suggestion for finding in by_path[path] if finding.suggestion)
                patches[path] = Patch(content, file_kind(path, config, programs) or Kind.PROGRAM, suggestions)
            else:
                results[path] = content.reason if content else "the file was not found"
        combined = await tools.offload(combine_suggestions, list(patches.values()), config.code, tools.compiler)
        results |= zip(patches, combined, strict=True)
    files = {path: result for path, result in results.items() if isinstance(result, bytes)}
    return Fixed(
        files,
        applied=tuple(finding for path in files for finding in by_path[path]),
        refused={path: result for path, result in results.items() if isinstance(result, str)},
    )
