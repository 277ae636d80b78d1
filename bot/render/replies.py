"""The words of replies to comment commands."""

from collections.abc import Mapping, Sequence

from bot.render.comments import VERIFIERS
from bot.render.counting import counted
from bot.render.escaping import clip, code_span, prose
from bot.report import Decision, Finding

HELP = """\
| Command | Who | Does |
|---|---|---|
| `/validate` | author, or write access | runs again; BBj fenced in the same comment is checked and answered too |
| `/validate fix` | write access | commits all verified suggestions as one commit |
| `/validate skip ID`, `/validate continue ID` | write access | decides on a misaligned subtask |
| `/validate evidence ID N PATH:LINES` | author, or write access | shows where criterion N is met |
| `/validate accept ID [N]` | write access | clears criteria that need a person |
| `/validate ask QUESTION` | write access | an answer whose BBj is validated before it is posted |
| `/validate help` | author, or write access | this table |

`ID` may be `PATH#ID`, and goes between backticks if it holds a space. `N` counts from 1."""

CLOSED = "This pull request is closed, so nothing was done."
SLOW_DOWN = "That is too many commands in a short time, so this one was not run. Try again later."
TOO_MANY_DECISIONS = "These decisions do not fit in one reply, so none was recorded. Give fewer in each comment."
NOTHING_TO_FIX = "There is no verified fix to commit."
_MAX_LISTED_FILES = 10


def help_reply(misspelt: str) -> str:
    return f"{code_span('/validate ' + clip(misspelt, 100))} is not a command.\n\n{HELP}" if misspelt else HELP


def not_allowed(verb: str, *, author_may: bool) -> str:
    command = "/validate" if verb == "run" else f"/validate {verb}"
    return f"`{command}` needs write access{', or to be the author' if author_may else ''}."


def too_many_commands(limit: int) -> str:
    return f"A comment may hold {limit} commands. This one holds more, so none was run."


def head_moved(verb: str, head: str) -> str:
    return (
        f"Nothing was done: {code_span(head[:7])} was not the last commit reviewed when you asked. "
        f"Look at its review, then ask for `{verb}` again."
    )


def cannot_commit(reason: str) -> str:
    return f"Nothing was committed. {prose(reason)} The suggestions still stand."


def committed(commit: str, applied: Sequence[Finding]) -> str:
    fixes = {(finding.path, finding.suggestion) for finding in applied}
    verifiers = sorted({VERIFIERS[fix.verified_by] for _, fix in fixes if fix and fix.verified_by})
    return f"Committed {counted(len(fixes), 'fix')} in {commit[:10]}, verified by {' and '.join(verifiers)}."


def already_committed(commit: str) -> str:
    return f"Committed the verified fixes in {commit[:10]}."


def left_unfixed(refused: Mapping[str, str]) -> str:
    listed = list(refused.items())[:_MAX_LISTED_FILES]
    lines = [f"- {code_span(clip(path, 200))} was left alone. {prose(clip(reason, 300))}" for path, reason in listed]
    if len(refused) > len(listed):
        lines.append(f"- … and {counted(len(refused) - len(listed), 'more file')}.")
    return "\n".join(lines)


def decided(decisions: Sequence[Decision]) -> str:
    first = decisions[0]
    subject, user = code_span(clip(first.id, 100)), code_span(first.user)
    match first.kind:
        case "skip":
            return f"{user} skipped {subject}: it is not to be built. This lasts until the subtask changes."
        case "continue":
            return f"{user} let {subject} continue as it is. This lasts until the subtask changes."
        case "evidence":
            return f"Noted the evidence for criterion {first.criterion} of {subject}. The summary gives the result."
        case "accept":
            numbers = ", ".join(str(decision.criterion) for decision in decisions if decision.criterion)
            criteria = (
                f"{'criteria' if len(decisions) > 1 else 'criterion'} {numbers}" if numbers else "the open criteria"
            )
            return f"{user} accepted {criteria} of {subject}. This lasts until the criterion or the work changes."


def joined(texts: Sequence[str], max_bytes: int) -> str:
    kept = []
    for text in texts:
        fits = len(text.encode()) <= max_bytes
        kept.append(text if fits else "This part of the reply is too long to post.")
        max_bytes -= len(kept[-1].encode()) + 2
    return "\n\n".join(kept)
