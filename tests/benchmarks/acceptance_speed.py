"""100 tasks of 5 criteria over a tree of 5,000 files on disk. The target is 2 s, with each file read once."""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bot.changes.change import Change, ChangedFile
from bot.changes.tree import MemoryTree
from bot.checks.acceptance.check import check_acceptance
from bot.forges.local import WorkingTree
from tests.checks.acceptance.support import CONFIG, HOLD, TASKS, TOOLS, as_json, task

FILES, FOLDERS, TASK_COUNT, ROUNDS = 5_000, 100, 100, 3
SEARCHES = {"one file": "src/part{0}/hold{0}.bbj", "its own folder": "src/part{0}", "the whole tree": "src"}


class CountingTree:
    def __init__(self, root):
        tree = WorkingTree(root)
        self.revision, self.listing, self._read = tree.revision, tree.listing, tree.read
        self.reads = Counter()

    async def read(self, path):
        self.reads[path] += 1
        return await self._read(path)


def program(number):
    return f"src/part{number % FOLDERS}/hold{number}.bbj"


def criteria(number, searched):
    return [
        f"`hold{number}.bbj` exists and compiles",
        f"`{program(number)}` contains `order {number}`",
        f"`{program(number)}` defines method `release`",
        f"{FILES // FOLDERS} files match `src/part{number}/*.bbj`",
        f"grep -r 'legacy{number}' {searched.format(number)} returns no matches",
    ]


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def measure_check(root):
    head = CountingTree(root)
    change = Change((ChangedFile(TASKS, None), ChangedFile(program(0), None)), MemoryTree({}), head)
    started = time.perf_counter()
    report = asyncio.run(check_acceptance(change, CONFIG, TOOLS))
    seconds = time.perf_counter() - started
    assert [each.status for each in report.tasks] == ["passed"] * TASK_COUNT
    return seconds, len(head.reads), max(head.reads.values())


def measure_command(root):
    started = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("bbj-bot"), "verify", TASKS], cwd=root, capture_output=True, check=True
    )
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for number in range(FILES):
            write(root / program(number), HOLD + f'print "order {number}"\n' * 50)
        for name, searched in SEARCHES.items():
            tasks = (task(*criteria(number, searched), task_id=f"T-{number}") for number in range(TASK_COUNT))
            write(root / TASKS, as_json(*tasks))
            seconds, files, most_reads = min(measure_check(root) for _ in range(ROUNDS))
            command = min(measure_command(root) for _ in range(ROUNDS))
            print(
                f"Each task searches {name}: the check {seconds:.2f} s, `bbj-bot verify` {command:.2f} s "
                f"(best of {ROUNDS}); {files:,} files read, none more than {most_reads} time(s)"
            )


if __name__ == "__main__":
    main()
