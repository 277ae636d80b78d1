"""Questions and BBj that people put into a comment."""

from itertools import islice

from bot.changes.tree import RememberingTree, Tree
from bot.claude.model import Message, NoReply
from bot.fixing.markdown import validate_markdown
from bot.render.answers import answer_reply, quoted_code_reply
from bot.render.escaping import clip, prose
from bot.report import Finding
from bot.review.answers import Source, validated_answer
from bot.review.snapshot import Snapshot

_MAX_QUESTION_CHARACTERS = 20_000
_MAX_SOURCES = 20
_NEARBY_LINES = 8
_MAX_LINE_CHARACTERS = 300


async def check_quoted_code(snapshot: Snapshot, comment: str) -> str:
    """Return the reply, which is empty if the comment holds no BBj."""
    validated = await validate_markdown(comment, snapshot.tools, attempts=snapshot.config.code.attempts)
    return quoted_code_reply(validated.blocks, validated.verified_by)


async def answer_question(snapshot: Snapshot, question: str) -> str:
    model = snapshot.tools.model
    if not snapshot.config.model:
        return "This repository's settings keep its code from the model, so questions are not answered."
    if model is None:
        return "Questions need Claude, and this bot has no `ANTHROPIC_API_KEY`."
    if len(question) > _MAX_QUESTION_CHARACTERS:
        return f"A question may be {_MAX_QUESTION_CHARACTERS:,} characters long, and this one is longer."
    findings = sorted((await snapshot.report()).findings, key=lambda finding: finding.severity != "error")
    head = RememberingTree((await snapshot.change()).head)
    sources = [await _source(finding, head) for finding in findings[:_MAX_SOURCES]]
    messages = [Message("user", question)]
    try:
        answer = await validated_answer(messages, sources, model, snapshot.tools, snapshot.config.code.attempts)
    except NoReply as failure:
        return f"There is no answer. {prose(str(failure))}"
    return answer_reply(answer.text, answer.blocks, answer.verified_by)


async def _source(finding: Finding, head: Tree) -> Source:
    content = await head.read(finding.path)
    lines = content.decode("utf-8-sig", "replace").split("\n") if isinstance(content, bytes) else []
    nearby = islice(enumerate(lines, 1), max(0, finding.line - 1 - _NEARBY_LINES), finding.line + _NEARBY_LINES)
    code = "\n".join(f"{number}| {clip(line.rstrip(), _MAX_LINE_CHARACTERS)}" for number, line in nearby)
    return Source(f"{finding.severity} in {finding.path}:{finding.line}", "", f"{finding.message}\n\n{code}")
