import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.forges.gitlab.quick_actions import without_quick_actions
from tests.fakes.gitlab.quick_actions import extract


@pytest.mark.parametrize(
    ("body", "guarded"),
    [
        pytest.param("Try\n/merge\nlater", "Try\n\\/merge\nlater", id="in a paragraph"),
        pytest.param("/CLOSE now", "\\/CLOSE now", id="capitals"),
        pytest.param("a\r\n\r/clo\rse", "a\n\\/close", id="behind a carriage return"),
        pytest.param("<!--\n/close\n-->", "<!--\n\\/close\n-->", id="in an HTML comment"),
        pytest.param("````bbj\n```\n/close\n````", "````bbj\n```\n /close\n````", id="in a long fence"),
        pytest.param("~~~\n/close\n~~~", "~~~\n /close\n~~~", id="between tildes"),
        pytest.param("```\n/close", "```\n /close", id="in an unclosed fence"),
        pytest.param(
            "````suggestion:-1+0\n```\n/close\n````", "````text\n```\n /close\n````", id="a suggestion is withheld"
        ),
    ],
)
def test_neutralises_a_command_and_keeps_the_text(body, guarded):
    assert extract(body)[1]
    assert without_quick_actions(body) == guarded
    assert extract(guarded) == (guarded, [])


@pytest.mark.parametrize(
    "body",
    [
        "Type `/merge` or /close when you are done.",
        "> /close",
        "```suggestion:-0+0\n/** A class. */\n// note\n  /indented\n```",
        "Plain\n\n<!-- bbj-bot a/b/c -->",
    ],
)
def test_leaves_the_rest_alone(body):
    assert without_quick_actions(body) == body


def test_replaces_what_gitlab_cannot_store():
    assert without_quick_actions("a\0b\udce9") == "a\ufffdb\ufffd"


PIECES = ["/close", "/Merge x", "/", "\n", "\n", "\r", " ", "\t", "```", "````", "~~~", "> ", "- ", "<!--", "-->", "a"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_guarded_holds_a_command_or_loses_a_word(body):
    guarded = without_quick_actions(body)
    assert extract(guarded)[1] == []
    assert "".join(guarded.replace("\\", "").split()) == "".join(body.split())
    assert without_quick_actions(guarded) == guarded
