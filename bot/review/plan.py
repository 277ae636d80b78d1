"""Decides what to post and what to close, once for all forges. Carried out, it leaves a second run nothing to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.changes.change import Change
from bot.forges.forge import InlineComment
from bot.render.comments import finding_comment
from bot.report import WHOLE_CHANGE, Decision, Finding, Report
from bot.review.anchors import Anchor
from bot.review.markers import FindingMarker, marked
from bot.review.matching import marker_for, match
from bot.review.posted import PostedFinding
from bot.settings.repository import RepositoryConfig

_SEVERITY_ORDER = ("error", "warning", "notice")


@dataclass(frozen=True)
class NewThread:
    finding: Finding
    comment: InlineComment


@dataclass(frozen=True)
class Closing:
    posted: PostedFinding
    decision: Decision | None  # what settled it, if no fix did


@dataclass(frozen=True)
class Plan:
    post: tuple[NewThread, ...] = ()
    close: tuple[Closing, ...] = ()
    said: tuple[Finding, ...] = ()  # a thread already tells all about these
    serial: int = 0  # of the first new thread


def deserves_thread(finding: Finding) -> bool:
    # Acceptance has its checklist in the summary comment.
    return finding.check != "acceptance" and finding.severity != "notice"


def plan_review(
    report: Report,
    change: Change,
    head: str,
    posted: Sequence[PostedFinding],
    anchors: Mapping[Finding, Anchor],
    config: RepositoryConfig,
) -> Plan:
    old_paths = {file.path: file.old_path for file in change.files if not file.removed}
    matching = match(list(filter(deserves_thread, report.findings)), posted, old_paths)
    # The cap holds for a head rather than a run, or each repeat would post the next batch.
    room = max(0, config.max_comments - sum(item.marker.head == head for item in posted))
    anchored = [finding for finding in matching.new if finding in anchors]
    chosen = sorted(anchored, key=lambda finding: _SEVERITY_ORDER.index(finding.severity))[:room]
    first_serial = 1 + max((item.marker.serial for item in posted), default=0)
    decisions = {(subtask.path, subtask.id): subtask.decision for subtask in report.subtasks}
    return Plan(
        post=tuple(
            _new_thread(finding, anchors[finding], old_paths.get(finding.path), marker_for(finding, head, serial))
            for serial, finding in enumerate(chosen, first_serial)
        ),
        close=tuple(
            Closing(item, decisions.get((item.marker.path, item.marker.subject or "")))
            for item in matching.gone
            if _was_checked_again(item.marker, report, change, config)
        ),
        said=tuple(matching.said),
        serial=first_serial,
    )


def describe_plan(plan: Plan) -> str:
    """Plain text, which may quote the pull request."""
    lines = [
        f"comment on {new.finding.path}:{new.comment.end_line}: {new.finding.message}"
        + (" (with a fix)" if new.finding.suggestion else "")
        for new in plan.post
    ]
    lines += [f"close the thread on {item.posted.marker.path}:{item.posted.marker.line}" for item in plan.close]
    return "\n".join(lines) or "no thread to open or close"


def _new_thread(finding: Finding, anchor: Anchor, old_path: str | None, marker: FindingMarker) -> NewThread:
    body = marked(finding_comment(finding, anchor.suggestion_tag), marker)
    return NewThread(
        finding, InlineComment(finding.path, old_path, anchor.start_line, anchor.end_line, anchor.old_line, body)
    )


def _was_checked_again(marker: FindingMarker, report: Report, change: Change, config: RepositoryConfig) -> bool:
    is_enabled = config.alignment.enabled if marker.check == "alignment" else config.code.enabled
    if not (is_enabled and config.covers(marker.path)):
        return False
    names = {file.path for file in change.files if marker.path in (file.path, file.old_path)}
    # A file that has left the change is as the base has it, unless the list of files is incomplete.
    unchecked_names = names or {WHOLE_CHANGE}
    if any(item.path in unchecked_names and (item.check == marker.check or not names) for item in report.unchecked):
        return False
    return not any(subtask.status == "unchecked" and subtask.id == marker.subject for subtask in report.subtasks)
