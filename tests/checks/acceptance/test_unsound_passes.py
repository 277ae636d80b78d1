"""Eight ways in which a validator of tasks has been seen to pass what is not done."""

from dataclasses import replace

import pytest

from bot.changes.change import CiResult
from bot.checks.acceptance.check import check_acceptance
from tests.checks.acceptance.support import CONFIG, HOLD, LINK, TOOLS, WORK, claiming, judged, result, summary, task
from tests.checks.acceptance.test_decisions import pointing
from tests.fakes.claude import ScriptedModel

HOLDS = "`notes/work.txt` exists"


def test_words_found_in_a_file_pass_nothing():
    criterion = "Refunds are never issued twice"
    assert judged(criterion, {"a.bbj": f"rem {criterion}\n"}).status == "needs_person"
    assert judged("`a.bbj` does not contain `refund`", {"a.bbj": "rem refund\n"}).status == "failed"


def test_tests_the_syntax_tree_and_needed_changes_are_all_consulted():
    tested = task(HOLDS, test_command="make test", tests_required=True)
    assert result(claiming(tested, WORK, ci=[CiResult("unit", "failed")])).status == "failed"
    assert judged("`a.bbj` defines method `refund`", {"a.bbj": HOLD}).status == "failed"
    assert result(claiming(task(HOLDS), WORK, before=WORK, description=summary())).status == "failed"
    assert result(claiming(task(HOLDS), WORK, before=WORK, description=summary(neededChanges=False))).status == "passed"


@pytest.mark.parametrize(
    ("fields", "claimed", "problem"),
    [
        ({}, {"files_created": ["src/gone.bbj"]}, "`src/gone.bbj` does not exist"),
        ({}, {"files_updated": ["old.txt"]}, "the change does not touch it"),
        ({}, {"changes": ["old.txt"], "neededChanges": False}, "the change does not touch it"),
        ({"required_artifacts": ["../outside.txt"]}, {}, "not a plain path inside the repository"),
        ({"required_artifacts": ["work.txt"]}, {}, "`work.txt` does not exist"),
    ],
)
def test_files_that_are_missing_unsafe_or_unchanged_fail(fields, claimed, problem):
    old = {"old.txt": ""}
    outcome = result(claiming(task(HOLDS, **fields), WORK | old, before=old, description=summary(**claimed)))
    assert outcome.status == "failed"
    assert problem in outcome.problems[0]


def test_a_failed_status_or_no_criteria_never_passes():
    assert result(claiming(task(HOLDS), WORK, description=summary(status="failed"))).status == "failed"
    assert result(claiming(task(), WORK)).status == "failed"
    assert result(claiming(task(" "), WORK)).status == "failed"


def test_an_early_failure_still_lists_every_criterion_and_fails():
    outcome = result(claiming(task(HOLDS, "It is fast", required_artifacts=["src/gone.bbj"]), WORK))
    assert (outcome.status, outcome.confidence) == ("failed", "LOW")
    assert [criterion.status for criterion in outcome.criteria] == ["met", "needs_person"]


def test_a_rule_answers_what_was_asked_and_an_unreadable_file_proves_nothing():
    assert judged("README.md is updated to explain refunds", {"README.md": "# Orders\n"}).status == "needs_person"
    assert judged("`a.md` does not contain `secret`", {"a.md": LINK}).status == "needs_person"


@pytest.mark.anyio
async def test_no_model_is_asked():
    model = ScriptedModel(lambda prompt: {"valid": True})
    report = await check_acceptance(claiming(task("It is fast"), WORK), CONFIG, replace(TOOLS, model=model))
    assert (report.tasks[0].status, model.prompts) == ("needs_person", [])


def test_pointing_at_a_file_that_exists_passes_nothing():
    old = {"old.txt": "unrelated\n"}
    change = claiming(task("It is fast"), WORK | old, before=old)
    outcome = result(change, pointing(change, "old.txt:1"))
    assert (outcome.status, outcome.confidence) == ("needs_person", "LOW")
    assert result(change, pointing(change, "notes/work.txt:1")).status == "needs_person"
