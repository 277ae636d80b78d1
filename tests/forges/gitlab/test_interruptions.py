"""A whole job is cut off just after each of its writes, as by `kill -9`, and run again by a new adapter."""

import itertools

import pytest

from tests.fakes.gitlab import FakeGitLab
from tests.scenarios.world import BROKEN, MENDED, World

pytestmark = pytest.mark.anyio


class Killed(BaseException):
    pass


class DyingGitLab(FakeGitLab):
    """Stores a write, and the caller never learns of it."""

    writes_to_survive = -1

    async def api(self, scope, receive, send):
        await super().api(scope, receive, send)
        if scope["method"] in ("POST", "PUT"):
            self.writes_to_survive -= 1
            if self.writes_to_survive == -1:
                raise Killed


async def test_a_review_and_its_fix_survive_a_kill_after_any_write(tmp_path):
    for writes in itertools.count():
        gitlab = DyingGitLab(tmp_path / str(writes))
        gitlab.writes_to_survive = writes
        world = World(gitlab)
        pull = gitlab.open({"a.bbj": BROKEN})
        first_head, pipeline = gitlab.head(pull), gitlab.start_pipeline(pull, "merged results")
        for command in (None, "/validate fix"):
            if command:
                gitlab.comment(pull, command)
            try:
                await world.settle()
            except Killed:
                await world.settle()

        assert [message.split("\n")[0] for _, message in gitlab.repo.log(first_head, gitlab.head(pull))] == [
            "Apply verified BBj fixes"
        ]
        assert gitlab.read(pull, "a.bbj") == MENDED.encode()
        assert ([thread.resolved_by for thread in pull.discussions], len(world.replies(pull))) == (["bot"], 1)
        assert (pipeline.status, world.check(pull).state, world.running_checks()) == ("failed", "success", [])
        if gitlab.writes_to_survive >= 0:
            break
    assert writes >= 10
