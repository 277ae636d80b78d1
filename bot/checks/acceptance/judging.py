"""From a claim to its result."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.checks.acceptance.bindings import binding, follow, read_pointer, work_digest
from bot.checks.acceptance.claims import Claim
from bot.checks.acceptance.demands import Artifacts, check_artifacts, edits, standing_problems
from bot.checks.acceptance.outcome import Outcome, all_of, code, settled
from bot.checks.acceptance.rules.catalogue import FILE_RULES, RESPONSE_RULES
from bot.checks.acceptance.rules.ci import judge_tests
from bot.checks.acceptance.scope import Run, Scope
from bot.checks.acceptance.sentences import judge_sentence
from bot.report import WHOLE_CHANGE, CriterionResult, Decision, TaskResult

_CI_FILE = re.compile(
    r"\.github/(?:workflows|actions)/|\.gitlab-ci\.ya?ml$|\.gitlab/ci/|\.circleci/|\.ci/|Jenkinsfile$"
)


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


def result_of(judged: Judged, earlier_failures: int | None) -> TaskResult:
    """`earlier_failures` is None where there is nobody to ask and no retry."""
    task, rows = judged.claim.task, judged.rows
    worst = "failed" if judged.problems else all_of([row.outcome for row in rows]).status
    status: Literal["passed", "failed", "pending", "needs_person"] = "passed" if worst == "met" else worst
    ci_edits = _ci_edits(judged)
    return TaskResult(
        id=task.id,
        path=task.path,
        line=task.line,
        title=task.title,
        status=status,
        confidence=_confidence(judged, status, trusts_ci=not ci_edits),
        criteria=tuple(map(_criterion_result, rows)),
        problems=judged.problems,
        remarks=(*edits(judged.claim), *ci_edits, *_unseen_diff(judged)),
        next_step=_next_step(judged, status, earlier_failures),
    )


def _criterion_result(row: Row) -> CriterionResult:
    outcome = row.outcome
    return CriterionResult(
        row.text, outcome.status, outcome.evidence, outcome.rule, outcome.path, outcome.line, outcome.url
    )


def _confidence(
    judged: Judged, status: str, *, trusts_ci: bool
) -> Literal["HIGH", "MEDIUM", "UNCERTAIN", "LOW", "FAILED"]:
    if judged.claim.task.is_behavioural:
        return "HIGH" if status == "passed" else "FAILED"
    if status == "failed" or any(row.pointer == "refuted" for row in judged.rows):
        return "LOW"
    if status == "passed":
        return "HIGH" if trusts_ci and not any(row.outcome.inferred for row in judged.rows) else "MEDIUM"
    is_shown = judged.rows and all(row.outcome.status == "met" or row.pointer for row in judged.rows)
    return "MEDIUM" if is_shown else "UNCERTAIN"


def _next_step(judged: Judged, status: str, earlier_failures: int | None) -> Literal["ask", "call_maintainer"] | None:
    claim = judged.claim
    is_open = any(row.outcome.status == "needs_person" and row.pointer != "verified" for row in judged.rows)
    can_be_asked = not claim.task.is_behavioural and claim.task.path != WHOLE_CHANGE
    if earlier_failures is None or not can_be_asked or not (is_open or status == "failed"):
        return None
    # The base's limit holds, so that a change cannot grant itself more retries.
    if earlier_failures >= (claim.before or claim.task).max_retries:
        return "call_maintainer"
    return "ask"


def _ci_edits(judged: Judged) -> list[str]:
    run = judged.scope.run
    if not any(row.outcome.from_ci for row in judged.rows):
        return []
    edited = [path for path in run.changed if _CI_FILE.match(path)]
    return [f"This change edits {code(edited[0])}, so its CI results may not mean what they did."] if edited else []


def _unseen_diff(judged: Judged) -> list[str]:
    if judged.scope.run.change is None and any(summary.files for summary in judged.claim.summaries):
        return ["Without `--base`, nothing shows that the summary's files changed."]
    return []
