import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.changes.source import Source
from bot.report import Suggestion


@given(st.lists(st.sampled_from([b"\n", b"\r", b"a", b"\xe9", b"\xef\xbb\xbf", b"\xc3", b"\f"])).map(b"".join))
def test_any_bytes_come_back_whole(content):
    assert Source.from_bytes(content).to_bytes() == content


def test_lines_are_counted_as_git_counts_them():
    assert Source.from_bytes(b"a\rb\r\n\nc").lines == ("a\rb", "", "c")


@pytest.mark.parametrize(
    ("before", "start", "end", "lines", "after"),
    [
        ("a\r\nb", 2, 2, ("b", "c"), "a\r\nb\r\nc"),
        ("a", 1, 1, ("a", "b"), "a\nb"),
        ("a\r\nb\nc\r\n", 1, 3, ("x", "y", "b", "z"), "x\r\ny\r\nb\nz\r\n"),
        ("a\nb\r\nc\n", 2, 2, (), "a\nc\n"),
    ],
)
def test_new_lines_end_like_their_neighbours(before, start, end, lines, after):
    source = Source.from_text(before)
    suggestion = Suggestion(start, end, lines, source.lines[start - 1 : end], "rule", "builtin")
    assert source.applying([suggestion]).text() == after
