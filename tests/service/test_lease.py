import asyncio
import time

import pytest

from bot.service.lease import Lease, LeaseLost

pytestmark = pytest.mark.anyio


def after(seconds):
    return asyncio.get_running_loop().time() + seconds


async def hold(lease, work):
    async with lease.held():
        return await work()


async def test_no_job_begins_before_the_first_heartbeat():
    with pytest.raises(LeaseLost):
        await hold(Lease(), lambda: pytest.fail("the job began"))


async def test_a_job_is_stopped_when_the_heartbeat_does():
    lease = Lease()
    lease.extend(after(0.01))
    with pytest.raises(LeaseLost):
        await hold(lease, asyncio.Event().wait)


async def test_a_heartbeat_keeps_a_job_going():
    lease = Lease()

    async def work():
        lease.extend(after(60))
        return await asyncio.sleep(0.4, "finished")

    lease.extend(after(0.3))
    assert await hold(lease, work) == "finished"


async def test_a_heartbeat_after_a_freeze_comes_too_late_for_the_job_in_hand():
    lease = Lease()

    def freeze_and_beat():
        time.sleep(0.06)
        lease.extend(after(60))
        return asyncio.sleep(0.01)

    lease.extend(after(0.05))
    with pytest.raises(LeaseLost):
        await hold(lease, freeze_and_beat)
    assert await hold(lease, lambda: asyncio.sleep(0, "the next job runs"))


async def test_no_heartbeat_outlasts_the_end_of_a_drain():
    lease = Lease()

    def drain():
        lease.end_by(after(0.01))
        lease.extend(after(60))
        return asyncio.sleep(30)

    lease.extend(after(60))
    with pytest.raises(LeaseLost):
        await hold(lease, drain)


async def test_a_timeout_of_the_jobs_own_is_not_taken_for_a_lost_lease():
    lease = Lease()
    lease.extend(after(60))
    with pytest.raises(TimeoutError):
        await hold(lease, lambda: asyncio.wait_for(asyncio.Event().wait(), 0))
