"""The one way to the company's API. Every call is checked here, whoever checked it before."""

import asyncio
import contextlib
import math
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from cachetools import LRUCache

from ..core.calls import Call, CallOutcome
from ..core.errors import BadInput, Blocked, Problem, Unavailable, UpstreamError
from ..core.identity import Caller
from ..core.phrases import Phrase, joined, localize
from ..guardrails.allowlist import Permit, authorize, authorize_channel_list
from ..guardrails.redaction import redact
from ..guardrails.schema import check_request
from ..packs.pack import Pack
from ..packs.routes import Route
from .auth.tokens import TokenProvider, known_secrets
from .destination import find_destination
from .encoding import build_request
from .http_client import HttpClient, NoAnswer, NotSent, Request, SendError, TimedOut
from .masking import holds_conversations, masked
from .outcomes import Judge
from .pacing import Pacer, seconds_until
from .replies import Reply, WriteResult, read_reply

_TRANSIENT = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True, slots=True)
class Limits:
    """Bounds on each call, in seconds. `longest_wait` is how long a read waits out a rate limit."""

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
        self._http = HttpClient(self._limits.timeout, self._limits.reply_bytes)
        self._secrets = known_secrets(pack)
        self._pacers: LRUCache[tuple[str, ...], Pacer] = LRUCache(10_000)

    async def aclose(self) -> None:
        await self._http.aclose()

    def judge(self, route: Route) -> Judge:
        config, resource = self.pack.config, self.pack.resource_of(route)
        return Judge(resource, (resource and resource.success) or config.writes.success, config.hide)

    def check(self, caller: Caller, call: Call, *, validate: bool = True) -> Permit:
        """Checks a call without any I/O. Raises Blocked, which is audited, or BadInput."""
        try:
            return self._prepare(caller, call, validate)[0]
        except Blocked as refusal:
            raise self._refused(caller, call, refusal) from None

    async def read(self, caller: Caller, call: Call, *, validate: bool = True) -> Reply:
        """Returns any answer but a redirect. Raises UpstreamError when none came, and as `check` does.

        Code turns `validate` off for the calls that it makes from the pack: a spec often leaves paging out.
        """
        try:
            permit, request = self._prepare(caller, call, validate)
            if permit.kind == "write":
                raise Blocked(
                    "not_a_read",
                    Phrase(
                        f"{permit.route} is a write, which needs an approved change set.",
                        f"{permit.route} 작업은 쓰기이므로 승인된 변경안이 필요합니다.",
                    ),
                )
        except Blocked as refusal:
            raise self._refused(caller, call, refusal) from None
        return await self._read(caller, permit, request)

    async def read_channel_list(self, caller: Caller, call: Call) -> Reply:
        """Reads the channel list, for `ChannelDirectory` alone: the reply names every tenant."""
        permit = authorize_channel_list(self.pack, call)
        return await self._read(caller, permit, self._build(caller, permit, call))

    async def pace(self, caller: Caller) -> None:
        """Waits until one more write may go. Raises ReconnectNeeded, and nothing else."""
        # `write` reports a token endpoint that is down, as `not_sent`.
        with contextlib.suppress(UpstreamError, Unavailable):
            await self._tokens.access(caller)
        await self._pacer(caller).wait()

    async def write(
        self, caller: Caller, call: Call, idempotency_key: str | None = None, etag: str | None = None
    ) -> WriteResult:
        """Sends once, or twice if the first met a 401. The ledger audits it.

        Raises only where nothing was applied: Blocked, BadInput and ReconnectNeeded.
        """
        permit, request = self._prepare(caller, call)
        if permit.kind != "write":
            raise Blocked(
                "not_a_write",
                Phrase(
                    f"{permit.route} is not listed as a write.",
                    f"{permit.route} 작업은 쓰기로 등록되어 있지 않습니다.",
                ),
            )
        if idempotency_key and (header := self.pack.config.writes.idempotency_header):
            request = replace(request, headers={**request.headers, header: idempotency_key})
        if etag:
            request = replace(request, headers={**request.headers, "If-Match": etag})
        try:
            reply = await self._exchange(caller, request)
        except (UpstreamError, Unavailable) as error:
            return WriteResult("not_sent", reason=joined([error.detail]))
        except NotSent as error:
            return WriteResult(
                "not_sent",
                reason=Phrase(
                    f"The API could not be reached: {error}.", f"API에 연결하지 못했습니다. {error.cause.ko}."
                ),
            )
        except NoAnswer as error:
            return WriteResult(
                "unknown",
                reason=Phrase(f"The request was sent, but {error}.", f"요청은 보냈지만 {error.cause.ko}."),
            )
        return self.judge(permit.route).write(reply, call.body, find_destination(self.pack, caller).base)

    def _prepare(self, caller: Caller, call: Call, validate: bool = True) -> tuple[Permit, Request]:
        permit = authorize(self.pack, caller, call)
        if validate:
            report = check_request(self.pack, permit.route, call)
            if report.errors:
                complaints = joined(map(str, report.errors), "; ")
                raise BadInput(
                    "invalid_request",
                    Phrase(
                        f"The request does not fit {permit.route}: {complaints}.",
                        f"요청이 {permit.route} 형식에 맞지 않습니다: {complaints.ko}.",
                    ),
                )
            if report.warnings:
                permit = replace(permit, warnings=tuple(map(str, report.warnings)))
        return permit, self._build(caller, permit, call)

    def _build(self, caller: Caller, permit: Permit, call: Call) -> Request:
        operation = self.pack.spec.operation(permit.route) if self.pack.spec else None
        destination = find_destination(self.pack, caller)
        if destination.query:
            call = replace(call, query=call.query | destination.query)
        request = build_request(destination.base, permit, call, operation)
        if destination.headers:
            request = replace(request, headers=request.headers | destination.headers)
        return request

    def _refused(self, caller: Caller, call: Call, refusal: Blocked) -> Blocked:
        method, path = self._storable(call.method[:16]), self._storable(call.path[:1000].partition("?")[0])
        reason = Phrase(self._storable(refusal.detail), self._storable(localize(refusal.detail, "ko")))
        self._audit(caller, CallOutcome(method, path, "blocked", reason=reason))
        return Blocked(refusal.code, reason)

    def _storable(self, text: str) -> str:
        return "".join(
            char if char.isprintable() else ascii(char)[1:-1] for char in redact(text, self._secrets)
        )

    async def _read(self, caller: Caller, permit: Permit, request: Request) -> Reply:
        """Reads, and audits how the read ended: once, however many attempts it took."""
        outcome = CallOutcome(request.method, permit.path, "unknown", reason="The read was cancelled.")
        try:
            reply = await self._retry(caller, request)
            if (judge := self.judge(permit.route)).resource:
                reply = judge.read(reply)
            if holds_conversations(self.pack, permit.route):
                reply = await asyncio.to_thread(masked, self.pack, reply)
            if reply.reason and 300 <= reply.status < 400:
                raise UpstreamError("upstream_redirect", reply.reason)
            if reply.too_large:
                megabytes = self._limits.reply_bytes / 1e6
                raise UpstreamError(
                    "reply_too_large",
                    Phrase(
                        f"The reply is larger than {megabytes:g} MB. Ask for less.",
                        f"응답이 {megabytes:g}MB를 넘습니다. 범위를 줄여 요청해 주세요.",
                    ),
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
                left = math.ceil(pacer.pause)
                raise UpstreamError(
                    "rate_limited",
                    Phrase(
                        f"The API's rate limit lifts in {left} s. Try again then.",
                        f"API 호출 한도가 {left}초 뒤에 풀립니다. 그때 다시 시도해 주세요.",
                    ),
                )
            await pacer.wait()
            try:
                reply = await self._exchange(caller, request)
            except SendError as error:
                if last or isinstance(error, TimedOut):
                    raise UpstreamError(
                        "upstream_unreachable",
                        Phrase(
                            f"The API could not be read: {error}.",
                            f"API를 읽지 못했습니다. {error.cause.ko}.",
                        ),
                    ) from None
            else:
                asked = 0.0 if reply.status == 429 else seconds_until(reply.headers, "Retry-After")
                if last or reply.status not in _TRANSIENT or asked > limits.longest_wait:
                    return reply
                delay = max(delay, asked)
            await asyncio.sleep(delay)

    async def _exchange(self, caller: Caller, request: Request) -> Reply:
        access = await self._tokens.access(caller)
        secrets = access.secrets
        response = await self._http.send(request, access.headers)
        if response.status == 401 and access.token is not None:
            access = await self._tokens.access(caller, refused=access.token)
            secrets += access.secrets
            response = await self._http.send(request, access.headers)
        self._pacer(caller).observe(response.status, response.headers)
        return replace(read_reply(response, secrets, self.pack.config.hide), url=request.url)

    def _pacer(self, caller: Caller) -> Pacer:
        """Returns the pacer of the caller's credential: each has a limit of its own."""
        key = self._tokens.owner(caller)
        pacer = self._pacers.get(key)
        if pacer is None:
            shared = partial(self._take_turn, ":".join(key)) if self._take_turn else None
            pacer = self._pacers[key] = Pacer(self.pack.config.rate_limit, shared)
        return pacer
