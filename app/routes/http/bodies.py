"""Reads a JSON body that may carry files, which must stay out of memory and off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.requests import Request

from ...core.spool import spool
from ...core.turns import SMALL_BYTES, Turns
from ...files import inline, jobs
from ...files.inline import Span


@asynccontextmanager
async def without_files(
    http: Request, turns: Turns, user: str, path: Sequence[str]
) -> AsyncIterator[tuple[bytes, dict[str, Span]]]:
    """Gives the body. In a large one, each long string at `path` has become the token of a `Span`."""
    chunks, held = http.stream(), bytearray()
    async for chunk in chunks:
        held += chunk
        if len(held) > SMALL_BYTES:
            break
    else:
        yield bytes(held), {}
        return
    with spool() as strings:
        with spool() as body:
            async for chunk in chunks:
                held += chunk
                if len(held) > SMALL_BYTES:
                    await asyncio.to_thread(body.write, held)
                    held.clear()
            body.write(held)
            held.clear()
            rest, places = await jobs.run(turns, user, body.tell(), inline.lift, body, strings, path)
        yield rest, {token: Span(strings, *place) for token, place in places.items()}
