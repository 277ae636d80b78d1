"""Times `bbj-bot align` on 40 subtasks against a stand-in that takes 1 s a call, start-up included.

python -m tests.benchmarks.alignment_speed. The target is 8 s, and no call in the second run.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.checks.alignment.plans import PARENTS, QUEUE, queue, subtask
from tests.cli.checkout import Checkout
from tests.fakes.claude import FakeClaude

SUBTASKS = 40
COMMAND = [sys.executable, "-c", "from bot.cli.main import main; main()", "align", QUEUE, "--format", "json"]


def main():
    arrivals = []

    def aligned(call):
        arrivals.append(time.perf_counter())
        return {"aligned": True}

    with tempfile.TemporaryDirectory() as folder, FakeClaude(aligned, seconds=1).served() as api:
        checkout = Checkout(Path(folder, "shop"))
        checkout.write({**PARENTS, QUEUE: queue(*map(subtask, range(SUBTASKS)))})
        environment = {**os.environ, **api.environment, "XDG_CACHE_HOME": folder}
        for name in ("first run", "second run"):
            calls, started = len(api.calls), time.perf_counter()
            run = subprocess.run(COMMAND, cwd=checkout.root, env=environment, capture_output=True, check=True)
            seconds = time.perf_counter() - started
            judged = sum(each["status"] == "aligned" for each in json.loads(run.stdout)["subtasks"])
            print(f"{name}: {judged} of {SUBTASKS} judged in {seconds:.1f} s with {len(api.calls) - calls} calls")
            if len(arrivals) > calls:
                print(f"  of which {arrivals[calls] - started:.1f} s before the first call, mostly loading the SDK")
        print(f"at most {api.most_at_once} calls at once; {api.cache_reads} read their parents from the prompt cache")


if __name__ == "__main__":
    main()
