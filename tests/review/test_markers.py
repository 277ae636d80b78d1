import pytest

from bot.report import Decision
from bot.review.markers import FindingMarker, ReplyMarker, ReviewMarker, SummaryMarker, marked, read_marker

# As version 1 wrote them. They stand in users' pull requests, so these strings never change.
STORED = [
    (
        "eJwdjUEKAjEMRe_y10UQd72MtJnUZho60kxBEe9u6ip5_4eXD5r0DRHFh_QHAoyHJEW8BlROq0uZPKfK1Jzo2Nix8duh-fZMZ11X"
        "l5x3R5XOiDcXzTGO-dea97bcM-9MJ2KfqgFi9yIv9h8lqfH3BzziLTA=",
        FindingMarker(serial=1, head="abc", check="code", key="k", path="a.bbj", line=3, surroundings="s"),
    ),
    (
        "eJyrVsrOzEtRslIqSi3LTC1X0lEqTi3KTMxRsjLUUcpITQRJJSYlK9UCABgaDPQ=",
        ReviewMarker(serial=1, head="abc"),
    ),
    (
        "eJxFjDsOgCAQBe_ybImFJeewM8asuEYEwfApDOHuYmU5M8kUGO02SMR8XRQeCBxMn6BVNfA3uyVRNBFyQurP6F03YhZgClZzWHbS"
        "NgduvfxdDlVA6bZRqC-IziCl",
        SummaryMarker(head="abc", open_tasks=("t.json#T",), earlier_failures={"t.json#T": 2}, ci="c"),
    ),
    (
        "eJw1Tc0KwjAMfpecqwcvQp_Dm8jouqDRLh1t5hjDd_frxEPg-89GL9GBPBWe0kqOYh7HsCsNsdrhDHXgKFWyVvLX7V8JMfJkcKdg"
        "D3A7PmtWcGnuBWCuXADHIGo4EEc9yqJ3yH17V8S4YJn8CUMZwVbROaXPzdES1GpX-C28kLcys6Oa8sJD99veg1_oe0JU",
        ReplyMarker(
            command="comment-7", decisions=(Decision("accept", "t.json", "T", "maintainer", "b", 2),), wants_review=True
        ),
    ),
]
REVIEW = ReviewMarker(serial=1, head="abc")


@pytest.mark.parametrize(("payload", "marker"), STORED)
def test_reads_what_was_stored(payload, marker):
    assert read_marker(f"Text\r\n\r\n<!-- bbj-bot:1 {payload} -->\r\n") == marker


def test_holds_any_path():
    marker = STORED[0][1].model_copy(update={"path": "--> @all \udce9\n/close.bbj"})
    assert read_marker(marked("Text", marker)) == marker


@pytest.mark.parametrize("body", ["", marked("Quoted", REVIEW) + "\nby someone", "<!-- bbj-bot:1 AAAA -->"])
def test_a_quoted_or_damaged_marker_is_none(body):
    assert read_marker(body) is None
