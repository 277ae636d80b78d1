import pytest

from bot.render.comments import can_suggest, diff_block
from bot.report import Suggestion


def fix(lines, replaced=("x",), **options):
    return Suggestion(10, 9 + len(replaced), tuple(lines), tuple(replaced), "rule", "builtin", **options)


def test_a_diff_leaves_out_the_lines_that_stay():
    wide = fix(['a$ = ""', "x = 1", "y = 2", "print a$"], ['a = ""', "x = 1", "y = 2", "print a"])
    assert diff_block(wide) == '```diff\n@@ line 10 @@\n-a = ""\n+a$ = ""\n@@ line 13 @@\n-print a\n+print a$\n```'


@pytest.mark.parametrize("lines", [[], ["\tprint 1"], ["x = 1", ""], ["x = a / b"]])
def test_can_be_suggested(lines):
    assert can_suggest(fix(lines))


@pytest.mark.parametrize(
    "suggestion",
    [fix(["/close"]), fix([""]), fix(['print "\x1b"']), fix(["x" * 50_000]), fix(["y"], keeps_bytes=False)],
    ids=["quick action", "blank line", "control character", "too long", "other encoding"],
)
def test_is_shown_as_a_diff_instead(suggestion):
    assert not can_suggest(suggestion)
