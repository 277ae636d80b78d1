"""The title and the summary of a review, for the check and for the summary comment."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bot.render.checklist import checklist_markdown
from bot.render.comments import VERIFIERS, decision_note, diff_block, fix_note, severity_counts
from bot.render.counting import counted
from bot.render.escaping import clip, code_span, file_link, prose
from bot.report import WHOLE_CHANGE, Conclusion, Finding, Report, SubtaskResult

# GitHub allows 65,535 bytes.
MAX_SUMMARY_BYTES = 60_000

_VERDICTS = {"success": "Passed", "neutral": "Needs attention", "failure": "Failed"}
_TASK_STATES = {"failed": "failed", "needs_person": "waiting for a person", "pending": "waiting for CI"}
_SIDE_SECTION_BYTES = 3_000
_FOOTER_BYTES = 300


@dataclass(frozen=True)
class Summary:
    report: Report
    conclusion: Conclusion
    head: str
    files_url: str = ""
    in_threads: Collection[Finding] = ()  # a thread shows these with their fix
    tokens: int = 0
    worse_sibling: int | None = None  # a pull request with the same head, whose conclusion this is
    takes_commands: bool = True  # False where `/validate fix` would go unheard or be refused

    @property
    def offers_fix(self) -> bool:
        fixes = (finding.suggestion for finding in self.report.findings)
        return self.takes_commands and any(fix and fix.verified_by for fix in fixes)


def title(summary: Summary) -> str:
    report = summary.report
    tasks: Counter[str] = Counter(task.status for task in report.tasks)
    unchecked_subtasks = sum(subtask.status == "unchecked" for subtask in report.subtasks)
    unchecked_paths = {item.path for item in report.unchecked}
    # A failed task is a finding too, and is counted once.
    parts = severity_counts(
        [item for item in report.findings if (item.check, item.severity) != ("acceptance", "error")]
    )
    parts += [f"{counted(tasks[status], 'task')} {words}" for status, words in _TASK_STATES.items() if tasks[status]]
    if unchecked_paths:
        files = "some files" if WHOLE_CHANGE in unchecked_paths else counted(len(unchecked_paths), "file")
        parts.append(f"{files} not checked")
    if unchecked_subtasks:
        parts.append(f"{counted(unchecked_subtasks, 'subtask')} not checked")
    line = ", ".join(parts) or _all_clear(report)
    if summary.worse_sibling:
        line += f", but pull request {summary.worse_sibling} shares this commit and does not pass"
    old_errors = sum(item.count for item in report.old_errors)
    return line[0].upper() + line[1:] + (f" ({counted(old_errors, 'older error')} not counted)" if old_errors else "")


def check_summary(summary: Summary, max_bytes: int = MAX_SUMMARY_BYTES) -> str:
    report, url = summary.report, summary.files_url
    side = [
        _section("Not checked", _unchecked_items(report, url), _SIDE_SECTION_BYTES),
        _section("Subtasks", _subtask_items(report.subtasks, url), _SIDE_SECTION_BYTES),
        _section(
            "Opt-outs added here",
            [f"- {file_link(url, item.path, item.line)}" for item in report.opt_outs],
            _SIDE_SECTION_BYTES,
        ),
        _section(
            "Errors from before this change",
            [f"- {file_link(url, item.path)}: {item.count:,}" for item in report.old_errors],
            _SIDE_SECTION_BYTES,
        ),
        _section("Notes", [f"- {prose(note)}" for note in report.notes], _SIDE_SECTION_BYTES),
    ]
    room = max_bytes - sum(_size(section) + 2 for section in side) - _FOOTER_BYTES
    findings = _section("Findings", _finding_items(summary), room // 2 if report.tasks else room)
    tasks = checklist_markdown(report.tasks, url, room - _size(findings)) if report.tasks else ""
    return "\n\n".join(filter(None, [findings, tasks, *side, _footer(summary)]))


def summary_comment(summary: Summary, max_bytes: int) -> str:
    heading = f"**{_VERDICTS[summary.conclusion]}.** {title(summary)}."
    return f"{heading}\n\n{check_summary(summary, max_bytes - _size(heading) - 2)}"


def says_more_than_threads(summary: Summary) -> bool:
    report = summary.report
    in_threads = set(summary.in_threads)
    return (
        any(finding not in in_threads for finding in report.findings)
        or any(subtask.status == "unchecked" for subtask in report.subtasks)
        or bool(report.unchecked or report.opt_outs or report.notes or summary.tokens or summary.worse_sibling)
    )


def failure_summary(cause: str, remedy: str) -> str:
    return f"The review could not be finished, so nothing is known about this commit.\n\n{prose(cause)}\n\n{remedy}"


def _all_clear(report: Report) -> str:
    passed = [
        f"no {'new ' if report.old_errors else ''}errors in {counted(report.checked_files, 'file')}"
        * bool(report.checked_files),
        f"{counted(len(report.subtasks), 'subtask')} checked" * bool(report.subtasks),
        f"{counted(len(report.tasks), 'task')} verified" * bool(report.tasks),
    ]
    return ", ".join(filter(None, passed)) or "nothing to check"


def _finding_items(summary: Summary) -> list[str]:
    """Those without a thread come first, since they are told nowhere else."""
    in_threads = set(summary.in_threads)
    shown_by_checklist = ("acceptance", "error") if summary.report.tasks else None
    findings = [item for item in summary.report.findings if (item.check, item.severity) != shown_by_checklist]
    findings.sort(key=lambda finding: (finding in in_threads, finding.severity != "error"))
    return [_finding_item(finding, summary.files_url, finding in in_threads) for finding in findings]


def _finding_item(finding: Finding, files_url: str, in_thread: bool) -> str:
    place = file_link(files_url, finding.path, finding.line)
    line = f"- **{finding.severity.capitalize()}** in {place}: {prose(finding.message)}"
    if in_thread:
        return line
    line = " ".join(filter(None, [line, prose(finding.advice or ""), fix_note(finding)]))
    diff = diff_block(finding.suggestion).split("\n") if finding.suggestion else []
    return "\n  ".join([line, *diff])


def _unchecked_items(report: Report, files_url: str) -> list[str]:
    return [
        "- "
        + (f"{file_link(files_url, item.path)}: " if item.path != WHOLE_CHANGE else "")
        + prose(item.reason)
        + (" It could be checked before this change, so the check fails." if item.was_checkable else "")
        for item in sorted(report.unchecked, key=lambda item: (not item.was_checkable, item.path != WHOLE_CHANGE))
    ]


def _subtask_items(subtasks: Sequence[SubtaskResult], files_url: str) -> list[str]:
    """One line for all the subtasks of a file that fared alike."""
    groups: dict[tuple[str, str], list[str]] = {}
    for subtask in sorted(subtasks, key=lambda subtask: subtask.status == "aligned"):
        groups.setdefault((subtask.path, _subtask_verdict(subtask)), []).append(subtask.id)
    return [f"- {_some(ids)} in {file_link(files_url, path)}: {verdict}" for (path, verdict), ids in groups.items()]


def _subtask_verdict(subtask: SubtaskResult) -> str:
    if subtask.status == "unchecked":
        verdict = f"not checked. {prose(subtask.reason or '')}"
    else:
        parents = " and ".join(code_span(clip(path, 200)) for path in (subtask.task, subtask.story) if path)
        verdict = f"{subtask.status} with {parents}." if parents else f"{subtask.status}, judged without a parent."
    return f"{verdict} {decision_note(subtask.decision)}" if subtask.decision else verdict


def _some(ids: Sequence[str], shown: int = 5) -> str:
    listed = ", ".join(code_span(clip(name, 60)) for name in ids[:shown])
    return f"{listed} and {len(ids) - shown:,} more" if len(ids) > shown else listed


def _footer(summary: Summary) -> str:
    report = summary.report
    parts = [f"Commit {code_span(summary.head[:7])}."]
    if report.compiler:
        parts.append(f"BBj in {counted(report.checked_files, 'file')} checked by {VERIFIERS[report.compiler]}.")
    if summary.offers_fix:
        parts.append("Comment `/validate fix` to commit the verified fixes.")
    if summary.tokens:
        parts.append(f"Claude has used {counted(summary.tokens, 'token')} here.")
    return f"<sub>{' '.join(parts)}</sub>"


def _section(heading: str, items: Sequence[str], max_bytes: int) -> str:
    if not items:
        return ""
    lines = [f"### {heading}", *_fitting(items, max_bytes - len(heading) - 100)]
    left_out = len(items) - (len(lines) - 1)
    return "\n".join([*lines, f"- … and {left_out:,} more, left out for length."] if left_out else lines)


def _fitting(items: Iterable[str], max_bytes: int) -> Iterable[str]:
    for item in items:
        if _size(item) < max_bytes:
            max_bytes -= _size(item) + 1
            yield item


def _size(text: str) -> int:
    return len(text.encode())
