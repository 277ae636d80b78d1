"""Judging a claim: by the rules, and then by what people decided."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.checks.acceptance.bindings import binding, follow, read_pointer, work_digest
from bot.checks.acceptance.claims import Claim
from bot.checks.acceptance.demands import Artifacts, check_artifacts, standing_problems
from bot.checks.acceptance.outcome import Outcome, code, settled
from bot.checks.acceptance.rules.catalogue import FILE_RULES, RESPONSE_RULES
from bot.checks.acceptance.rules.ci import judge_tests
from bot.checks.acceptance.scope import Run, Scope
from bot.checks.acceptance.sentences import judge_sentence
from bot.report import Decision


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a task's checklist."""

    text: str
    outcome: Outcome
    pointer: Literal["verified", "refuted"] | None = None


@dataclass(frozen=True)
class Judged:
    claim: Claim
    scope: Scope
    rows: tuple[Row, ...]
    problems: tuple[str, ...]
    artifacts: Artifacts
    task_files: Collection[str]

    async def work(self) -> str:
        return await work_digest(self.scope, self.artifacts.paths, self.task_files)


async def judge_claim(claim: Claim, run: Run, task_files: Collection[str]) -> Judged:
    """By the rules alone."""
    task = claim.task
    response = next((summary.response for summary in claim.summaries if summary.response), "")
    scope = Scope(run, task, claim.own_files, response if task.is_behavioural else "")
    rows = [Row(text, await _judge_criterion(text, scope)) for text in task.criteria]
    artifacts = await check_artifacts(claim, scope)
    rows += [Row(text, outcome) for text, outcome in artifacts.doubts.items()]
    if task.tests_required:
        tests = replace(await settled(judge_tests(scope)), rule="tests")
        # A criterion that asks for the same already shows it.
        if not any(row.outcome == tests for row in rows):
            rows.append(Row("The task requires its tests to pass", tests))
    problems = (*standing_problems(claim, scope, task_files), *artifacts.problems)
    return Judged(claim, scope, tuple(rows), problems, artifacts, task_files)


async def _judge_criterion(text: str, scope: Scope) -> Outcome:
    if not scope.task.is_behavioural:
        return await judge_sentence(text, FILE_RULES, scope)
    if not scope.response:
        return Outcome("failed", "There is no response.")
    return await judge_sentence(text, RESPONSE_RULES, scope)


async def with_decisions(judged: Judged, decisions: Sequence[Decision]) -> Judged:
    own = [each for each in decisions if each.id == judged.claim.task.id and each.path in judged.claim.own_files]
    if not own:
        return judged
    acceptances = {each.binding: each for each in own if each.kind == "accept"}
    work = await judged.work() if acceptances else ""
    rows = []
    for number, row in enumerate(judged.rows, 1):
        if row.outcome.status != "needs_person":
            rows.append(row)
        elif acceptance := acceptances.get(binding(row.text, work)):
            rows.append(
                Row(row.text, Outcome("met", f"Accepted by {code(acceptance.user)}.", rule="accepted", inferred=True))
            )
        else:
            given = [each for each in own if each.kind == "evidence" and each.criterion == number]
            rows.append(await _with_evidence(row, given[-1], judged.scope) if given else row)
    return replace(judged, rows=tuple(rows))


async def _with_evidence(row: Row, decision: Decision, scope: Scope) -> Row:
    """A pointer shows a person where to look. It proves no behaviour, so the criterion stays open."""
    pointer = read_pointer(decision.pointer or "")
    if pointer is None:
        return row
    pointed = await follow(pointer, replace(scope, echo=row.text.strip()))
    if decision.binding != binding(row.text, pointed.lines):
        return row
    said = f"{code(decision.user)} points to {code(str(pointer))}"
    if pointed.fault:
        return Row(
            row.text,
            Outcome("needs_person", f"{said}, which does not check out. {pointed.fault}", rule="evidence"),
            "refuted",
        )
    evidence = f"{said}, which this change wrote. A person must still read it."
    return Row(row.text, Outcome("needs_person", evidence, pointed.path, pointer.first, rule="evidence"), "verified")
