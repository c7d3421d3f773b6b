"""What the runtime reports to. One report of a run, a model call or a tool call feeds all three signals."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from prometheus_client import Counter

from ..core.calls import CallOutcome
from ..core.errors import Problem
from ..core.events import Usage
from . import logs
from .metrics import Metrics
from .tracing import Attributes, Span, Tracing

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Report:
    """What happened in a run or a call. The code that is being observed fills it in."""

    span: Span
    outcome: str = "ok"
    error: str | None = None
    first_text: float | None = None
    usage: Usage | None = None
    began: float = field(default_factory=time.monotonic)

    def heard_text(self) -> None:
        self.first_text = time.monotonic() - self.began


class Observer:
    def __init__(self, tracing: Tracing | None = None) -> None:
        self.metrics = Metrics()
        self._tracing = tracing or Tracing()

    @contextmanager
    def run(self, kind: str, run_id: str, chat_id: str) -> Iterator[Report]:
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.conversation.id": chat_id,
            "session.id": chat_id,
            "deskhand.run.id": run_id,
        }
        with (
            self._tracing.span(f"run {kind}", attributes, root=True) as span,
            self.metrics.active_runs.track_inprogress(),
        ):
            logs.bind(run_id=run_id, chat_id=chat_id, **span.link())
            report = Report(span)
            try:
                yield report
            finally:
                seconds = time.monotonic() - report.began
                self.metrics.runs.labels(kind, report.outcome).inc()
                self.metrics.run_seconds.labels(kind).observe(seconds)
                span.set({"deskhand.run.outcome": report.outcome})
                told: dict[str, Any] = {"kind": kind, "outcome": report.outcome, "ms": round(seconds * 1000)}
                if report.error:
                    span.fail(report.error)
                    told["code"] = report.error
                spent = report.usage.as_dict() if report.usage and report.usage.model_calls else {}
                logger.info("run", extra=logs.fields(**told, **spent))

    @contextmanager
    def model_call(self, model: str) -> Iterator[Report]:
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": model}
        with self._call(f"chat {model}", attributes, self.metrics.model_calls, model) as report:
            span = report.span
            try:
                yield report
            finally:
                if report.first_text is not None:
                    self.metrics.first_token.labels(model).observe(report.first_text)
                    span.set({"gen_ai.response.time_to_first_chunk": report.first_text})
                if usage := report.usage:
                    for name, attribute, count in (
                        ("input", "input_tokens", usage.input_tokens),
                        ("cached", "cache_read.input_tokens", usage.cached_tokens),
                        ("output", "output_tokens", usage.output_tokens),
                    ):
                        self.metrics.tokens.labels(model, name).inc(max(count, 0))
                        span.set({f"gen_ai.usage.{attribute}": count})

    def tool_call(self, tool: str, call_id: str) -> AbstractContextManager[Report]:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": tool,
            "gen_ai.tool.call.id": call_id,
        }
        return self._call(f"execute_tool {tool}", attributes, self.metrics.tool_calls, tool)

    def upstream_call(self, call: CallOutcome) -> None:
        if call.outcome == "blocked":
            self.metrics.blocked_calls.inc()
        else:
            self.metrics.upstream_reads.labels(call.outcome).inc()

    @contextmanager
    def _call(self, name: str, attributes: Attributes, counter: Counter, label: str) -> Iterator[Report]:
        """Opens a call's span, and counts the call by its outcome."""
        with self._tracing.span(name, attributes) as span:
            report = Report(span)
            try:
                yield report
            except asyncio.CancelledError:
                report.outcome = "cancelled"
                raise
            except Exception as error:
                report.error = error.code if isinstance(error, Problem) else type(error).__name__
                raise
            finally:
                if report.error:
                    span.fail(report.error)
                counter.labels(label, "error" if report.error else report.outcome).inc()
