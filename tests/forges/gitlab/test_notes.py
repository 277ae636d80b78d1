from dataclasses import replace

import pytest

from bot.forges.forge import Forbidden, HeadMoved, InlineComment
from tests.fakes.forge import Fault

pytestmark = pytest.mark.anyio

PROGRAM = "".join(f"print {number}\n" for number in range(1, 21))
ON_ADDED_LINE = InlineComment("new.bbj", None, 2, 2, None, "Wrong\n\n<!-- one -->")


@pytest.fixture
def pull(gitlab):
    gitlab.repo.commit("main", {"edited.bbj": PROGRAM, "before.bbj": PROGRAM.upper()})
    moved = {"before.bbj": None, "after.bbj": "rem\n" + PROGRAM.upper()}
    return gitlab.open({"new.bbj": "a\nb\nc\nd\n", "edited.bbj": "rem\nrem\n" + PROGRAM, **moved})


@pytest.fixture
def post(forge_of, pull):
    async def post(*comments):
        forge = forge_of(pull)
        return await forge.post_threads(await forge.pull_request(), "Intro", comments)

    return post


@pytest.mark.parametrize(
    "comment",
    [
        pytest.param(ON_ADDED_LINE, id="new file"),
        pytest.param(InlineComment("edited.bbj", "edited.bbj", 1, 1, None, "x"), id="added line"),
        pytest.param(InlineComment("edited.bbj", "edited.bbj", 4, 4, 2, "x"), id="unchanged line that moved down"),
        pytest.param(InlineComment("after.bbj", "before.bbj", 2, 2, 1, "x"), id="renamed file"),
    ],
)
async def test_builds_the_position_by_the_kind_of_line(pull, post, comment):
    assert await post(comment) == []
    assert [(thread.path, thread.end_line) for thread in pull.discussions] == [(comment.path, comment.end_line)]
    assert pull.notes == []


async def test_one_refused_thread_does_not_stop_the_rest(pull, post):
    outside_the_diff = InlineComment("edited.bbj", "edited.bbj", 20, 20, 18, "Far away")
    assert await post(outside_the_diff, ON_ADDED_LINE) == [outside_the_diff]
    assert [thread.body for thread in pull.discussions] == [ON_ADDED_LINE.body]


async def test_comments_on_a_collapsed_file(gitlab, pull, post, forge_of, change_of):
    gitlab.push(pull, {"edited.bbj": f"rem {'x' * 100}\n" * 250 + PROGRAM})
    change = await change_of(pull)
    [file] = [file for file in change.files if file.path == "edited.bbj"]
    [hunk] = await forge_of(pull).commentable_hunks(change, file)
    assert file.hunks is None
    assert await post(InlineComment(file.path, file.old_path, hunk.end, hunk.end, hunk.old_lines[-1], "x")) == []


async def test_a_suggestion_replaces_exactly_its_lines(gitlab, pull, post, forge_of):
    forge = forge_of(pull)
    await post(InlineComment("new.bbj", None, 2, 3, None, f"```{forge.suggestion_tag(2)}\nfixed\n```"))
    gitlab.apply_suggestion(pull, pull.discussions[0])
    assert gitlab.read(pull, "new.bbj") == b"a\nfixed\nd\n"
    assert [forge.suggestion_tag(count) for count in (1, 101, 102)] == ["suggestion:-0+0", "suggestion:-100+0", None]


async def test_posts_no_thread_for_a_head_that_has_moved(gitlab, pull, forge_of):
    forge = forge_of(pull)
    seen = await forge.pull_request()
    gitlab.diff_lag = 0
    gitlab.push(pull, {"new.bbj": "x\ny\n"})
    await forge.pull_request()
    with pytest.raises(HeadMoved):
        await forge.post_threads(seen, "Intro", [ON_ADDED_LINE])
    assert pull.discussions == []


@pytest.mark.parametrize(
    "fault",
    [{"stored": True}, {}, {"status": 429, "headers": {"retry-after": "60"}}],
    ids=["stored despite a 502", "lost", "throttled"],
)
async def test_says_nothing_twice_after_a_fault(gitlab, pull, post, forge_of, fault):
    gitlab.faults += [Fault("POST", "/discussions", **fault), Fault("POST", "/notes", **fault)]
    assert await post(ON_ADDED_LINE) == []
    await forge_of(pull).post_comment("Summary\r\n<!-- two -->\n")
    assert (len(pull.discussions), len(pull.notes)) == (1, 1)


async def test_a_copy_of_its_marker_does_not_silence_the_bot(gitlab, pull, forge_of):
    gitlab.comment(pull, "Summary <!-- two -->", author="outsider")
    gitlab.faults.append(Fault("POST", "/notes"))
    await forge_of(pull).post_comment("Summary <!-- two -->")
    assert [note.author for note in pull.notes] == ["outsider", "bot"]


async def test_a_resolved_thread_does_not_keep_a_finding_from_coming_back(gitlab, pull, post):
    await post(ON_ADDED_LINE)
    gitlab.faults.append(Fault("POST", "/discussions"))
    pull.discussions[0].resolved_by = "bot"
    await post(ON_ADDED_LINE)
    assert len(pull.discussions) == 2


async def test_lists_only_its_own_comments_and_threads_across_pages(gitlab, pull, post, forge_of):
    forge = forge_of(pull)
    await forge.post_comment("First")
    for number in range(120):
        gitlab.comment(pull, f"Talk {number}")
    await forge.post_comment("Second")
    await post(ON_ADDED_LINE, replace(ON_ADDED_LINE, body="A person's"))
    pull.discussions[1].notes[0].author = "maintainer"
    pull.discussions[1].resolved_by = "maintainer"
    [thread] = await forge.own_threads()
    await forge.resolve_thread(thread)
    assert gitlab.system_notes[pull.number]
    assert [comment.body for comment in await forge.own_comments()] == ["First", "Second"]
    assert await forge.own_threads() == [replace(thread, is_resolved=True)]


async def test_edits_in_place_and_keeps_replies(gitlab, pull, post, forge_of):
    forge = forge_of(pull)
    await post(ON_ADDED_LINE)
    await forge.post_comment("Before")
    pull.discussions[0].notes.append(gitlab.new_note("author", "Thanks"))
    [thread], [comment] = await forge.own_threads(), await forge.own_comments()
    await forge.edit_thread(thread, "Fixed")
    await forge.edit_comment(comment.id, "After")
    assert [note.body for note in (*pull.discussions[0].notes, *pull.notes)] == ["Fixed", "Thanks", "After"]
    assert (await forge.own_comments())[0].updated_at > comment.updated_at


async def test_names_the_missing_right_to_resolve(gitlab, pull, post, forge_of):
    gitlab.bot_may_resolve = False
    await post(ON_ADDED_LINE)
    [thread] = await forge_of(pull).own_threads()
    with pytest.raises(Forbidden, match=r"may not resolve threads.*Developer"):
        await forge_of(pull).resolve_thread(thread)


async def test_a_second_reaction_is_harmless(gitlab, pull, forge_of):
    note = gitlab.comment(pull, "/validate")
    await forge_of(pull).acknowledge(note.id)
    await forge_of(pull).acknowledge(note.id)
    assert note.reactions == ["eyes"]


async def test_a_read_only_token_reads_and_is_told_why_it_cannot_post(gitlab, pull):
    forge = gitlab.host(gitlab.read_only_token).forge(gitlab.repository, pull.number)
    assert len((await forge.change(await forge.pull_request())).files) == 3
    with pytest.raises(Forbidden, match="`api` scope"):
        await forge.post_comment("Hello")


async def test_no_way_of_writing_runs_a_quick_action(gitlab, pull, post, forge_of):
    forge = forge_of(pull)
    await forge.post_comment("/close")
    await post(replace(ON_ADDED_LINE, body="Text\n/approve"))
    assert [pull.notes[0].body, pull.discussions[0].body] == ["\\/close", "Text\n\\/approve"]
    await forge.edit_comment(pull.notes[0].id, "/merge")
    await forge.edit_thread((await forge.own_threads())[0], "/lock")
    assert (gitlab.quick_actions_run, pull.is_open) == ([], True)
