"""Runs the real service as processes on loopback, and delivers a stand-in forge's webhooks to it.

with FakeGitHub(folder / "forge").served() as forge, running_service(forge, folder) as service:
    pull = forge.open({"order.bbj": 'print "hi\\n'})
    service.settle()
    forge.shown(forge.head(pull))
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

API_TOKEN = "the-operators-token"
COMMAND = Path(sys.executable).with_name("bbj-bot")
# Far more than anything takes: it only ends a test that would hang.
PATIENCE = 120
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH")


def wait_for(condition, what, seconds=PATIENCE, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


class Process:
    """A `bbj-bot serve` or `bbj-bot worker`, with its output in a file."""

    def __init__(self, arguments, environment, log_path):
        self.log_path = log_path
        self.url = None
        with log_path.open("wb") as log:
            self.popen = subprocess.Popen(arguments, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    @property
    def output(self):
        return self.log_path.read_text()

    def logged(self, event):
        """The log entries whose message holds `event`."""
        whole_lines = self.output.split("\n")[:-1]
        entries = (json.loads(line[line.index('{"') :]) for line in whole_lines if '{"' in line and event in line)
        return [entry for entry in entries if event in entry["event"]]

    def started(self):
        def announcement():
            assert self.popen.poll() is None, f"the service ended:\n{self.output}"
            return [entry for entry in self.logged("started") if entry["event"] == "started"]

        self.url = wait_for(announcement, "the service to start")[0]["url"]
        return self

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self):
        """Send SIGTERM, and return the exit status."""
        self.popen.terminate()
        return self.popen.wait(PATIENCE)


class Deployment:
    """Processes that share a database. Settings are environment variables, and `forge` may be None."""

    def __init__(self, forge, folder, **settings):
        self.forge = forge
        self.folder = folder
        self.environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "BBJ_BOT_DATA_DIR": str(folder / "data"),
            "BBJ_BOT_API_TOKEN": API_TOKEN,
            **(forge.environment() if forge else {}),
            **{name: str(value) for name, value in settings.items()},
        }
        self.processes = []
        self.receiver = None  # the `serve` that was started last
        self.client = httpx2.Client(timeout=PATIENCE, trust_env=False)

    @property
    def url(self):
        return self.receiver.url

    def launch(self, *arguments, program=COMMAND, **settings):
        """Start a process without waiting for it."""
        environment = self.environment | {name: str(value) for name, value in settings.items()}
        log_path = self.folder / f"process-{len(self.processes) + 1}.log"
        self.processes.append(Process([program, *arguments], environment, log_path))
        return self.processes[-1]

    def serve(self, **settings):
        self.receiver = self.launch("serve", "--host", "127.0.0.1", "--port", "0", **settings).started()
        return self.receiver

    def worker(self, **settings):
        return self.launch("worker", **settings).started()

    def get(self, path):
        """As the operator."""
        return self.client.get(self.url + path, headers={"Authorization": f"Bearer {API_TOKEN}"})

    def post(self, webhook):
        return self.client.post(self.url + webhook.route, headers=webhook.headers, content=webhook.body)

    def deliver(self):
        """Send the webhooks that the forge has waiting, and return how many."""
        webhooks = self.forge.take_webhooks()
        for webhook in webhooks:
            response = self.post(webhook)
            assert response.is_success, f"{response.status_code} {response.text}"
        return len(webhooks)

    def metric(self, name, **labels):
        return read_metric(self.get("/metrics").text, name, **labels)

    def wait_until_idle(self, seconds=PATIENCE):
        wait_for(lambda: self.metric("bbj_bot_queue_depth") == 0, "the jobs to end", seconds, pause=0.05)

    def settle(self, seconds=PATIENCE):
        """Deliver and wait, until the bot's own doings cause no more webhooks."""
        self.deliver()
        self.wait_until_idle(seconds)
        while self.deliver():
            self.wait_until_idle(seconds)

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()


def read_metric(exposition, name, **labels):
    """The sum of the samples that have these labels."""
    samples = (sample for family in text_string_to_metric_families(exposition) for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


@contextmanager
def running_service(forge, folder, **settings):
    """A Deployment with one `serve`. The forge must already be served."""
    with closing(Deployment(forge, folder, **settings)) as deployment:
        deployment.serve()
        yield deployment
