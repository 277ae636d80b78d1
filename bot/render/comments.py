"""The words of inline comments: what is wrong, the fix, and who verified it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.changes.matching import hunks_between
from bot.render.counting import counted
from bot.render.escaping import clip, code_block, code_span, fence_for, prose, visible
from bot.report import Decision, Finding, Suggestion, Verifier

VERIFIERS: dict[Verifier, str] = {"builtin": "the built-in checker", "bbjcpl": "`bbjcpl`"}
MISALIGNED_RULES = {"scope-creep", "too-broad", "too-narrow", "unfaithful", "misaligned"}

_QUICK_ACTION = re.compile(r"/\w")
# GitHub refuses a comment above 65,536 bytes, and the message and marker need room too.
_MAX_SUGGESTION_BYTES = 30_000
_MAX_DIFF_LINES = 40
_MAX_DIFF_LINE_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Offers:
    """The commands that would work on a pull request. A comment points to no other."""

    decisions: bool
    fix: bool


def severity_counts(findings: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.severity for finding in findings)
    return [counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]]


def can_suggest(fix: Suggestion) -> bool:
    """Whether a forge would apply exactly this text from a comment, and do nothing else with it."""
    text = "\n".join(fix.lines)
    return (
        fix.keeps_bytes
        and visible(text) == text
        and len(_suggestion_block(fix, "").encode()) <= _MAX_SUGGESTION_BYTES
        and fix.lines != ("",)  # GitLab takes one blank line for a deletion
        and not any(_QUICK_ACTION.match(line) for line in fix.lines)
    )


def finding_comment(finding: Finding, suggestion_tag: str | None, offers: Offers) -> str:
    """Without a tag, a fix is shown as a diff."""
    paragraphs = [f"**{finding.severity.capitalize()}:** {prose(finding.message)}"]
    if finding.advice:
        paragraphs.append(prose(finding.advice))
    fix = finding.suggestion
    if fix:
        paragraphs.append(_suggestion_block(fix, suggestion_tag) if suggestion_tag else diff_block(fix))
    notes = [code_span(finding.rule), fix_note(finding)]
    if offers.fix and fix and fix.verified_by and not suggestion_tag:
        notes.append("Comment `/validate fix` to commit it.")
    if offers.decisions and finding.rule in MISALIGNED_RULES and finding.subject:
        notes.append(_decision_hint(finding.subject))
    return "\n\n".join([*paragraphs, f"<sub>{' · '.join(filter(None, notes))}</sub>"])


def fix_note(finding: Finding) -> str:
    fix = finding.suggestion
    if fix is None:
        return f"No fix found in {finding.attempts} attempts." if finding.attempts > 1 else ""
    subject = "Fix by Claude" if fix.origin == "model" else "Fix"
    if fix.verified_by:
        return f"{subject}{',' if fix.origin == 'model' else ''} verified by {VERIFIERS[fix.verified_by]}."
    return "Proposed by Claude." if fix.origin == "model" else ""


def diff_block(fix: Suggestion) -> str:
    """Only the lines that change: a fix whose edits need each other may span many that do not."""
    old, new = ([line.encode(errors="surrogatepass") for line in side] for side in (fix.replaced, fix.lines))
    changes = (change for hunk in hunks_between(old, new) for change in hunk if change[0] != "equal")
    lines = []
    for _, old_start, old_end, new_start, new_end in changes:
        lines += [f"@@ line {fix.start_line + old_start} @@"]
        lines += [f"-{line}" for line in fix.replaced[old_start:old_end]]
        lines += [f"+{line}" for line in fix.lines[new_start:new_end]]
    shown = [clip(line, _MAX_DIFF_LINE_CHARACTERS) for line in lines[:_MAX_DIFF_LINES]]
    if len(lines) > len(shown):
        shown.append(f" … and {counted(len(lines) - len(shown), 'more line')}")
    return code_block("\n".join(shown), "diff")


def review_intro(findings: Sequence[Finding], head: str) -> str:
    return f"{' and '.join(severity_counts(findings))} in {code_span(head[:7])}."


def decision_note(decision: Decision) -> str:
    return f"{'Skipped' if decision.kind == 'skip' else 'Allowed to continue'} by {code_span(decision.user)}."


def closed_comment(original: str, head: str, decision: Decision | None, refusal: str | None) -> str:
    """Only the finding's first line stays: its suggestion could still be applied, and is no longer verified."""
    heading = f"**{decision_note(decision)}**" if decision else f"**Fixed:** no longer found in {code_span(head[:7])}."
    notes = [f"<sub>The bot may not resolve this thread. {prose(refusal)}</sub>"] if refusal else []
    return "\n\n".join([heading, f"> {original.splitlines()[0]}", *notes])


def _decision_hint(subtask_id: str) -> str:
    typed = clip(subtask_id, 100)
    typed = f"`{typed}`" if " " in typed else typed
    skip, go_on = (code_span(f"/validate {verb} {typed}") for verb in ("skip", "continue"))
    return f"A maintainer can comment {skip} or {go_on}."


def _suggestion_block(fix: Suggestion, tag: str) -> str:
    fence = fence_for("\n".join(fix.lines))
    return "\n".join([fence + tag, *fix.lines, fence])
