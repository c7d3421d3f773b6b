"""Spans, sent by OTLP. The tracer and its exporter are imported only when an endpoint is set."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

from ..core.text import clip, compact_json
from ..core.tls import ca_bundle

Attributes = Mapping[str, str | int | float]
_CONTENT_BYTES = 32 * 1024


@dataclass(frozen=True)
class TraceConfig:
    """The exporter reads the endpoint, its headers and the sampler from the usual `OTEL_*` variables."""

    service: str = "deskhand"
    content: bool = False


class Span:
    """Does nothing, as when tracing is off."""

    def set(self, attributes: Attributes) -> None: ...

    def content(self, side: str, value: Any) -> None:
        """`side` is "input" or "output". Dropped unless the operator has asked for content."""

    def fail(self, code: str) -> None: ...

    def link(self) -> dict[str, str]:
        """What leads from a line of the log to this trace."""
        return {}


class Tracing:
    """Off."""

    @contextmanager
    def span(self, name: str, attributes: Attributes, *, root: bool = False) -> Iterator[Span]:
        yield Span()

    def close(self) -> None:
        """Sends what is left. It blocks."""


def _session() -> Any:
    """Returns an HTTP session that trusts the company's authority, or None if the default one will do.

    The exporter's own `certificate_file` would lose to `REQUESTS_CA_BUNDLE`, so each request names the file.
    """
    import requests

    own = os.getenv("OTEL_EXPORTER_OTLP_TRACES_CERTIFICATE") or os.getenv("OTEL_EXPORTER_OTLP_CERTIFICATE")
    if not (bundle := ca_bundle(own)):
        return None
    session: Any = requests.Session()
    session.request = partial(session.request, verify=bundle)
    return session


class OtlpTracing(Tracing):
    """The provider is not made the global one, so no library adds spans, or content, of its own."""

    def __init__(self, config: TraceConfig, redact: Callable[[str], str]) -> None:
        from opentelemetry.context import Context
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        resource = Resource.create({"service.name": config.service, "service.version": version("deskhand")})
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(session=_session())))
        self._tracer = self._provider.get_tracer("deskhand")
        self._no_parent = Context()
        self._redact = redact if config.content else None

    @contextmanager
    def span(self, name: str, attributes: Attributes, *, root: bool = False) -> Iterator[Span]:
        # An exception's message may quote content, so only a code is recorded.
        with self._tracer.start_as_current_span(
            name,
            self._no_parent if root else None,
            attributes=attributes,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            yield _OtlpSpan(span, self._redact)

    def close(self) -> None:
        self._provider.shutdown()


class _OtlpSpan(Span):
    def __init__(self, span: Any, redact: Callable[[str], str] | None) -> None:
        self._span = span
        self._redact = redact

    def set(self, attributes: Attributes) -> None:
        self._span.set_attributes(attributes)

    def content(self, side: str, value: Any) -> None:
        if self._redact and self._span.is_recording():
            text = value if isinstance(value, str) else compact_json(value)
            self._span.set_attribute(f"{side}.value", clip(self._redact(text), _CONTENT_BYTES))

    def fail(self, code: str) -> None:
        from opentelemetry.trace import StatusCode

        self._span.set_attribute("error.type", code)
        self._span.set_status(StatusCode.ERROR, code)

    def link(self) -> dict[str, str]:
        return {"trace_id": f"{self._span.get_span_context().trace_id:032x}"}
