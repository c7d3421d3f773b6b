"""Gives the gateway the credentials of each call, and keeps OAuth tokens fresh."""

import asyncio
import hashlib
import json
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cachetools import TTLCache

from ...core.encryption import Cipher
from ...core.errors import BadInput, Problem, Unavailable, UpstreamError
from ...core.identity import Caller, Principal
from ...core.phrases import Phrase, joined
from ...packs.access import Credentials, OAuth2
from ...packs.pack import Pack
from ...storage import audit
from ...storage.database import Database
from ..http_client import HttpClient
from . import oauth2
from .oauth2 import GrantRefused, Token
from .token_store import LEASE_SECONDS, TokenStore

Owner = tuple[str, ...]
"""Whose a token is: an environment, a user or else "", and then a channel if it has a client of its own."""

STATE_SECONDS = 600
# How long another replica may go on using a token after its user has disconnected.
_CACHE_SECONDS = 5.0
_KEEP_SECONDS = 60
_NOT_CONNECTED = Phrase(
    "Your account is not connected to the API, or is no longer. Connect it to go on.",
    "계정이 API에 연결되어 있지 않거나 연결이 끊겼습니다. 계정을 연결하면 이어서 진행합니다.",
)
_PLAIN_HEADER = re.compile(r"accept.*|content-.*|user-agent|.*version", re.IGNORECASE)


class ReconnectNeeded(Problem):
    """The user must sign in to the company's API. Nothing was applied."""

    status = 409

    def __init__(self, code: str = "reconnect_required", detail: Phrase = _NOT_CONNECTED) -> None:
        super().__init__(code, detail)


@dataclass(frozen=True, slots=True)
class Access:
    """The headers of one call, and the texts in them that no reply may repeat."""

    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    token: Token | None = None


class TokenProvider:
    def __init__(self, pack: Pack, db: Database, cipher: Cipher) -> None:
        self._auth = pack.config.auth
        self._urls = pack.config.environments
        self._cipher = cipher
        self._store = TokenStore(db, cipher)
        self._http = HttpClient(timeout=LEASE_SECONDS * 0.75, max_bytes=1 << 20)
        self._cache: TTLCache[Owner, Token] = TTLCache(10_000, _CACHE_SECONDS)
        self._refreshes: dict[Owner, asyncio.Task[Token]] = {}

    async def aclose(self) -> None:
        """Closes once the refreshes have finished: a rotated refresh token that is not stored is lost."""
        await asyncio.gather(*self._refreshes.values(), return_exceptions=True)
        await self._http.aclose()

    def per_user(self, environment: str) -> bool:
        oauth = self._auth.of(environment).oauth2
        return oauth is not None and oauth.grant == "authorization_code"

    def owner(self, caller: Caller) -> Owner:
        """Names the credential that the caller's requests carry."""
        environment, channel = caller.environment, caller.reachable_channel or ""
        own = self._auth.of(environment).channels.get(channel)
        if own and own.has_credentials:
            return environment, "", channel
        return environment, caller.principal.user if self.per_user(environment) else ""

    async def access(self, caller: Caller, refused: Token | None = None) -> Access:
        """Returns the credentials of a call. `refused` has just met a 401, so a newer token is used."""
        owner = self.owner(caller)
        credentials = self._credentials(owner)
        static, oauth = _static_access(credentials), credentials.oauth2
        if oauth is None:
            return static
        token = await self._token(owner, oauth, refused.version if refused else -1)
        headers = {**static.headers, "Authorization": f"Bearer {token.access}"}
        return Access(headers, (*static.secrets, token.access, token.refresh or ""), token)

    def authorize_url(self, user: str, environment: str, redirect_uri: str) -> str:
        oauth = self._user_oauth(environment)
        verifier = secrets.token_urlsafe(48)
        state = {"connects": user, "to": environment, "redirect_uri": redirect_uri, "verifier": verifier}
        return oauth2.authorization_url(oauth, redirect_uri, self._cipher.encrypt(state), verifier)

    async def complete(self, user: str, state: str, code: str) -> str:
        """Trades the code of a callback for the user's token. Returns the environment."""
        opened = self._cipher.decrypt(state, max_age=STATE_SECONDS)
        if opened is None or opened.get("connects") != user:
            raise BadInput(
                "invalid_state",
                Phrase(
                    "This connection was not started by you, or has expired. Start again.",
                    "본인이 시작한 연결이 아니거나 만료되었습니다. 처음부터 다시 시작해 주세요.",
                ),
            )
        environment: str = opened["to"]
        grant = oauth2.code_grant(code, opened["redirect_uri"], opened["verifier"])
        try:
            token = await oauth2.request_token(self._http, self._user_oauth(environment), grant)
        except GrantRefused as error:
            advice = Phrase(
                "The API refused the code. Start again.",
                "API가 코드를 거부했습니다. 처음부터 다시 시작해 주세요.",
            )
            raise BadInput("invalid_code", joined([advice, error.detail])) from None
        await self._replace((environment, user), token)
        return environment

    async def connected(self, user: str, environment: str) -> bool:
        """Says whether the user's calls have credentials: their own, or the pack's."""
        if not self.per_user(environment):
            return True
        token, _ = await self._store.load(self._key((environment, user)))
        return token is not None and (token.refresh is not None or time.time() < token.expires_at)

    async def has_account(self, user: str) -> bool:
        """Says whether the user has connected an account of their own, in any environment."""
        return any([await self.connected(user, name) for name in self._urls if self.per_user(name)])

    async def disconnect(self, user: str, environment: str) -> None:
        self._user_oauth(environment)
        await self._replace((environment, user), None)

    async def _replace(self, owner: Owner, token: Token | None) -> None:
        caller = Caller(Principal(user=owner[1], channels=frozenset()), owner[0])
        record = audit.row(caller, "connected" if token else "disconnected")
        await self._store.put(self._key(owner), token, record)
        if task := self._refreshes.get(owner):
            await asyncio.wait([task])
        self._cache.pop(owner, None)

    def _user_oauth(self, environment: str) -> OAuth2:
        oauth = self._auth.of(environment).oauth2
        if environment not in self._urls or oauth is None or not self.per_user(environment):
            raise BadInput(
                "not_connectable",
                Phrase(
                    f"Environment {environment} has no accounts to connect.",
                    f"{environment} 환경에는 연결할 계정이 없습니다.",
                ),
            )
        return oauth

    def _credentials(self, owner: Owner) -> Credentials:
        auth = self._auth.of(owner[0])
        return auth.channels[owner[2]] if owner[2:] else auth

    def _key(self, owner: Owner) -> str:
        """Names a token's row. It changes with the pack's addresses, so no token goes to another server."""
        oauth = self._credentials(owner).oauth2
        client = oauth and [oauth.grant, oauth.token_url, oauth.client_id, oauth2.scope_parameters(oauth)]
        named = json.dumps([owner, self._urls[owner[0]], client], sort_keys=True)
        return hashlib.sha256(named.encode()).hexdigest()

    async def _token(self, owner: Owner, oauth: OAuth2, refused: int) -> Token:
        token = self._cache.get(owner)
        if token is not None and token.version != refused and time.time() < token.refresh_at:
            return token
        while True:
            task = self._refreshes.get(owner)
            if task is None:
                task = self._refreshes[owner] = asyncio.create_task(self._refresh(owner, oauth, refused))
                task.add_done_callback(lambda done: done.cancelled() or done.exception())
            # The refresh outlives a cancelled caller: the server may have rotated the token already.
            await asyncio.wait([task])
            # A refresh that began before the 401 can bring the refused token back.
            if (token := task.result()).version != refused:
                return token

    async def _refresh(self, owner: Owner, oauth: OAuth2, refused: int) -> Token:
        self._cache.pop(owner, None)
        try:
            token = self._cache[owner] = await self._obtain(self._key(owner), oauth, refused)
            return token
        finally:
            del self._refreshes[owner]

    async def _obtain(self, key: str, oauth: OAuth2, refused: int) -> Token:
        while True:
            token, version = await self._store.load(key)
            usable = token if token and version != refused and time.time() < token.expires_at else None
            if usable and time.time() < usable.refresh_at:
                return usable
            if oauth.grant == "client_credentials":
                grant = {**oauth2.scope_parameters(oauth), "grant_type": "client_credentials"}
            elif token and token.refresh:
                grant = {"grant_type": "refresh_token", "refresh_token": token.refresh}
            elif usable:
                return _postponed(usable)
            elif token is None or await self._store.swap(key, version, None):
                raise ReconnectNeeded
            else:
                continue

            if not await self._store.claim(key, version):
                if usable:
                    return _postponed(usable)
                await asyncio.sleep(0.1)
                continue
            try:
                fresh = await oauth2.request_token(self._http, oauth, grant)
            except UpstreamError as error:
                if isinstance(error, GrantRefused) and "refresh_token" in grant:
                    await self._store.swap(key, version, None)
                    continue
                await self._store.release(key, version)
                if usable and time.time() < usable.expires_at:
                    return _postponed(usable)
                raise
            if await self._keep(key, version, fresh):
                return replace(fresh, version=version + 1)

    async def _keep(self, key: str, version: int, token: Token) -> bool:
        """Stores a new token. It waits for the database, as a rotated refresh token cannot be had again."""
        deadline = time.monotonic() + _KEEP_SECONDS
        while time.monotonic() < deadline:
            with suppress(Unavailable):
                return await self._store.swap(key, version, token)
            await asyncio.sleep(0.5)
        return await self._store.swap(key, version, token)


def known_secrets(pack: Pack) -> list[str]:
    """Returns every secret in the pack's settings, for `redact`."""
    shared = (pack.config.auth, *pack.config.auth.environments.values())
    credentials = (*shared, *(own for each in shared for own in each.channels.values()))
    return sorted({secret for each in credentials for secret in _static_access(each).secrets})


def _postponed(token: Token) -> Token:
    """Lets a token that is due, but still good, serve for a moment before the next attempt."""
    return replace(token, refresh_at=min(token.expires_at, time.time() + _CACHE_SECONDS))


def _static_access(credentials: Credentials) -> Access:
    headers = dict(credentials.headers)
    found = []
    if basic := credentials.basic:
        headers["Authorization"] = f"Basic {oauth2.basic_token(basic.username, basic.password)}"
        # Some APIs take the key as the user name. Beside a real password it is an ID, which records hold.
        found.append(basic.password if len(basic.password) > 1 else basic.username)
    if (oauth := credentials.oauth2) and oauth.client_secret:
        found += [oauth.client_secret, oauth2.client_token(oauth)]
    # The last word leaves out a scheme such as `Bearer` or `token`.
    found += [value.split()[-1] for name, value in headers.items() if not _PLAIN_HEADER.fullmatch(name)]
    return Access(headers, tuple(found))
