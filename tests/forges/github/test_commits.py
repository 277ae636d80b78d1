import pytest

from bot.forges.forge import CommitRefused, HeadMoved
from tests.fakes.forge import Fault
from tests.fakes.git import EXECUTABLE, LINK, File

pytestmark = pytest.mark.anyio
FIXES = {"bin/run.bbj": b"caf\xe9\r\nend", "ü.bbj": b"fixed\n"}
MESSAGE = "Apply fixes\n\nBBj-Bot-Command: 17"


def open_pull(github, **options):
    files = {"bin/run.bbj": File(b"broken", EXECUTABLE), "ü.bbj": "broken\n", "bin/link": File(b"run.bbj", LINK)}
    return github.open(files | {".github/workflows/notes.md": "x\n"}, **options)


async def commit(forge, files=FIXES):
    return await forge.commit(await forge.pull_request(), files, MESSAGE)


@pytest.mark.parametrize("lost_reply", [None, ("POST", "/git/commits$"), ("PATCH", "/git/refs/")])
async def test_one_commit_keeps_bytes_modes_and_other_files(github, connect, lost_reply):
    pull = open_pull(github, branch="fix/50%#1")
    before = github.head(pull)
    if lost_reply:
        github.faults.append(Fault(*lost_reply, stored=True))
    sha = await commit(connect(pull))
    assert github.repo.log(before, github.head(pull)) == [(sha, MESSAGE)]
    assert {diff.new_path: github.read(pull, diff.new_path) for diff in github.repo.diff(before, sha)} == FIXES
    assert github.repo.entries(sha)["bin/run.bbj"].mode == EXECUTABLE


async def test_finds_its_commit_again_by_the_whole_trailer(github, connect):
    pull = open_pull(github)
    for number in range(101):
        github.repo.commit(pull.branch, {"n": str(number)})
    sha = await commit(connect(pull))
    github.push(pull, {"later": "x"})
    assert await connect(pull).find_commit("BBj-Bot-Command: 17") == sha
    assert await connect(pull).find_commit("BBj-Bot-Command: 1") is None


@pytest.mark.parametrize(
    ("moment", "rewound"),
    [
        pytest.param("/git/blobs", False, id="pushed to early on"),
        pytest.param("/git/refs/", False, id="pushed to at the last moment"),
        pytest.param("/git/blobs", True, id="rewound"),
    ],
)
async def test_commits_nothing_if_the_branch_has_moved(github, connect, moment, rewound):
    pull = open_pull(github)
    earlier = github.head(pull)
    github.push(pull, {"more": "x"})
    theirs = earlier if rewound else github.repo.commit(None, {"theirs": "x"}, parent=github.head(pull))
    github.before_call = lambda _, path: moment in path and github.move_branch(pull.branch, theirs)
    with pytest.raises(HeadMoved):
        await commit(connect(pull))
    assert github.head(pull) == theirs


@pytest.mark.parametrize(
    ("arrange", "reason"),
    [
        (lambda github, pull: vars(pull).update(fork=True), "in a fork"),
        (lambda github, pull: vars(pull).update(fork=True, fork_deleted=True), "has been deleted"),
        (lambda github, pull: github.close(pull), "is closed"),
        (lambda github, pull: github.protected_branches.add(pull.branch), "Protected branch"),
        (lambda github, pull: github.installation_permissions.update(contents="read"), "Contents: write"),
    ],
)
async def test_explains_why_it_cannot_commit(github, connect, arrange, reason):
    pull = open_pull(github)
    arrange(github, pull)
    branches = dict(github.repo.branches)
    with pytest.raises(CommitRefused, match=reason):
        await commit(connect(pull))
    assert github.repo.branches == branches


@pytest.mark.parametrize(
    ("path", "reason"),
    [("bin/link", "not a regular file"), ("new", "not a regular file"), (".github/workflows/notes.md", "Workflows")],
)
async def test_explains_why_it_cannot_write_a_file(github, connect, path, reason):
    with pytest.raises(CommitRefused, match=reason):
        await commit(connect(open_pull(github)), {path: b"x"})
