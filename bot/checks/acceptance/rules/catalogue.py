"""Which rules judge which task."""

from bot.checks.acceptance.rules import changes, ci, commands, content, counts, definitions, existence, response

# Where two rules read equally far into a sentence, the earlier one wins.
FILE_RULES = (
    *counts.RULES,
    *content.RULES,
    *definitions.RULES,
    *existence.RULES,
    *changes.RULES,
    *commands.RULES,
    *ci.RULES,
)
RESPONSE_RULES = response.RULES
