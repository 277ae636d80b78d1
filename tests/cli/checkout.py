"""A developer's clone."""

import subprocess
from pathlib import Path

from tests.fakes.git import ENVIRONMENT


class Checkout:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, stdin=b""):
        command = ["git", "-C", self.root, *arguments]
        return subprocess.run(command, input=stdin, env=ENVIRONMENT, capture_output=True, check=True).stdout

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")

    def read(self, path):
        return (self.root / path).read_bytes()
