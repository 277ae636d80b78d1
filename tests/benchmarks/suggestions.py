"""Measures what the code check costs on a large change, and on files with ever more errors.

python -m tests.benchmarks.suggestions CORPUS
"""

import argparse
import asyncio
import random
import resource
import time
from pathlib import Path

from bot.checks.code.check import check_code
from bot.settings.repository import RepositoryConfig
from tests.checks.code.changes import builtin_tools, fix, make_change

MISTAKE = b"if count == 1 then stop\n"


async def timed(change, tools):
    started = time.process_time()
    report = await check_code(change, RepositoryConfig(), tools)
    suggestions = sum(finding.suggestion is not None for finding in report.findings)
    return (
        report,
        f"{len(report.findings)} findings, {suggestions} suggestions, {time.process_time() - started:.1f} CPU-s",
    )


async def large_change(corpus):
    paths = random.Random(1).sample(sorted([*corpus.rglob("*.bbj"), *corpus.rglob("*.aon")]), 300)
    base = {f"src/p{number}.bbj": path.read_bytes() + b"\n" for number, path in enumerate(paths)}
    head = {path: content + MISTAKE for path, content in base.items()}
    head |= {f"data/{number}.csv": b"1" for number in range(2700)}
    tools = builtin_tools()
    _, figures = await timed(make_change(head, base), tools)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"3,000 files, 300 of them programs with a new error each: {figures}, {peak} MB at the peak")
    push = make_change(head | {"src/p0.bbj": head["src/p0.bbj"] + b"stop\n"}, base)
    _, figures = await timed(push, tools)
    print(f"a push to one of them: {figures}, {len(push.head.reads + push.base.reads)} read")


async def many_errors():
    for count in (10, 100, 1000, 10_000):
        for path, text in (("a.bbj", MISTAKE * count), ("a.md", b"> ```bbj\n> %s> ```\n>\n" % MISTAKE * count)):
            report, figures = await timed(make_change({path: text}), builtin_tools())
            fixed = await fix({path: text}, report.findings)
            left = fixed.files.get(path, text).count(b"==")
            print(f"{path} with {count} errors: {figures}, {left} left after fixing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    asyncio.run(large_change(parser.parse_args().corpus))
    asyncio.run(many_errors())


if __name__ == "__main__":
    main()
