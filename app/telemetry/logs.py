"""Writes the process's log, each line with the IDs of the request and the run that it arose in."""

import json
import logging
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

_IDS: ContextVar[Mapping[str, str]] = ContextVar("log_ids")
_OURS = __name__.partition(".")[0]


@dataclass(frozen=True)
class LogConfig:
    level: int = logging.INFO
    as_json: bool = True


def begin_request(request_id: str) -> None:
    _IDS.set({"request_id": request_id})


def bind(**ids: str) -> None:
    """Adds to every later line of this task, and of the tasks that it starts."""
    _IDS.set({**_IDS.get({}), **ids})


def fields(**values: Any) -> dict[str, Any]:
    """For a logger's `extra`. Unlike the message, these are not searched for secrets: pass no free text."""
    return {"fields": values}


def configure(config: LogConfig, redact: Callable[[str], str]) -> None:
    """Libraries log warnings only, whatever the level: below that they print URLs and bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(config.as_json, redact))
    logging.basicConfig(level=max(config.level, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger(_OURS).setLevel(config.level)
    logging.captureWarnings(True)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool, redact: Callable[[str], str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        head = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._redact(record.getMessage()),
        }
        rest = {**_IDS.get({}), **getattr(record, "fields", {})}
        trace = self._redact(self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            return json.dumps(head | rest | ({"exception": trace} if trace else {}))
        line = " ".join([*head.values(), *(f"{name}={value}" for name, value in rest.items())])
        return f"{line}\n{trace}" if trace else line
