import asyncio
import time
from email.utils import formatdate

import pytest

from deskhand.core.errors import UpstreamError
from deskhand.packs.access import RateLimit
from deskhand.upstream.pacing import Pacer
from tests.upstream.mocks import READ, WRITE, reply, user


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, lambda now: {"Retry-After": "600"}, 600),
        (429, lambda now: {"Retry-After": formatdate(now + 600, usegmt=True)}, 600),
        (429, lambda now: {"x-ratelimit-reset": str(int(now + 600))}, 600),
        (429, lambda now: {"x-ratelimit-reset": str(int(now + 600) * 1000)}, 600),
        (
            429,
            lambda now: {"x-ratelimit-reset": str(now - 300), "Date": formatdate(now - 900, usegmt=True)},
            600,
        ),
        (429, lambda now: {"Retry-After": "999999"}, 3600),
        (429, lambda now: {"Retry-After": "nan", "x-ratelimit-reset": "soon"}, 0),
        (200, lambda now: {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "600"}, 600),
        (200, lambda now: {"x-ratelimit-remaining": "5", "x-ratelimit-reset": "600"}, 0),
    ],
)
def test_the_pause_that_the_api_asks_for_is_read(status, headers, seconds):
    pacer = Pacer(RateLimit())
    pacer.observe(status, headers(time.time()))
    assert pacer.pause == pytest.approx(seconds, abs=10)


@pytest.mark.parametrize(("headers", "least"), [({"Retry_After": 0.3}, 0.3), ({}, 0.25)])
async def test_after_a_429_the_next_write_waits(api, connect, headers, least):
    api.script = [reply(status=429, **headers)]
    gateway, started = connect(), time.monotonic()
    assert (await gateway.write(user(), WRITE)).outcome == "throttled"
    await gateway.pace(user())
    assert time.monotonic() - started >= least


async def test_the_declared_pace_holds_across_callers(connect):
    gateway, started = connect(rate_limit={"per_minute": 3000}), time.monotonic()
    await asyncio.gather(*(gateway.pace(user(f"user-{n}")) for n in range(11)))
    assert time.monotonic() - started >= 0.19


async def test_a_read_does_not_hang_on_a_long_pause(api, connect):
    api.script = [reply(status=429, Retry_After=900)]
    with pytest.raises(UpstreamError, match=r"lifts in \d+ s"):
        await connect().read(user(), READ)
    assert len(api.seen) == 1
