"""How fast webhooks are acknowledged while reviews run: at a steady rate, or in one burst."""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.service_sender import send
from tests.benchmarks.service_workload import HOURS, changed_files, deployed, percentile, report

WEBHOOK_BYTES = 20_000  # about what GitHub sends for a pull request
STEADY_P99_SECONDS = 0.25
BURST_SLOWEST_SECONDS = 2


def prepare(forge, deliveries, pull_count):
    """Open the pull requests and push to them in turn. Return each change as (pull request, head, request)."""
    changes = []
    for number in range(deliveries):
        files = changed_files(number, 2, errors=number % 3 == 0)
        if number < pull_count:
            pull = forge.open(files)
        else:
            forge.push(pull := forge.pulls[number % pull_count + 1], files)
        [short] = forge.take_webhooks()
        webhook = forge.signed("pull_request", short.body.ljust(WEBHOOK_BYTES))
        changes.append((pull, forge.head(pull), (webhook.route, webhook.headers, webhook.body)))
    return changes


def deliver(forge, service, changes, connections, rate):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender:
        sender.submit(time.time).result()
        start = time.time() + 1
        requests = [request for _, _, request in changes]
        answers = sender.submit(send, service.url.removeprefix("http://"), requests, connections, start, rate)
        if rate:
            replay_pushes(forge, changes, start, rate)
        return answers.result(), start


def replay_pushes(forge, changes, start, rate):
    """Each branch moves just before its webhook is sent, so that every review has new code to parse."""
    for pull, head, _ in reversed(changes):
        forge.repo.branches[pull.branch] = head
    for position, (pull, head, _) in enumerate(changes):
        time.sleep(max(0, start + (position - 5) / rate - time.time()))
        forge.repo.branches[pull.branch] = head


def has_final_check(forge, pull):
    shown = forge.shown(forge.head(pull))
    is_broken = forge.read(pull, "src/part0.bbj").startswith(b"print")
    return bool(shown) and shown[-1].state == ("failure" if is_broken else "success")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=["steady", "burst"])
    parser.add_argument("--deliveries", type=int, default=2000)
    parser.add_argument("--rate", type=float, default=50, help="a second, when steady")
    parser.add_argument("--pulls", type=int, default=200)
    parser.add_argument("--connections", type=int, default=20)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    options = parser.parse_args()
    rate = options.rate if options.shape == "steady" else None
    with deployed(options.database) as (forge, service):
        changes = prepare(forge, options.deliveries, options.pulls)
        service.serve()
        answers, start = deliver(forge, service, changes, options.connections, rate)
        sent, jobs = time.time() - start, service.metric("bbj_bot_jobs_total")
        service.settle(HOURS)
        idle = time.time() - start
        print(f"{len(answers)} deliveries in {sent:.1f} s, while {jobs:.0f} jobs ended; idle after {idle:.1f} s")
        finished = sum(has_final_check(forge, pull) for pull in forge.pulls.values())
        running = sum(run.conclusion is None for run in forge.runs)
    seconds = [elapsed for _, elapsed in answers]
    p99, slowest, refused = percentile(seconds, 0.99), max(seconds), sum(status != 202 for status, _ in answers)
    figures = f"p50 {percentile(seconds, 0.5) * 1000:.0f} ms, p99 {p99 * 1000:.0f} ms, slowest {slowest * 1000:.0f} ms"
    is_quick = p99 < STEADY_P99_SECONDS if rate else slowest <= BURST_SLOWEST_SECONDS
    report(f"{figures}, {refused} refused", is_quick and not refused)
    report(
        f"{finished} of {options.pulls} final checks, {running} left running", (finished, running) == (options.pulls, 0)
    )


if __name__ == "__main__":
    main()
