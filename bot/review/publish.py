"""Makes a plan from what the forge holds, and carries it out."""

from dataclasses import dataclass

from bot.forges.forge import Forbidden, Visibility
from bot.render.comments import closed_comment, review_intro
from bot.render.summary import MAX_SUMMARY_BYTES, Summary, says_more_than_threads, summary_comment
from bot.report import Decision, Finding, Report
from bot.review.anchors import Anchor, find_anchor
from bot.review.markers import ReviewMarker, SummaryMarker, marked, unmarked
from bot.review.plan import Plan, deserves_thread, plan_review
from bot.review.posted import PostedFinding
from bot.review.snapshot import Snapshot, stopped_by_settings

# Keeps the summary's marker far below the size of a comment.
_MAX_REMEMBERED_TASKS = 300


@dataclass(frozen=True)
class Threads:
    shown: tuple[Finding, ...]
    refusal: str | None = None


async def make_plan(snapshot: Snapshot, report: Report) -> Plan:
    change = await snapshot.change()
    if stopped_by_settings(snapshot.settings, change):
        return Plan()
    anchors = await _anchors(snapshot, report)
    return plan_review(report, change, snapshot.head, await snapshot.threads(), anchors, snapshot.config)


async def update_threads(snapshot: Snapshot, plan: Plan) -> Threads:
    posted: list[Finding] = []
    try:
        if plan.post:
            intro = review_intro([new.finding for new in plan.post], snapshot.head)
            intro = marked(intro, ReviewMarker(serial=plan.serial, head=snapshot.head))
            refused = await snapshot.forge.post_threads(
                snapshot.pull_request, intro, [new.comment for new in plan.post]
            )
            posted = [new.finding for new in plan.post if new.comment not in refused]
        for closing in plan.close:
            await _close(snapshot, closing.posted, closing.decision)
    except Forbidden as error:
        return Threads((*plan.said, *posted), str(error))
    return Threads((*plan.said, *posted))


def needs_comment(summary: Summary, check_shows: Visibility) -> bool:
    if summary.report.tasks or check_shows == "nothing":
        return True
    return check_shows == "title" and says_more_than_threads(summary)


async def summary_body(snapshot: Snapshot, summary: Summary) -> str:
    failures = (await snapshot.conversation()).failures_before(snapshot.head)
    open_tasks = [task.reference for task in summary.report.tasks if task.next_step]
    marker = SummaryMarker(
        head=snapshot.head,
        open_tasks=tuple(open_tasks[:_MAX_REMEMBERED_TASKS]),
        earlier_failures=dict(list(failures.items())[-_MAX_REMEMBERED_TASKS:]),
        ci=snapshot.ci_digest,
    )
    return marked(summary_comment(summary, MAX_SUMMARY_BYTES - len(marked("", marker))), marker)


async def write_summary(snapshot: Snapshot, body: str) -> None:
    posted = (await snapshot.conversation()).summary
    if posted is None:
        await snapshot.forge.post_comment(body)
    elif posted.comment.body.rstrip() != body:
        await snapshot.forge.edit_comment(posted.comment.id, body)


async def _anchors(snapshot: Snapshot, report: Report) -> dict[Finding, Anchor]:
    change, forge = await snapshot.change(), snapshot.forge
    findings = list(filter(deserves_thread, report.findings))
    paths = {finding.path for finding in findings}
    hunks = {
        file.path: await forge.commentable_hunks(change, file)
        for file in change.files
        if file.path in paths and not file.removed
    }
    found = ((finding, find_anchor(finding, hunks.get(finding.path, ()), forge.suggestion_tag)) for finding in findings)
    return {finding: anchor for finding, anchor in found if anchor}


async def _close(snapshot: Snapshot, item: PostedFinding, decision: Decision | None) -> None:
    """Resolve first: after a crash in between, the next run finds the thread unmarked and finishes the job."""
    refusal = None
    if not item.thread.is_resolved:
        try:
            await snapshot.forge.resolve_thread(item.thread)
        except Forbidden as error:
            refusal = str(error)
    text = closed_comment(unmarked(item.thread.body), snapshot.head, decision, refusal)
    await snapshot.forge.edit_thread(item.thread, marked(text, item.marker.model_copy(update={"is_fixed": True})))
