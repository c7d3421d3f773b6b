"""The result of one check."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from ...core.errors import Problem, SetupError

_SECONDS = 90


@dataclass(frozen=True)
class Verdict:
    name: str
    status: Literal["ok", "note", "failed"]
    detail: str
    fix: str | None = None


class Note(Exception):
    """Nothing is broken, but something is worth knowing, or could not be tried."""


async def judge(name: str, check: Awaitable[str], fix: str | None = None) -> Verdict:
    """`check` says what it found, or raises. A `SetupError` carries its own advice."""
    try:
        return Verdict(name, "ok", await asyncio.wait_for(check, _SECONDS))
    except Note as note:
        return Verdict(name, "note", str(note))
    except SetupError as error:
        return Verdict(name, "failed", str(error))
    except TimeoutError:
        return Verdict(name, "failed", "No answer came in time.", fix)
    except Problem as problem:
        return Verdict(name, "failed", problem.detail, fix)
    except Exception as error:
        return Verdict(name, "failed", f"{type(error).__name__}: {error}".splitlines()[0], fix)
