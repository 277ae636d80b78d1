import pytest

from bot.changes.change import Hunk
from bot.changes.hunks import diff_hunks, parse_patch
from tests.fakes.git import Repo

TWENTY = b"".join(b"line %d\n" % number for number in range(1, 21))


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        pytest.param(TWENTY.replace(b"line 5\n", b"five\n"), (Hunk(2, (2, 3, 4, None, 6, 7, 8)),), id="changed line"),
        pytest.param(TWENTY.replace(b"line 5\n", b""), (Hunk(2, (2, 3, 4, 6, 7, 8)),), id="deleted line"),
        pytest.param(
            b"first\n" + TWENTY + b"last",
            (Hunk(1, (None, 1, 2, 3)), Hunk(19, (18, 19, 20, None))),
            id="two hunks and no final newline",
        ),
        pytest.param(b"a\rb\x0cc\r\n" + TWENTY, (Hunk(1, (None, 1, 2, 3)),), id="only LF ends a line"),
        pytest.param(b"++ b/x\n@@ -1 +1 @@\n" + TWENTY, (Hunk(1, (None, None, 1, 2, 3)),), id="text like a patch"),
        pytest.param(TWENTY[:-1], (Hunk(17, (17, 18, 19, None)),), id="final newline removed"),
    ],
)
def test_a_patch_and_a_local_diff_show_the_same_lines(tmp_path, new, expected):
    repo = Repo(tmp_path)
    [diff] = repo.diff(repo.commit("main", {"f": TWENTY}), repo.commit("main", {"f": new}))

    assert parse_patch(diff.patch.decode()) == expected
    assert diff_hunks(TWENTY, new) == expected


def test_a_binary_file_has_no_hunks():
    assert parse_patch("Binary files a/f and b/f differ\n") == ()
