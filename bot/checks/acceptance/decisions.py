"""`/validate accept` and `/validate evidence`. A str is a refusal, in plain text."""

from dataclasses import replace

from bot.changes.change import Change
from bot.checks.acceptance.bindings import binding, follow, read_pointer
from bot.checks.acceptance.check import start_run
from bot.checks.acceptance.judging import Judged, judge_claim
from bot.checks.acceptance.outcome import code
from bot.checks.acceptance.selection import find_claims
from bot.report import Decision
from bot.settings.repository import RepositoryConfig
from bot.tools import Tools

_NOT_OPEN = {"met": "is already met", "failed": "fails by rule", "pending": "waits for CI"}


async def accept(
    change: Change, config: RepositoryConfig, tools: Tools, reference: str, criterion: int | None, user: str
) -> tuple[Decision, ...] | str:
    """Clear one criterion that needs a person, or with None all of the task's."""
    judged = await _judge(change, config, tools, reference)
    if isinstance(judged, str):
        return judged
    if criterion is not None and (refusal := _not_open(judged, criterion)):
        return refusal
    task, work = judged.claim.task, await judged.work()
    decisions = tuple(
        Decision("accept", task.path, task.id, user, binding(row.text, work), number)
        for number, row in enumerate(judged.rows, 1)
        if criterion in (None, number) and row.outcome.status == "needs_person"
    )
    return decisions or f"No criterion of {code(task.id)} needs a person."


async def give_evidence(
    change: Change, config: RepositoryConfig, tools: Tools, reference: str, criterion: int, pointer: str, user: str
) -> tuple[Decision, ...] | str:
    """Record a pointer, also one that does not check out: that lowers the task's confidence."""
    place = read_pointer(pointer)
    if place is None:
        return f"{code(pointer)} is not a path and lines, such as `src/hold.bbj:12-30`."
    judged = await _judge(change, config, tools, reference)
    if isinstance(judged, str):
        return judged
    task = judged.claim.task
    if task.is_behavioural:
        return f"{code(task.id)} is behavioural: it is judged on its response, not on files."
    if refusal := _not_open(judged, criterion):
        return refusal
    text = judged.rows[criterion - 1].text
    pointed = await follow(place, replace(judged.scope, echo=text.strip()))
    return (Decision("evidence", task.path, task.id, user, binding(text, pointed.lines), criterion, str(place)),)


async def _judge(change: Change, config: RepositoryConfig, tools: Tools, reference: str) -> Judged | str:
    if not config.acceptance.enabled:
        return "The acceptance check is turned off in this repository."
    found = await find_claims(change, config)
    claims = [claim for claim in found.claims if reference in (claim.task.id, claim.task.reference)] or [
        claim for claim in found.claims if reference.casefold() == claim.task.id.casefold()
    ]
    if not claims:
        return f"This change claims no task called {code(reference)}."
    if len(claims) > 1:
        places = sorted({claim.task.reference for claim in claims})
        advice = f"Write {' or '.join(map(code, places[:3]))}." if len(places) > 1 else "Give each an id of its own."
        return f"Several tasks are called {code(reference)}. {advice}"
    return await judge_claim(claims[0], await start_run(change, config, tools), found.task_files)


def _not_open(judged: Judged, criterion: int) -> str | None:
    name = code(judged.claim.task.id)
    if not 1 <= criterion <= len(judged.rows):
        return f"{name} has no criterion {criterion}; it has {len(judged.rows)}."
    state = _NOT_OPEN.get(judged.rows[criterion - 1].outcome.status)
    return f"Criterion {criterion} of {name} {state}, so it does not need a person." if state else None
