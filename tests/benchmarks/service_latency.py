"""From webhook to completed check, for a pull request of ten 200-line programs of which one has an error."""

import argparse
import statistics
import time

from tests.benchmarks.service_workload import changed_files, deployed, percentile, report, warm
from tests.fakes.service import wait_for

TARGET_SECONDS = 0.5
CALLS_BESIDES_READS = 15


def review(forge, service, seed, files):
    """Return the seconds, the API calls, and the reads among them."""
    pull = forge.open(changed_files(seed, files, errors=1))
    warm(forge, pull)
    head = forge.head(pull)
    forge.calls.clear()
    forge.file_reads.clear()
    began = time.perf_counter()
    service.deliver()
    wait_for(lambda: any(run.conclusion for run in forge.own_runs(head)), "the check", pause=0.002)
    seconds = time.perf_counter() - began
    service.wait_until_idle()
    measured = seconds, len(forge.calls), len(forge.file_reads)
    assert (forge.shown(head)[-1].state, len(pull.discussions)) == ("failure", 1)
    service.settle()
    return measured


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pulls", type=int, default=30)
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    options = parser.parse_args()
    with deployed(options.database) as (forge, service):
        service.serve()
        results = [review(forge, service, seed, options.files) for seed in range(options.pulls)]
    seconds = [result[0] for result in results]
    median = statistics.median(seconds)
    print(f"first {seconds[0]:.3f} s, p90 {percentile(seconds, 0.9):.3f} s, slowest {max(seconds):.3f} s")
    report(f"median {median:.3f} s of {len(seconds)}, target {TARGET_SECONDS} s", median <= TARGET_SECONDS)
    _, calls, reads = max(results, key=lambda result: result[1] - result[2])
    allowed = CALLS_BESIDES_READS + options.files
    report(f"at most {calls} API calls, {reads} of them file reads, target {allowed}", calls <= allowed)


if __name__ == "__main__":
    main()
