import time

import pytest

from bot.cli.disk_cache import DiskCache

pytestmark = pytest.mark.anyio


async def test_entries_outlast_the_run_in_a_private_folder(tmp_path):
    file = tmp_path / "bbj-bot" / "cache.sqlite"
    await DiskCache(file).put({"a": "1", "b": "2"})
    assert await DiskCache(file).get(["a", "c"]) == {"a": "1"}
    assert file.parent.stat().st_mode & 0o077 == 0


async def test_old_entries_are_dropped(tmp_path, monkeypatch):
    cache = DiskCache(tmp_path / "cache.sqlite")
    await cache.put({"old": "1"})
    later = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    await cache.put({"new": "2"})
    assert await cache.get(["old", "new"]) == {"new": "2"}


async def test_a_damaged_cache_is_reported_once_and_done_without(tmp_path, capsys):
    (tmp_path / "cache.sqlite").write_text("not a database")
    cache = DiskCache(tmp_path / "cache.sqlite")
    await cache.put({"a": "1"})
    assert await cache.get(["a"]) == {}
    assert capsys.readouterr().err.count("going on without the cache") == 1
