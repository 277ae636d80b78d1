"""Which rules judge which task."""

from bot.checks.acceptance.rules import (
    changes,
    ci,
    commands,
    compiling,
    contains,
    counts,
    definitions,
    existence,
    matches,
    references,
    response,
    sections,
    sizes,
)

# Where two rules read equally far into a sentence, the earlier one wins.
FILE_RULES = (
    *commands.RULES,
    *counts.RULES,
    *contains.RULES,
    *matches.RULES,
    *references.RULES,
    *sections.RULES,
    *sizes.RULES,
    *definitions.RULES,
    *compiling.RULES,
    *existence.RULES,
    *changes.RULES,
    *ci.RULES,
)
RESPONSE_RULES = response.RULES
