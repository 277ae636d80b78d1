import pytest

from bot.changes.change import CiResult
from bot.settings.repository import AcceptanceConfig, RepositoryConfig
from tests.checks.acceptance.support import WORK, claiming, judged, result, table, task

BEFORE = {"src/a.bbj": "1", "src/old.bbj": "1", "src/same.bbj": "1", "README.md": "1", "docs/a.md": "1"}
AFTER = {"src/a.bbj": "2", "src/lib/new.bbj": "1", "src/same.bbj": "1", "README.md": "1", "docs/a.md": "1"}


@pytest.mark.parametrize(
    ("criterion", "status"),
    table(
        met="""
            only `src/**` changes
            Only files under src/ are modified
            Only `*.bbj` files change
            only `src/a.bbj`, `src/old.bbj` and `src/lib/` are touched
            Changes are limited to `src`
            No files outside `src/` are changed
            The change touches only `src/`
            `src/a.bbj` is modified
            `README.md` is unchanged
            `docs/**` is not modified
            No changes to `docs/`
            `src/lib/new.bbj` is added
            `src/old.bbj` is deleted
            old.bbj has been removed
            No changes are made to `README.md`
            Do not modify README.md
            No files in `docs/` are changed
            Remove src/old.bbj
        """,
        failed="""
            only `src/*` changes
            only `src/a.bbj` changes
            only `docs/**` changes
            `README.md` is updated
            `src/a.bbj` remains unchanged
            `src/old.bbj` is unchanged
            `src/` does not change
            Do not modify `src/a.bbj`
            No files in `src/` are changed
        """,
        needs_person="""
            only `src/**` changes behaviour
            only `release` changes
            `src/a.bbj` is created
            New file `src/a.bbj` exists
            `src/old.bbj` is updated
            All `src/*.bbj` files are updated
            `docs/typo.md` is unchanged
            old.bbj is unchanged
            `doc/**` is unchanged
            only `../**` changes
            No other files in `src/` are changed
        """,
    ),
)
def test_judges_the_diff(criterion, status):
    outcome = judged(criterion, AFTER, before=BEFORE)
    assert outcome.status == status, outcome.evidence


def test_a_move_into_the_area_changes_a_file_outside_it():
    details = {"before": {"a.bbj": "1"}, "moves": {"src/a.bbj": "a.bbj"}}
    assert judged("only `src/**` changes", {"src/a.bbj": "1"}, **details).status == "failed"


@pytest.mark.parametrize("criterion", ["only `src/**` changes", "`README.md` is unchanged"])
def test_a_diff_that_the_forge_cut_proves_nothing_untouched(criterion):
    assert judged(criterion, AFTER, before=BEFORE, hidden="9 files are left out.").status == "needs_person"


GREEN = [CiResult(name, "passed") for name in ("unit", "lint", "type-check", "added-by-the-change")]
SUITE = {"tests/test_hold.py": "", "tests/e2e/test_cli.py": "", "tests/data.json": "", "src/hold.bbj": ""}


@pytest.mark.parametrize(
    ("criterion", "status"),
    table(
        met="""
            tests pass
            All existing tests still pass.
            The test suite is green
            Unit tests continue to pass in CI
            bun test exits 0
            `pytest` passes
            check `lint` passes
            The lint job succeeds
            Checks `lint` and `unit` pass
            Lint passes
            bun run typecheck passes with no errors
            Tests pass and `npm run lint` passes
            Unit test tests/test_hold.py passes
            All tests pass: `pytest tests/test_hold.py` exits 0
            All tests pass: pytest tests/test_hold.py
            Tests pass via `pytest tests/test_hold.py`
            Test file tests/test_hold.py exists and passes with pytest
            pytest tests/test_hold.py passes
            No tests fail
            TypeScript compiles without errors: bun run typecheck exits 0
            npm run lint passes in src/
            bun test passes in the tests/ directory
        """,
        failed="Tests in tests/test_gone.py pass",
        needs_person="""
            Tests pass without modification
            All new tests pass
            E2E tests pass
            No tests pass
            Tests do not pass
            Tests pass on Windows
            Tests pass with 90% coverage
            Tests for refunds pass
            Tests in tests/e2e/test_cli.py pass
            tests/data.json passes
            `src/hold.bbj` passes
            `bun test --coverage` passes
            check `added-by-the-change` passes
            check `lin` passes
            All checks pass
            E2E tests in tests/test_hold.py pass
            `pytest tests/test_hold.py -k refund` passes
            tests/test_hold.py passes with mocked time
            tests/test_hold.py passes with `--strict`
            Tests in src/ pass
            All tests in tests/ pass
            pytest tests/test_hold.py fails
            pytest
            Passes
            Build passes
            npm run lint passes in gone/
        """,
    ),
)
def test_reads_ci_results_by_the_names_of_the_settings(criterion, status):
    outcome = judged(criterion, SUITE, ci=GREEN)
    assert outcome.status == status, outcome.evidence


@pytest.mark.parametrize(
    ("states", "status"),
    [
        (["passed"], "passed"),
        (["failed"], "failed"),
        (["running"], "pending"),
        (["skipped"], "needs_person"),
        ([], "needs_person"),
        (["passed", "failed"], "failed"),
    ],
)
@pytest.mark.parametrize("claimed", [task("tests pass"), task("`notes/work.txt` exists", test_command="make test")])
def test_the_task_follows_its_tests(claimed, states, status):
    ci = [CiResult("lint", "passed"), *(CiResult("unit", state) for state in states)]
    assert result(claiming(claimed, WORK, ci=ci)).status == status


@pytest.mark.parametrize("names", [(), ("bbj-bot",), ("unit", "slow")])
def test_tests_that_are_unnamed_our_own_or_partly_absent_need_a_person(names):
    change = claiming(task("tests pass"), WORK, ci=[*GREEN, CiResult("bbj-bot", "passed")])
    assert result(change, config=RepositoryConfig(acceptance=AcceptanceConfig(tests=names))).status == "needs_person"


def test_a_green_suite_stands_for_one_test_at_medium_and_a_red_one_for_nothing():
    claimed = task("tests/test_hold.py passes")
    assert result(claiming(claimed, SUITE, ci=GREEN)).confidence == "MEDIUM"
    assert result(claiming(claimed, SUITE, ci=[CiResult("unit", "failed")])).status == "needs_person"


def test_says_when_the_change_edits_ci():
    outcome = result(claiming(task("`.github/` exists and tests pass"), {".github/workflows/ci.yml": ""}, ci=GREEN))
    assert outcome.confidence == "MEDIUM"
    assert "`.github/workflows/ci.yml`" in outcome.remarks[0]


@pytest.mark.parametrize(("state", "status"), [("passed", "met"), ("failed", "failed"), ("running", "pending")])
def test_tests_that_run_apart_are_judged_by_the_check_named_after_them(state, status):
    config = RepositoryConfig(acceptance=AcceptanceConfig(tests=("unit",), checks=("test-e2e",)))
    change = claiming(task("E2E tests pass"), WORK, ci=[*GREEN, CiResult("test-e2e", state)])
    assert result(change, config=config).criteria[0].status == status


def test_a_red_check_of_the_repository_does_not_fail_one_folder():
    assert judged("npm run lint passes in src/", SUITE, ci=[CiResult("lint", "failed")]).status == "needs_person"
