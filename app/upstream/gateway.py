"""The one way to the company's API. Every call is checked here, whoever checked it before."""

import asyncio
import contextlib
import math
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from cachetools import LRUCache
from yarl import URL

from ..core.calls import Call, CallOutcome
from ..core.errors import BadInput, Blocked, Problem, Unavailable, UpstreamError
from ..core.identity import Caller
from ..guardrails.allowlist import Permit, authorize, authorize_channel_list
from ..guardrails.redaction import redact
from ..guardrails.schema import check_request
from ..packs.pack import Pack
from .auth.tokens import TokenProvider, known_secrets
from .encoding import build_request
from .pacing import Pacer, seconds_until
from .replies import Reply, WriteResult, read_reply
from .wire import NoAnswer, NotSent, Request, TimedOut, Wire

_PASSING = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True, slots=True)
class Limits:
    """Times are seconds. `longest_wait` is how long a read waits for a rate limit to lift."""

    timeout: float = 60.0
    reply_bytes: int = 20_000_000
    read_attempts: int = 4
    backoff: float = 0.25
    longest_wait: float = 65.0


class Gateway:
    def __init__(
        self,
        pack: Pack,
        tokens: TokenProvider,
        audit: Callable[[Caller, CallOutcome], None],
        limits: Limits | None = None,
        take_turn: Callable[[str, float], Awaitable[float]] | None = None,
    ) -> None:
        self._take_turn = take_turn
        self.pack = pack
        self._tokens = tokens
        self._audit = audit
        self._limits = limits or Limits()
        self._wire = Wire(self._limits.timeout, self._limits.reply_bytes)
        self._bases = {name: URL(url) for name, url in pack.config.environments.items()}
        self._secrets = known_secrets(pack)
        self._pacers: LRUCache[tuple[str, str], Pacer] = LRUCache(10_000)

    async def aclose(self) -> None:
        await self._wire.aclose()

    def check(self, caller: Caller, call: Call, *, validate: bool = True) -> Permit:
        """Raises Blocked, which is audited, or BadInput. It does no I/O."""
        try:
            return self._prepare(caller, call, validate)[0]
        except Blocked as refusal:
            raise self._refused(caller, call, refusal) from None

    async def read(self, caller: Caller, call: Call, *, validate: bool = True) -> Reply:
        """Any answer but a redirect is returned. Raises UpstreamError when none came, and as `check` does.

        Code turns `validate` off for the calls that it makes from the pack: a spec often leaves paging out.
        """
        try:
            permit, request = self._prepare(caller, call, validate)
            if permit.kind == "write":
                raise Blocked("not_a_read", f"{permit.route} is a write, which needs an approved change set.")
        except Blocked as refusal:
            raise self._refused(caller, call, refusal) from None
        return await self._read(caller, permit, request)

    async def read_channel_list(self, caller: Caller, call: Call) -> Reply:
        """For `ChannelDirectory` alone: the reply names every tenant."""
        permit = authorize_channel_list(self.pack, call)
        return await self._read(caller, permit, self._build(caller, permit, call))

    async def pace(self, caller: Caller) -> None:
        """Waits until one more write may go. Raises ReconnectNeeded, and nothing else."""
        # `write` reports a token endpoint that is down, as `not_sent`.
        with contextlib.suppress(UpstreamError, Unavailable):
            await self._tokens.access(caller)
        await self._pacer(caller).wait()

    async def write(self, caller: Caller, call: Call, idempotency_key: str | None = None) -> WriteResult:
        """Sends once, or twice if the first met a 401. The ledger audits it.

        Raises only where nothing was applied: Blocked, BadInput and ReconnectNeeded.
        """
        permit, request = self._prepare(caller, call)
        if permit.kind != "write":
            raise Blocked("not_a_write", f"{permit.route} is not listed as a write.")
        if idempotency_key and (header := self.pack.config.writes.idempotency_header):
            request = replace(request, headers={**request.headers, header: idempotency_key})
        try:
            reply = await self._exchange(caller, request)
        except (UpstreamError, Unavailable) as error:
            return WriteResult("not_sent", reason=error.detail)
        except NotSent as error:
            return WriteResult("not_sent", reason=f"The API could not be reached: {error}.")
        except NoAnswer as error:
            return WriteResult("unknown", reason=f"The request was sent, but {error}.")
        if reply.ok:
            return WriteResult("done", reply.status, reply.data)
        if reply.status == 429:
            return WriteResult("throttled", reply.status, reply.data, reply.reason)
        return WriteResult(
            "unknown" if reply.status >= 500 else "failed", reply.status, reply.data, reply.reason
        )

    def _prepare(self, caller: Caller, call: Call, validate: bool = True) -> tuple[Permit, Request]:
        permit = authorize(self.pack, caller, call)
        if validate:
            report = check_request(self.pack, permit.route, call)
            if report.errors:
                complaints = "; ".join(map(str, report.errors))
                raise BadInput("invalid_request", f"The request does not fit {permit.route}: {complaints}.")
            if report.warnings:
                permit = replace(permit, warnings=tuple(map(str, report.warnings)))
        return permit, self._build(caller, permit, call)

    def _build(self, caller: Caller, permit: Permit, call: Call) -> Request:
        operation = self.pack.spec.operation(permit.route) if self.pack.spec else None
        return build_request(self._bases[caller.environment], permit, call, operation)

    def _refused(self, caller: Caller, call: Call, refusal: Blocked) -> Blocked:
        method, path, reason = (
            self._storable(text)
            for text in (call.method[:16], call.path[:1000].partition("?")[0], refusal.detail)
        )
        self._audit(caller, CallOutcome(method, path, "blocked", reason=reason))
        return Blocked(refusal.code, reason)

    def _storable(self, text: str) -> str:
        return "".join(
            char if char.isprintable() else ascii(char)[1:-1] for char in redact(text, self._secrets)
        )

    async def _read(self, caller: Caller, permit: Permit, request: Request) -> Reply:
        """One audit record tells how the read ended, however many attempts it took."""
        outcome = CallOutcome(request.method, permit.path, "unknown", reason="The read was cancelled.")
        try:
            reply = await self._retry(caller, request)
            if 300 <= reply.status < 400:
                raise UpstreamError("upstream_redirect", reply.reason or "")
            if reply.too_large:
                megabytes = self._limits.reply_bytes / 1e6
                raise UpstreamError(
                    "reply_too_large", f"The reply is larger than {megabytes:g} MB. Ask for less."
                )
            outcome = CallOutcome(request.method, permit.path, "ok" if reply.ok else "error", reply.status)
            return reply
        except Problem as error:
            outcome = CallOutcome(request.method, permit.path, "error", reason=error.detail)
            raise
        finally:
            self._audit(caller, outcome)

    async def _retry(self, caller: Caller, request: Request) -> Reply:
        limits, pacer = self._limits, self._pacer(caller)
        attempt = 0
        while True:
            attempt += 1
            last = attempt >= limits.read_attempts
            delay = limits.backoff * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            if pacer.pause > limits.longest_wait:
                raise UpstreamError(
                    "rate_limited",
                    f"The API's rate limit lifts in {math.ceil(pacer.pause)} s. Try again then.",
                )
            await pacer.wait()
            try:
                reply = await self._exchange(caller, request)
            except (NotSent, NoAnswer) as error:
                if last or isinstance(error, TimedOut):
                    raise UpstreamError(
                        "upstream_unreachable", f"The API could not be read: {error}."
                    ) from None
            else:
                asked = 0.0 if reply.status == 429 else seconds_until(reply.headers, "Retry-After")
                if last or reply.status not in _PASSING or asked > limits.longest_wait:
                    return reply
                delay = max(delay, asked)
            await asyncio.sleep(delay)

    async def _exchange(self, caller: Caller, request: Request) -> Reply:
        access = await self._tokens.access(caller)
        secrets = access.secrets
        response = await self._wire.send(request, access.headers)
        if response.status == 401 and access.token is not None:
            access = await self._tokens.access(caller, refused=access.token)
            secrets += access.secrets
            response = await self._wire.send(request, access.headers)
        self._pacer(caller).learn(response.status, response.headers)
        return read_reply(response, secrets, self.pack.config.hide)

    def _pacer(self, caller: Caller) -> Pacer:
        """A rate limit belongs to a credential, so users with their own tokens do not wait for each other."""
        key = (caller.environment, caller.principal.user if self._tokens.per_user(caller.environment) else "")
        pacer = self._pacers.get(key)
        if pacer is None:
            shared = partial(self._take_turn, ":".join(key)) if self._take_turn else None
            pacer = self._pacers[key] = Pacer(self.pack.config.rate_limit, shared)
        return pacer
