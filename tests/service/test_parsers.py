import os
from concurrent.futures import BrokenExecutor

import pytest

from bot.service.parsers import ParserPool


def test_the_death_of_a_parser_fails_only_the_work_in_hand():
    with ParserPool(1) as pool:
        with pytest.raises(BrokenExecutor):
            pool.submit(os._exit, 1).result()
        assert pool.submit(os.getppid).result() == os.getpid()
