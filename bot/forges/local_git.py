"""Asking the git on this machine."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path


class GitError(Exception):
    """The message names the cause, for users."""


def git(folder: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> bytes:
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(variables or {})}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], stdin=subprocess.DEVNULL, env=environment, capture_output=True
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed.") from error
    if done.returncode:
        raise GitError(os.fsdecode(done.stderr).strip().removeprefix("fatal: ") or "git failed without a message.")
    return done.stdout


def records(output: bytes) -> list[str]:
    """Split what git prints under `-z`."""
    return [os.fsdecode(record) for record in output.split(b"\0")[:-1]]


def repository_root(folder: Path) -> Path | None:
    """The top of the working tree that holds a folder. Found without git, which costs a process and may be absent."""
    real = folder.resolve()
    return next((candidate for candidate in (real, *real.parents) if os.path.lexists(candidate / ".git")), None)


def resolve_commit(root: Path, ref: str) -> str:
    git(root, "rev-parse", "--git-dir")  # so that an unusable repository is not reported as a missing commit
    try:
        return git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except GitError as error:
        raise GitError(f"`{ref}` is not a commit of this repository. If it is a remote branch, fetch it.") from error


def merge_base(root: Path, commit: str) -> str:
    try:
        return git(root, "merge-base", commit, "HEAD").decode().strip()
    except GitError as error:
        shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
        advice = " This clone is shallow: run `git fetch --unshallow`." if shallow else ""
        raise GitError(f"HEAD and the base have no commit in common.{advice}") from error


def repository_name(root: Path) -> str:
    """As the forge knows it, since a clone's folder may have any name."""
    try:
        url = os.fsdecode(git(root, "config", "--default=", "--get", "remote.origin.url")).strip()
    except GitError:
        return root.name
    return url.rstrip("/").replace(":", "/").rpartition("/")[2].removesuffix(".git") or root.name
