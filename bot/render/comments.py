"""The words of inline comments: what is wrong, the fix, and who verified it."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.render.escaping import clip, code_block, code_span, prose, visible
from bot.report import Decision, Finding, Suggestion, Verifier

VERIFIERS: dict[Verifier, str] = {"builtin": "the built-in checker", "bbjcpl": "`bbjcpl`"}

_MISALIGNED_RULES = {"scope-creep", "too-broad", "too-narrow", "unfaithful", "misaligned"}
_QUICK_ACTION = re.compile(r"/\w")
# GitHub refuses a comment above 65,536 bytes, and the message and marker need room too.
_MAX_SUGGESTION_BYTES = 40_000
_MAX_DIFF_LINES = 40
_MAX_DIFF_LINE_CHARACTERS = 200


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def severity_counts(findings: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.severity for finding in findings)
    return [counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]]


def can_suggest(fix: Suggestion) -> bool:
    """Whether a forge would apply exactly this text from a comment, and do nothing else with it."""
    text = "\n".join(fix.lines)
    return (
        fix.keeps_bytes
        and visible(text) == text
        and len(text.encode()) <= _MAX_SUGGESTION_BYTES
        and fix.lines != ("",)  # GitLab takes one blank line for a deletion
        and not any(_QUICK_ACTION.match(line) for line in fix.lines)
    )


def finding_comment(finding: Finding, suggestion_tag: str | None) -> str:
    """Without a tag, a fix is shown as a diff."""
    paragraphs = [f"**{finding.severity.capitalize()}:** {prose(finding.message)}"]
    if finding.advice:
        paragraphs.append(prose(finding.advice))
    fix = finding.suggestion
    if fix:
        paragraphs.append(_suggestion_block(fix, suggestion_tag) if suggestion_tag else diff_block(fix))
    notes = [code_span(finding.rule), fix_note(finding)]
    if fix and fix.verified_by and not suggestion_tag:
        notes.append("Comment `/validate fix` to commit it.")
    if finding.rule in _MISALIGNED_RULES and finding.subject:
        skip, go_on = (code_span(f"/validate {verb} {clip(finding.subject, 100)}") for verb in ("skip", "continue"))
        notes.append(f"A maintainer can comment {skip} or {go_on}.")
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
    changes = [
        change for change in SequenceMatcher(None, fix.replaced, fix.lines).get_opcodes() if change[0] != "equal"
    ]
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
    heading = f"**{decision_note(decision)}**" if decision else f"**Fixed:** no longer found in {code_span(head[:7])}."
    if refusal:
        heading += f" The bot may not resolve this thread. {prose(refusal)}"
    return f"{heading}\n\n<details><summary>What was reported</summary>\n\n{original}\n\n</details>"


def _suggestion_block(fix: Suggestion, tag: str) -> str:
    longest = max((len(run) for line in fix.lines for run in re.findall("`+", line)), default=0)
    fence = "`" * max(3, longest + 1)
    return "\n".join([fence + tag, *fix.lines, fence])
