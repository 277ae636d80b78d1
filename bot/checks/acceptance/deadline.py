"""A last bound on one run, behind the limits of each rule."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from bot.checks.acceptance.outcome import Undecided

SECONDS_PER_RUN = 120


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + SECONDS_PER_RUN

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise Undecided(f"The {SECONDS_PER_RUN} s that the rules have for one run are used up.")

    @contextmanager
    def paused(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - started
