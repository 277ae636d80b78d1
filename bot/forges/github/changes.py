"""What changed between two commits."""

from collections.abc import Iterable
from functools import partial

from pydantic import BaseModel
from unidiff.errors import UnidiffParseError

from bot.changes.change import Change, ChangedFile, Hunk
from bot.changes.hunks import parse_patch
from bot.forges.github.api import Api
from bot.forges.github.ci import ci_results
from bot.forges.github.shapes import GitObject
from bot.forges.github.trees import GitTree

MAX_COMPARED_FILES = 300


class _DiffEntry(BaseModel):
    filename: str
    status: str
    sha: str | None = None
    patch: str | None = None
    previous_filename: str | None = None


class _Comparison(BaseModel):
    merge_base_commit: GitObject
    files: list[_DiffEntry] = []


async def compare(api: Api, repository_name: str, base: str, head: str) -> Change:
    """One call, bound to the two commits, gives their merge base and the first MAX_COMPARED_FILES files."""
    # `per_page` counts commits, which are of no use here.
    comparison = await api.needing("Contents").get(f"/compare/{base}...{head}", _Comparison, per_page=1)
    return Change(
        files=_once_each(map(_changed_file, comparison.files)),
        base=GitTree(api, comparison.merge_base_commit.sha, many_reads=True),
        head=GitTree(api, head, many_reads=True),
        repository_name=repository_name.rpartition("/")[2],
        ci=partial(ci_results, api, head),
    )


async def pull_request_files(api: Api, number: int) -> tuple[ChangedFile, ...]:
    """Up to 3,000 files, of whatever head the pull request has while the pages are read."""
    pages = api.pages(f"/pulls/{number}/files", list[_DiffEntry])
    return _once_each([_changed_file(entry) async for page in pages for entry in page])


def _once_each(listed: Iterable[ChangedFile]) -> tuple[ChangedFile, ...]:
    """Git shows a file that becomes a link, or the reverse, as removed and again as added."""
    files: dict[str, ChangedFile] = {}
    for file in listed:
        if other := files.get(file.path):
            file = ChangedFile(file.path, file.path, content_id=file.content_id or other.content_id)
        files[file.path] = file
    return tuple(files.values())


def _changed_file(entry: _DiffEntry) -> ChangedFile:
    removed = entry.status == "removed"
    return ChangedFile(
        path=entry.filename,
        old_path=None if entry.status in ("added", "copied") else entry.previous_filename or entry.filename,
        removed=removed,
        hunks=_hunks(entry.patch),
        content_id=None if removed else entry.sha,
    )


def _hunks(patch: str | None) -> tuple[Hunk, ...] | None:
    try:
        return parse_patch(patch) if patch else None
    except UnidiffParseError:  # a patch that was cut short says no more than a missing one
        return None
