"""python-gitlab, a client that knows nothing of the bot, reads the stand-in and meets its strictness."""

import pytest
from gitlab import Gitlab, GitlabCreateError, GitlabError

from bot.forges.forge import CheckResult, InlineComment
from tests.fakes.gitlab.routing import PROJECT_NAME


@pytest.fixture
def project(gitlab):
    with gitlab.served(), Gitlab(gitlab.instance_url, private_token=gitlab.token) as client:
        client.session.trust_env = False
        yield client.projects.get(PROJECT_NAME)


@pytest.fixture
def pull(gitlab):
    gitlab.repo.commit("main", {"src/a.bbj": "one\ntwo\n"})
    return gitlab.open({"src/a.bbj": "zero\none\ntwo\n"})


@pytest.mark.anyio
async def test_sees_what_the_bot_wrote(gitlab, project, pull):
    forge = gitlab.host().forge(gitlab.repository, pull.number)
    seen = await forge.pull_request()
    await forge.post_comment("Summary")
    await forge.post_threads(seen, "", [InlineComment("src/a.bbj", "src/a.bbj", 2, 2, 1, "Here")])
    await forge.check(seen.head).finish(CheckResult("failure", "1 error", ""))
    sha = await forge.commit(seen, {"src/a.bbj": b"fixed\r\n"}, "Fix")

    summary, thread = (found.attributes["notes"][0] for found in project.mergerequests.get(1).discussions.list())
    assert (summary["body"], thread["body"], thread["position"]["old_line"]) == ("Summary", "Here", 1)
    [status] = project.commits.get(seen.head).statuses.list()
    assert (status.name, status.status, status.description) == ("bbj-bot", "failed", "1 error")
    assert project.branches.get(pull.branch).commit["id"] == sha
    assert project.files.get("src/a.bbj", sha).decode() == b"fixed\r\n"


def test_pages_and_a_late_diff(gitlab, project, pull):
    assert project.mergerequests.get(1).diff_refs is None
    merge_request = project.mergerequests.get(1)
    assert (merge_request.diff_refs["head_sha"], merge_request.changes_count) == (gitlab.head(pull), "1")
    for number in range(45):
        gitlab.comment(pull, str(number))
    assert len(merge_request.notes.list(get_all=False)) == 20
    assert [note.body for note in merge_request.notes.list(get_all=True)] == [str(n) for n in reversed(range(45))]
    rows = project.repository_tree(recursive=True, get_all=True, pagination="keyset", per_page=1)
    assert [row["path"] for row in rows] == ["src", "src/a.bbj"]


def test_wrong_positions_are_refused(project, pull):
    project.mergerequests.get(1)
    merge_request = project.mergerequests.get(1)
    file = {**merge_request.diff_refs, "position_type": "text", "old_path": "src/a.bbj", "new_path": "src/a.bbj"}
    for wrong in (
        {"new_line": 1, "old_line": 1},
        {"new_line": 2},
        {"new_line": 2, "old_line": 2},
        {"new_line": 9},
        {"new_line": 1, "old_path": None},
        {"new_line": 1, "start_sha": "f" * 40},
    ):
        with pytest.raises(GitlabCreateError, match="line_code"):
            merge_request.discussions.create({"body": "x", "position": file | wrong})
    merge_request.discussions.create({"body": "x", "position": file | {"new_line": 1}})
    assert len(pull.discussions) == 1


def test_status_transitions(gitlab, project, pull):
    statuses = project.commits.get(gitlab.head(pull)).statuses

    def accepts(state, **fields):
        try:
            statuses.create({"state": state, "name": "x", **fields})
        except GitlabError as error:
            return error.response_code
        return True

    states = ["pending", "pending", "running", "running", "pending", "failure", "failed", "success"]
    assert [accepts(state) for state in states] == [True, 400, True, 400, 400, 400, True, True]
    assert accepts("success", description="x" * 256) == 400
    assert [status.status for status in statuses.list()] == ["success"]


def test_quick_actions_are_run(gitlab, project, pull):
    note = project.mergerequests.get(1).notes.create({"body": "Done\n/close"})
    assert (note.body, gitlab.quick_actions_run) == ("Done", ["close"])
    assert project.mergerequests.get(1).state == "closed"
