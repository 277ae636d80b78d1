"""A review as a check run or commit status shows it."""

from bot.forges.forge import Annotation, CheckResult
from bot.render.escaping import clip, visible
from bot.render.summary import Summary, check_summary, failure_summary, title
from bot.report import Finding

# GitHub takes 50 a request, and allows 80 writes a minute.
_MAX_ANNOTATIONS = 1000
_MAX_ANNOTATION_CHARACTERS = 2000


def check_result(summary: Summary) -> CheckResult:
    findings = sorted(summary.report.findings, key=lambda finding: finding.severity != "error")
    return CheckResult(
        conclusion=summary.conclusion,
        title=title(summary),
        summary=check_summary(summary),
        annotations=tuple(map(_annotation, findings[:_MAX_ANNOTATIONS])),
        offers_fix=summary.offers_fix,
    )


def failed_result(cause: str, remedy: str) -> CheckResult:
    return CheckResult("failure", "The review could not be finished", failure_summary(cause, remedy))


def _annotation(finding: Finding) -> Annotation:
    message = visible(clip("\n".join(filter(None, [finding.message, finding.advice])), _MAX_ANNOTATION_CHARACTERS))
    return Annotation(
        finding.path, finding.line, finding.end_line, finding.column, finding.severity, finding.rule, message
    )
