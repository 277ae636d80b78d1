"""Commands act on what their author saw, which is what the bot had reported before the comment."""

from dataclasses import replace
from datetime import datetime

from bot.checks.alignment.decisions import decide_subtask
from bot.report import Decision
from bot.review.snapshot import Snapshot


async def saw_head(snapshot: Snapshot, head: str, moment: datetime) -> bool:
    if await snapshot.forge.check(head).was_finished_by(moment):
        return True
    # Where the bot may not set a status, as on a GitLab fork, the summary comment is its report.
    summary = (await snapshot.conversation()).summary
    return summary is not None and summary.marker.head == head and summary.comment.updated_at <= moment


async def saw_subtask(snapshot: Snapshot, decision: Decision, moment: datetime) -> bool:
    """A push since the comment does not matter if it left the subtask as it was when its thread began."""
    if await saw_head(snapshot, snapshot.head, moment):
        return True
    change = await snapshot.change()
    heads = {item.marker.head for item in await snapshot.threads() if item.marker.subject == decision.id}
    for head in sorted(heads - {snapshot.head}):
        then = replace(change, head=snapshot.forge.tree(head))
        same = await decide_subtask(then, snapshot.config, "continue", f"{decision.path}#{decision.id}", decision.user)
        if isinstance(same, Decision) and same.binding == decision.binding and await saw_head(snapshot, head, moment):
            return True
    return False
