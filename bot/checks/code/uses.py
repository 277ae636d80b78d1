"""Warns of a `USE ::path::Class` that leads into the repository and finds nothing there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename

from bot.bbj.compiler import Diagnostic, Kind
from bot.changes.change import Change, ChangedFile
from bot.checks.code.blame import added_lines
from bot.checks.code.class_paths import Repository, Resolved, closest_class
from bot.checks.code.inspection import Fault, Inspection, Use
from bot.checks.code.reading import Version, inspect, versions_in
from bot.settings.repository import CodeConfig
from bot.tools import Tools

USE_RULES = {
    "use-wrong-case": "A class path differs in case from its file, so it fails on Linux.",
    "use-missing-file": "A class path leads into the repository, to a file that is not there.",
    "use-missing-class": "A class path names a class that its file does not define.",
}
_MAX_NAMESAKES = 3  # beyond this many files that a path may mean, reading them all is not worth a warning


@dataclass(frozen=True, slots=True)
class _Link:
    file: ChangedFile
    use: Use
    resolved: Resolved


async def use_faults(
    change: Change, heads: Mapping[str, Inspection], config: CodeConfig, tools: Tools
) -> dict[str, list[Fault]]:
    """The faults in the class paths of the inspected files that the change may have caused."""
    changed_names = {_file_name(path) for file in change.files for path in (file.path, file.old_path) if path}
    suspects = [
        (file, use)
        for file in change.files
        if file.path in heads and not file.removed
        for use in _suspects(file, heads[file.path].uses, changed_names)
    ]
    if not suspects or not (listing := await change.head.listing()).complete:
        return {}
    links = await tools.offload(_resolve, change.repository_name, listing.paths, _gone(change), suspects)
    targets = {path for link in links if _has_few_files(link) for path in link.resolved.files}
    known = {**heads, **await _inspect_targets(change, sorted(targets - heads.keys()), config, tools)}
    broken = [(link, fault) for link in links if (fault := _fault(link, known))]
    caused = await _caused(change, [link for link, _ in broken], config, tools)
    faults: dict[str, list[Fault]] = {}
    for (link, fault), is_new in zip(broken, caused, strict=True):
        if is_new:
            faults.setdefault(link.file.path, []).append(fault)
    return faults


def _file_name(path: str) -> str:
    return basename(path.replace("\\", "/")).lower()


def _suspects(file: ChangedFile, uses: Sequence[Use], changed_names: set[str]) -> list[Use]:
    """A path can only have broken if its line, its file's place or its target changed."""
    if file.hunks is None or file.old_path != file.path:
        return list(uses)
    added = added_lines(file)
    return [use for use in uses if use.place.line in added or _file_name(use.target.path) in changed_names]


def _gone(change: Change) -> list[str]:
    return [file.old_path for file in change.files if file.old_path and (file.removed or file.old_path != file.path)]


def _resolve(
    name: str, paths: frozenset[str], gone: Sequence[str], uses: Sequence[tuple[ChangedFile, Use]]
) -> list[_Link]:
    repository, removed = Repository(name, paths), Repository(name, gone)
    links = []
    for file, use in uses:
        resolved = repository.resolve(use.target.path, file.path)
        # A path that looks as if it led elsewhere did lead here, if the change took its file away.
        if resolved.outcome == "elsewhere" and removed.resolve(use.target.path, file.path).outcome == "found":
            resolved = Resolved("missing")
        links.append(_Link(file, use, resolved))
    return links


def _has_few_files(link: _Link) -> bool:
    return 0 < len(link.resolved.files) <= _MAX_NAMESAKES


async def _inspect_targets(
    change: Change, paths: Sequence[str], config: CodeConfig, tools: Tools
) -> dict[str, Inspection]:
    changed = {file.path: file.content_id for file in change.files}
    # A file that the change leaves alone is the same as at the base, where it has a lasting identity.
    versions = [
        Version(each.path, each.format, changed.get(each.path, None if change.hidden else each.identity))
        for each in await versions_in(change.base, [(path, Kind.PROGRAM) for path in paths])
    ]
    return await inspect(change.head, versions, config, tools)


def _classes(link: _Link, known: Mapping[str, Inspection]) -> list[str] | None:
    """The classes that the link's files define, or None if that is not known."""
    if not _has_few_files(link):
        return None
    files = [known[path] for path in link.resolved.files]
    if not all(file.fully_checked and not file.has_errors for file in files):
        return None
    return [name for file in files for name in file.classes]


def _lacks_class(link: _Link, known: Mapping[str, Inspection]) -> bool:
    classes = _classes(link, known)
    return classes is not None and link.use.target.name.lower() not in map(str.lower, classes)


def _fault(link: _Link, known: Mapping[str, Inspection]) -> Fault | None:
    path, name, resolved = link.use.target.path, link.use.target.name, link.resolved
    respelt = None if _lacks_class(link, known) else resolved.respelt
    cure = respelt and f"{respelt}::{name}"
    if resolved.outcome == "wrong-case":
        message = f"`{path}` differs in case from `{resolved.files[0]}`, so it is not found on Linux."
        return _warning(link.use, "use-wrong-case", message, cure)
    if resolved.outcome == "missing":
        hint = f" Did you mean `{respelt}`?" if respelt else ""
        return _warning(link.use, "use-missing-file", f"This repository has no file `{path}`.{hint}", cure)
    if resolved.outcome == "found" and _lacks_class(link, known):
        meant = closest_class(name, _classes(link, known) or ())
        hint = f" Did you mean `{meant}`?" if meant else ""
        message = f"`{resolved.files[0]}` defines no class `{name}`.{hint}"
        return _warning(link.use, "use-missing-class", message, meant and f"{path}::{meant}")
    return None


def _warning(use: Use, rule: str, message: str, reference: str | None) -> Fault:
    place, old = use.place, f"{use.target.path}::{use.target.name}"
    before, rest = place.source_line[: place.column - 1], place.source_line[place.column - 1 :]
    # The reference may run on into a continuation line.
    cure = before + reference + rest.removeprefix(old) if reference and rest.startswith(old) else None
    return Fault(Diagnostic(place.line, place.column, rule, message, "warning"), place, "warning", cure=cure)


async def _caused(change: Change, broken: Sequence[_Link], config: CodeConfig, tools: Tools) -> list[bool]:
    """For each broken link, whether the base lacked it or had it in working order."""
    old_paths = sorted({link.file.old_path for link in broken if link.file.old_path})
    versions = await versions_in(change.base, [(path, Kind.PROGRAM) for path in old_paths])
    bases = await inspect(change.base, versions, config, tools)
    old_uses = {(path, use.target.path, use.target.name) for path, base in bases.items() for use in base.uses}
    old = [link for link in broken if (link.file.old_path, link.use.target.path, link.use.target.name) in old_uses]
    if not old:
        return [True] * len(broken)
    listing = await change.base.listing()
    at_base = [(ChangedFile(link.file.old_path or "", None), link.use) for link in old]
    links = await tools.offload(_resolve, change.repository_name, listing.paths, (), at_base)
    targets = sorted({path for link in links if _has_few_files(link) for path in link.resolved.files})
    versions = await versions_in(change.base, [(path, Kind.PROGRAM) for path in targets])
    known = await inspect(change.base, versions, config, tools)
    excused = {
        id(link)
        for link, before in zip(old, links, strict=True)
        if before.resolved.outcome != "found" or _lacks_class(before, known)
    }
    return [id(link) not in excused for link in broken]
