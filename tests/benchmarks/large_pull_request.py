"""A pull request of 3,000 files, 300 of them real BBj programs, and then a push that changes one of those."""

import argparse
import random
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.benchmarks.service_workload import HOURS, report
from tests.demo import FORGES
from tests.fakes.service import running_service

TARGET_SECONDS = 60
TARGET_MEGABYTES = 300
MISTAKE = b"\nif count == 1 then stop\n"


@contextmanager
def peak_memory(pid):
    """Yield a list of the megabytes that a process and its children held, sampled until the block ends."""
    samples, is_over, root = [], threading.Event(), psutil.Process(pid)

    def sample():
        while not is_over.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                family = [root, *root.children(recursive=True)]
                samples.append(sum(process.memory_full_info().pss for process in family) / 1e6)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        is_over.set()
        thread.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--forge", choices=FORGES, default="github")
    parser.add_argument("--files", type=int, default=3000)
    options = parser.parse_args()
    programs = random.Random(1).sample(sorted([*options.corpus.rglob("*.bbj"), *options.corpus.rglob("*.aon")]), 300)
    files = {f"bbj/p{n}.bbj": path.read_bytes() + MISTAKE * (n % 10 == 0) for n, path in enumerate(programs)}
    files |= {f"data/{n}.csv": f"{n}\n" for n in range(options.files - len(files))}
    with (
        tempfile.TemporaryDirectory() as folder,
        FORGES[options.forge](Path(folder, "forge")).served() as forge,
        running_service(forge, Path(folder)) as service,
    ):
        pull = forge.open(files)
        began = time.perf_counter()
        with peak_memory(service.receiver.popen.pid) as samples:
            service.settle(HOURS)
        seconds = time.perf_counter() - began
        shown = forge.shown(forge.head(pull))[-1]
        print(f"{shown.state}: {shown.title}; {len(forge.calls)} API calls, {len(forge.file_reads)} reads")
        summary = shown.summary or pull.notes[-1].body
        print(summary.partition("### Not checked\n")[2].partition("\n")[0] or "No cap hid a file.")
        report(f"{seconds:.1f} s, target {TARGET_SECONDS} s", seconds < TARGET_SECONDS)
        report(f"{max(samples):.0f} MB in all processes, target {TARGET_MEGABYTES} MB", max(samples) < TARGET_MEGABYTES)

        forge.file_reads.clear()
        forge.push(pull, {"bbj/p1.bbj": files["bbj/p1.bbj"] + b"\nstop\n"})
        service.settle(HOURS)
        report(f"a push to one file read {forge.file_reads}", forge.file_reads == ["bbj/p1.bbj"])


if __name__ == "__main__":
    main()
