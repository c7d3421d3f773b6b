"""Who may call, and how often: signed tokens that expire, and a rate limit."""

import hmac
import math
import secrets
import time

CLIENT_ID = "deskhand"


class Tokens:
    """A token is signed, not stored, so it outlives a restart and works in any process with the secret."""

    def __init__(self, client_secret: str, seconds: int) -> None:
        self._secret = client_secret.encode()
        self.seconds = seconds

    def knows(self, client_id: str, client_secret: str) -> bool:
        return hmac.compare_digest(client_secret.encode(), self._secret) and client_id == CLIENT_ID

    def issue(self) -> str:
        claims = f"{int((time.time() + self.seconds) * 1000)}.{secrets.token_hex(4)}"
        return f"{claims}.{self._signature(claims)}"

    def accepts(self, token: str) -> bool:
        claims, _, signature = token.rpartition(".")
        signed = hmac.compare_digest(signature.encode(), self._signature(claims).encode())
        return signed and int(claims.partition(".")[0]) > time.time() * 1000

    def _signature(self, claims: str) -> str:
        return hmac.new(self._secret, claims.encode(), "sha256").hexdigest()


class RateLimit:
    """A token bucket that holds one second of requests."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._left = self._size = max(per_second, 1)
        self._at = time.monotonic()

    def take(self) -> int:
        """0 when the request may go ahead; otherwise the whole seconds to wait."""
        now = time.monotonic()
        self._left = min(self._size, self._left + (now - self._at) * self._per_second)
        self._at = now
        if self._left < 1:
            return math.ceil((1 - self._left) / self._per_second)
        self._left -= 1
        return 0
