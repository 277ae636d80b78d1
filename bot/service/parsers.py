"""The processes that parse BBj, so that a large file cannot hold up the receiver. They import this module."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from importlib import import_module
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class ParserPool(Executor):
    """A process pool that outlives the death of a process: the work in hand fails, and later work gets a new pool."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pool = self._start()

    def submit(
        self, work: Callable[_Parameters, _Result], /, *args: _Parameters.args, **kwargs: _Parameters.kwargs
    ) -> Future[_Result]:
        try:
            return self._pool.submit(work, *args, **kwargs)
        except BrokenExecutor:
            self._pool = self._start()
            return self._pool.submit(work, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)

    def _start(self) -> ProcessPoolExecutor:
        # A fork would copy the server's sockets, and locks that its threads hold.
        pool = ProcessPoolExecutor(self._size, multiprocessing.get_context("spawn"), _prepare)
        for _ in range(self._size):
            pool.submit(os.getpid)  # processes start on demand, and the first review should not wait for one
        return pool


def _prepare() -> None:
    # Ctrl-C and process managers signal the whole group, but the parent needs this process while it drains.
    os.setsid()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import_module("bot.checks.code.check")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
