"""Signs in to each environment of the pack's API and reads from it, through the gateway."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import TemporaryDirectory

from ...core.calls import Call
from ...core.encryption import Cipher
from ...core.errors import UpstreamError
from ...core.identity import Caller, Principal
from ...core.phrases import Phrase
from ...packs.pack import Pack
from ...storage.database import Database
from ...storage.migrations import migrate
from ...upstream.auth.tokens import TokenProvider
from ...upstream.channels import ChannelDirectory
from ...upstream.gateway import Gateway, Limits
from .verdict import Note, Verdict, judge

_DOCTOR = Principal(user="doctor", channels=None, role="viewer")


@asynccontextmanager
async def open_gateway(pack: Pack, cipher: Cipher) -> AsyncIterator[tuple[Gateway, TokenProvider]]:
    """Opens a gateway that keeps nothing and does not retry, for checks."""
    async with AsyncExitStack() as stack:
        # A database of its own, so that no stored token hides a wrong secret.
        db = Database(f"sqlite:///{stack.enter_context(TemporaryDirectory())}/tokens.db")
        stack.callback(db.close)
        await migrate(db)
        tokens = TokenProvider(pack, db, cipher)
        stack.push_async_callback(tokens.aclose)
        gateway = Gateway(pack, tokens, lambda caller, call: None, Limits(timeout=15, read_attempts=1))
        stack.push_async_callback(gateway.aclose)
        yield gateway, tokens


async def check(pack: Pack, cipher: Cipher, channel: str | None) -> AsyncIterator[Verdict]:
    async with open_gateway(pack, cipher) as (gateway, tokens):
        for name in pack.config.environments:
            fix = (
                f"Check `environments.{name}` and `auth` in {pack.folder / 'pack.yaml'}, and their variables."
            )
            yield await judge(f"api ({name})", _read(gateway, tokens, Caller(_DOCTOR, name), channel), fix)


async def _read(gateway: Gateway, tokens: TokenProvider, caller: Caller, channel: str | None) -> str:
    pack = gateway.pack
    if tokens.per_user(caller.environment):
        raise Note("Not tried: each user connects an account of their own.")
    await tokens.access(caller)
    channels = await ChannelDirectory(gateway).list(caller)
    found = [f"Channels listed: {len(channels)}."] if pack.config.channel.list else []
    channel = channel or next((each.id for each in channels), None)
    values = pack.channel_values(channel) if channel else {}
    lists = [pack.route(each.list) for each in pack.config.resources.values() if each.list]
    reads = [each.route for each in pack.allowed if each.kind != "write"]
    for route in (*lists, *reads):
        if route.method == "GET" and set(route.parameters) <= values.keys():
            path = route.fill(values)
            reply = await gateway.read(
                caller.in_channel(channel) if channel else caller, Call("GET", path), validate=False
            )
            if not reply.ok:
                raise UpstreamError(
                    "upstream_error",
                    Phrase(f"GET {path} failed. {reply.reason}", f"GET {path} 실패. {reply.reason}"),
                )
            return " ".join([*found, f"GET {path} answered {reply.status}."])
    if not found:
        raise Note("Nothing was read. Name a channel to try: `deskhand doctor --channel ID`.")
    return found[0]
