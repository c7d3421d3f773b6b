"""Errors that are meant to be read: each has a stable code and a sentence that names the cause."""

from .phrases import Language, Phrase


class Problem(Exception):
    """Becomes a problem document on a route, a `RUN_ERROR` in a run, and an error text for the model."""

    status = 400

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail

    def __reduce__(self) -> tuple[type["Problem"], tuple[str, str]]:
        return type(self), (self.code, self.detail)


class BadInput(Problem):
    """A pack raises this as `Refusal`, and may give `{"en": …, "ko": …}` for the detail."""

    status = 422

    def __init__(self, code: str, detail: str | dict[Language, str]) -> None:
        if isinstance(detail, dict):
            given = next(iter(detail.values()), "")
            detail = Phrase(detail.get("en") or given, detail.get("ko") or given)
        super().__init__(code, detail)


class Unauthenticated(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class Blocked(Forbidden):
    """A guardrail refused an upstream call. Nothing was sent."""


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class TooLarge(Problem):
    status = 413


class OverLimit(Problem):
    status = 429


class UpstreamError(Problem):
    """The company's API could not be reached, or did not give what was asked for."""

    status = 502


class Unavailable(Problem):
    status = 503


class SetupError(Exception):
    """A wrong setting or pack. The message is one line that says what to change."""
