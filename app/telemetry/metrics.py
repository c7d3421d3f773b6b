"""The Prometheus metrics of one process. No label holds a user, a channel or a path."""

from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, summary: str, *labels: str) -> Counter:
            return Counter(name, summary, labels, "deskhand", registry=registry)

        def gauge(name: str, summary: str, *labels: str) -> Gauge:
            return Gauge(name, summary, labels, "deskhand", registry=registry)

        def seconds(name: str, summary: str, *labels: str) -> Histogram:
            return Histogram(name, summary, labels, "deskhand", registry=registry, buckets=_SECONDS)

        self.requests = counter("http_requests", "Requests answered.", "method", "route", "status")
        self.runs = counter("runs", "Attempts at a run, by how they ended.", "kind", "outcome")
        self.run_seconds = seconds("run_seconds", "How long an attempt at a run took.", "kind")
        self.active_runs = gauge("active_runs", "Runs that this process holds.")
        self.tasks = gauge("tasks", "Tasks on the event loop of this process.")
        self.model_calls = counter("model_calls", "Calls of a model.", "model", "outcome")
        self.first_token = seconds("first_token_seconds", "From calling a model to its first text.", "model")
        self.tokens = counter("tokens", "Tokens, as reported. Input includes cached.", "model", "type")
        self.tool_calls = counter("tool_calls", "Calls of a tool.", "tool", "outcome")
        self.upstream_reads = counter("upstream_reads", "Reads of the company's API.", "outcome")
        self.blocked_calls = counter("blocked_calls", "Upstream calls that a guardrail refused.")
        self.database_up = gauge("database_up", "1 when the last scrape could read the database.")
        self._queue_depth = gauge("queue_depth", "Runs that wait, in the whole deployment.", "waiting_for")
        self._items = gauge("change_items", "Items of change sets, in the whole deployment.", "status")

    def render(self, queue: Mapping[str, int], items: Mapping[str, int]) -> bytes:
        """The text of a scrape, with these figures from the database."""
        for gauge, counts in ((self._queue_depth, queue), (self._items, items)):
            gauge.clear()
            for label, count in counts.items():
                gauge.labels(label).set(count)
        return generate_latest(self._registry)
