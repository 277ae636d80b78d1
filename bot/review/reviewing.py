"""Reviews one head of a pull request, and finishes its check."""

from dataclasses import dataclass, replace

from bot.forges.forge import Check, Forbidden, HeadMoved, Visibility
from bot.render.summary import Summary
from bot.report import Conclusion, Report
from bot.review.check_result import check_result
from bot.review.conclusion import conclude, worst
from bot.review.plan import Plan
from bot.review.publish import make_plan, needs_comment, summary_body, update_threads, write_summary
from bot.review.snapshot import Snapshot


@dataclass(frozen=True)
class Reviewed:
    report: Report
    conclusion: Conclusion
    plan: Plan
    worse_sibling: int | None = None
    refused: str | None = None  # why comments could not be written


async def examine(snapshot: Snapshot) -> Reviewed:
    """Decide everything and write nothing."""
    report = await snapshot.report()
    own = conclude(report, snapshot.config)
    siblings = await _sibling_conclusions(snapshot) if own != "failure" else {}
    conclusion = worst([own, *siblings.values()])
    worse_sibling = next((number for number, theirs in siblings.items() if theirs == conclusion != own), None)
    return Reviewed(report, conclusion, await make_plan(snapshot, report), worse_sibling)


async def review(snapshot: Snapshot, check: Check) -> Reviewed:
    """Raise HeadMoved, with the check still running, if the result would be stale."""
    reviewed = await examine(snapshot)
    now = await snapshot.forge.pull_request()
    if now.head != snapshot.head or now.is_open != snapshot.pull_request.is_open:
        raise HeadMoved("The pull request changed during its review.")
    threads = await update_threads(snapshot, reviewed.plan)
    summary = Summary(
        reviewed.report,
        reviewed.conclusion,
        snapshot.head,
        snapshot.pull_request.files_url,
        threads.shown,
        await snapshot.spending.in_all(),
        reviewed.worse_sibling,
    )
    # The check comes last, so that whoever waits for it finds the comments in place.
    had_comment = await _wants_comment(snapshot, summary, check.shows)
    refusal = (await _comment(snapshot, summary) if had_comment else None) or threads.refusal
    if refusal:
        summary = replace(summary, report=replace(summary.report, notes=(*summary.report.notes, refusal)))
    shown = await check.finish(check_result(summary))
    if not had_comment and needs_comment(summary, shown):
        refusal = await _comment(snapshot, summary) or refusal
    return replace(reviewed, refused=refusal)


async def _wants_comment(snapshot: Snapshot, summary: Summary, check_shows: Visibility) -> bool:
    """A summary that is already there must not go stale."""
    return needs_comment(summary, check_shows) or (await snapshot.conversation()).summary is not None


async def _comment(snapshot: Snapshot, summary: Summary) -> str | None:
    try:
        await write_summary(snapshot, await summary_body(snapshot, summary))
    except Forbidden as error:
        return str(error)
    return None


async def _sibling_conclusions(snapshot: Snapshot) -> dict[int, Conclusion]:
    """A check belongs to a commit, so a clean pull request must not turn another with the same head green."""
    conclusions: dict[int, Conclusion] = {}
    for forge in await snapshot.forge.sharing_head(snapshot.pull_request):
        sibling = await Snapshot.take(forge, snapshot.resources)
        if sibling.head == snapshot.head and not sibling.is_ignored_draft:
            conclusions[sibling.pull_request.number] = conclude(await sibling.report(), sibling.config)
    return conclusions
