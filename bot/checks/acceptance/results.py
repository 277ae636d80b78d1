"""A judged task as the report has it: its status, its confidence and what happens next."""

import re
from typing import Literal

from bot.checks.acceptance.demands import edits
from bot.checks.acceptance.judging import Judged, Row
from bot.checks.acceptance.outcome import all_of, code
from bot.report import WHOLE_CHANGE, CriterionResult, TaskResult

_CI_FILE = re.compile(
    r"\.github/(?:workflows|actions)/|\.gitlab-ci\.ya?ml$|\.gitlab/ci/|\.circleci/|\.ci/|Jenkinsfile$"
)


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
