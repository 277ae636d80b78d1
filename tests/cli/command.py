"""Runs `bbj-bot`, in this process for speed or as a process of its own."""

import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from bot.cli.main import main

EXECUTABLE = Path(sys.executable).with_name("bbj-bot")
CLEAN = 'print "hi"\n'
BROKEN = "if a==1 then stop\n"
MENDED = "if a=1 then stop\n"
HOPELESS = "total = * / 3\n"  # no rule repairs it


@dataclass(frozen=True)
class Ended:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def err(self):
        return self.stderr.decode()

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def places(self):
        return [(finding["path"], finding["line"]) for finding in self.json["findings"]]


def run(*arguments, stdin=b"", **variables):
    streams = {"stdin": io.BytesIO(stdin), "stdout": io.BytesIO(), "stderr": io.BytesIO()}
    with pytest.MonkeyPatch.context() as patch:
        for name, stream in streams.items():
            patch.setattr(sys, name, io.TextIOWrapper(stream, "utf-8", write_through=True))
        for name, value in {"FORCE_COLOR": "", **variables}.items():
            patch.setenv(name, str(value))
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Ended(ending.value.code, streams["stdout"].getvalue(), streams["stderr"].getvalue())


def spawn(*arguments, **variables):
    done = subprocess.run([EXECUTABLE, *arguments], env=os.environ | variables, input=b"", capture_output=True)
    return Ended(done.returncode, done.stdout, done.stderr)
