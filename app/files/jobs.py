"""Runs work on a file in a worker process, in its owner's turn and within limits."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ..core import workers
from ..core.errors import TooLarge
from ..core.phrases import Phrase
from ..core.turns import SMALL_BYTES, Turns

T = TypeVar("T")

SMALL_SECONDS, SMALL_MEGABYTES = 15, 256
LARGE_SECONDS, LARGE_MEGABYTES = 600, 1024


async def run(turns: Turns, owner: str, size: int, function: Callable[..., T], *arguments: Any) -> T:
    """Returns what `function(*arguments)` returns. `size` is how many bytes it has to go through.

    A small file can unpack to a great deal, so a small job that meets its limits starts again as a large one.
    """
    if size <= SMALL_BYTES:
        with suppress(MemoryError, workers.OutOfTime, workers.Crashed):
            async with turns.take(owner, size):
                return await workers.run(
                    function, *arguments, seconds=SMALL_SECONDS, megabytes=SMALL_MEGABYTES
                )
    try:
        async with turns.take(owner, max(size, SMALL_BYTES + 1)):
            return await workers.run(
                function, *arguments, seconds=LARGE_SECONDS, megabytes=LARGE_MEGABYTES, background=True
            )
    except MemoryError:
        detail = Phrase(
            f"Reading the file takes more than {LARGE_MEGABYTES:,} MB of memory. Split it up.",
            f"파일을 읽는 데 필요한 메모리가 한도({LARGE_MEGABYTES:,}MB)를 넘습니다. 파일을 나누어 주세요.",
        )
        raise TooLarge("file_memory", detail) from None
    except workers.OutOfTime:
        detail = Phrase(
            f"Reading the file takes more than {LARGE_SECONDS} seconds. Split it up.",
            f"파일을 읽는 시간이 한도({LARGE_SECONDS}초)를 넘습니다. 파일을 나누어 주세요.",
        )
        raise TooLarge("file_timeout", detail) from None
    except workers.Crashed as error:
        detail = Phrase(
            "The reader stopped without a result. The file may be damaged, or too large for this server.",
            "파일을 읽던 중에 멈췄습니다. 파일이 손상되었거나 이 서버에서 읽기에 너무 클 수 있습니다.",
        )
        raise TooLarge("reader_stopped", detail) from error
