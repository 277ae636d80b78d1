"""Answers from the model, whose BBj has been through the same fix loop as a pull request's."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.claude.model import Message, Model, Prompt
from bot.claude.prompting import as_data, instructions
from bot.fixing.markdown import ValidatedText, validate_markdown
from bot.tools import Tools

_MAX_ANSWER_TOKENS = 8192


@dataclass(frozen=True, slots=True)
class Source:
    title: str
    url: str
    text: str


async def validated_answer(
    messages: Sequence[Message], sources: Sequence[Source], model: Model, tools: Tools, attempts: int = 3
) -> ValidatedText:
    """Raise NoReply if the model gives no answer."""
    shared = "\n\n".join(as_data("source", f"{source.title}\n{source.url}\n\n{source.text}") for source in sources)
    reply = await model.ask(Prompt(instructions("answer"), tuple(messages), shared, max_tokens=_MAX_ANSWER_TOKENS))
    return await validate_markdown(reply.text, tools, attempts=attempts)
