"""Names the first mistake in a faulty line, and mends one after another until the line parses."""

from collections.abc import Callable
from typing import NamedTuple

from bot.bbj.compiler import Edit
from bot.bbj.mistakes import (
    brackets,
    comments,
    declarations,
    misspellings,
    operators,
    pasted,
    punctuation,
    renaming,
    statements,
    strings,
    types,
)
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.mistakes.survey import Survey
from bot.bbj.problems import Problem, problem, problem_at, rewritten
from bot.bbj.reading import Parsed

_Recogniser = Callable[[Scene], Mistake | None]

# The first to answer is believed. What upsets the cutting into tokens comes first, and guesswork last.
_RECOGNISERS: tuple[_Recogniser, ...] = (
    comments.foreign_comment,
    pasted.pasted_character,
    strings.backslash_escape,
    strings.unclosed_string,
    strings.wrong_quotes,
    comments.missing_semicolon,
    punctuation.label_without_colon,
    statements.other_spelling,
    statements.else_if,
    statements.closing_word,
    statements.foreign_loop,
    statements.block_opener,
    declarations.type_arguments,
    declarations.modifier_order,
    operators.foreign_operator,
    declarations.declared_with_value,
    brackets.unpaired_bracket,
    strings.inner_quotes,
    declarations.member_access,
    declarations.new_without_arguments,
    renaming.function_name,
    brackets.array_parentheses,
    punctuation.label_punctuation,
    punctuation.print_list,
    punctuation.colon_between_statements,
    statements.missing_statement,
    types.foreign_function,
    types.foreign_literal,
    misspellings.misspelt_keyword,
    declarations.missing_access_level,
    types.unused_result,
    renaming.reserved_name,
    renaming.field_suffix,
    types.wrong_type,
    punctuation.missing_separator,
)
# These try many readings of a line. They stay out of each other's trials, or the cost would multiply.
_SEARCHES = (
    strings.unclosed_string,
    brackets.unpaired_bracket,
    misspellings.misspelt_keyword,
    punctuation.missing_separator,
)
_MAX_MISTAKES = 24


class Diagnosis(NamedTuple):
    problem: Problem
    meant: Parsed  # the line as far as it could be mended, so that the lines round it are judged by what it meant


class Doctor:
    def __init__(self, survey: Survey, block: str, *, in_class: bool) -> None:
        self._survey = survey
        self._block = block
        self._in_class = in_class

    def diagnose(self, parsed: Parsed) -> Diagnosis:
        mistakes, meant = self._mend(parsed, searching=True)
        cure: tuple[Edit, ...] = ()
        if not meant.fault and not any(mistake.tentative for mistake in mistakes):
            cure = (Edit(parsed.line.number, parsed.line.last_number, rewritten(meant.line).lines),)
            cure += next((mistake.elsewhere for mistake in mistakes if mistake.elsewhere), ())
            cure = cure if sum(bool(mistake.elsewhere) for mistake in mistakes) < 2 else ()
        if mistakes:
            return Diagnosis(
                problem(parsed.line, mistakes[0].offset, mistakes[0].rule, mistakes[0].message, cure), meant
            )
        assert parsed.fault
        return Diagnosis(problem_at(parsed, parsed.fault.at, parsed.fault.rule, parsed.fault.message), meant)

    def _mend(self, parsed: Parsed, *, searching: bool) -> tuple[list[Mistake], Parsed]:
        mistakes: list[Mistake] = []
        while parsed.fault and len(mistakes) < _MAX_MISTAKES and self._survey.afford(parsed.line.text):
            settle = self._settled if searching else None
            scene = Scene(parsed, parsed.fault, self._survey, self._block, self._in_class, settle)
            answers = (recognise(scene) for recognise in _RECOGNISERS if searching or recognise not in _SEARCHES)
            mistake = next(filter(None, answers), None)
            if mistake is None:
                break
            mistakes.append(mistake)
            is_usable = mistake.cure and (searching or not mistake.tentative)
            if not is_usable or (mended := scene.attempt(mistake.cure)) is None:
                break
            parsed = mended
        return mistakes, parsed

    def _settled(self, parsed: Parsed) -> Parsed:
        mistakes, mended = self._mend(parsed, searching=False)
        # Any word can be made a comment or a string's content, which proves nothing about the reading on trial.
        return mended if all(mistake.rule in _INDEPENDENT for mistake in mistakes) else parsed


_INDEPENDENT = frozenset(
    {"foreign-operator", "rem-separator", "pasted-character", "foreign-statement", "foreign-comment"}
)
