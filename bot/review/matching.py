"""Pairs today's findings with the threads that already speak of them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.report import Finding
from bot.review.markers import FindingMarker
from bot.review.posted import PostedFinding
from bot.tools import digest


@dataclass(frozen=True)
class Matching:
    said: list[Finding]  # these have a thread that shows their fix, if they have one
    new: list[Finding]
    gone: list[PostedFinding]


def marker_for(finding: Finding, head: str, serial: int) -> FindingMarker:
    return FindingMarker(
        serial=serial,
        head=head,
        check=finding.check,
        key=_key(finding),
        path=finding.path,
        line=finding.line,
        surroundings=_surroundings(finding),
        subject=finding.subject,
        fix=_fix(finding),
    )


def match(findings: Sequence[Finding], posted: Sequence[PostedFinding], paths: Collection[str]) -> Matching:
    """`paths` are the change's files. A thread on any other may belong to a file that has been renamed since."""
    unfixed = [item for item in posted if not item.marker.is_fixed]
    by_key = defaultdict(list)
    for index, finding in enumerate(findings):
        by_key[_key(finding)].append(index)
    surroundings = [_surroundings(finding) for finding in findings]
    pairs = [
        (_distance(findings[index], surroundings[index], item), index, position)
        for position, item in enumerate(unfixed)
        for index in by_key[item.marker.key]
        if findings[index].path == item.marker.path or item.marker.path not in paths
    ]
    said: dict[int, FindingMarker] = {}
    kept: set[int] = set()
    for _, index, position in sorted(pairs):
        if index not in said and position not in kept:
            said[index] = unfixed[position].marker
            kept.add(position)
    return Matching(
        said=[findings[index] for index, marker in said.items() if _fix(findings[index]) in (None, marker.fix)],
        new=[finding for index, finding in enumerate(findings) if index not in said],
        gone=[item for position, item in enumerate(unfixed) if position not in kept],
    )


def _distance(finding: Finding, surroundings: str, posted: PostedFinding) -> tuple[bool, bool, int]:
    marker = posted.marker
    return finding.path != marker.path, surroundings != marker.surroundings, abs(finding.line - marker.line)


def _key(finding: Finding) -> str:
    return digest(*finding.identity)[:16]


def _surroundings(finding: Finding) -> str:
    return digest(finding.surroundings)[:8]


def _fix(finding: Finding) -> str | None:
    return digest([line.strip() for line in finding.suggestion.lines])[:8] if finding.suggestion else None
