"""Encrypts and authenticates small values under the server's secret key."""

import base64
import hashlib
import json
from typing import Any

from cryptography.fernet import Fernet, InvalidToken


class Cipher:
    def __init__(self, secret: str) -> None:
        key = hashlib.sha256(b"deskhand sealing\0" + secret.encode()).digest()
        self._fernet = Fernet(base64.urlsafe_b64encode(key))

    def encrypt(self, value: dict[str, Any]) -> str:
        return self._fernet.encrypt(json.dumps(value).encode()).decode()

    def decrypt(self, encrypted: str, max_age: float | None = None) -> dict[str, Any] | None:
        """Returns the value, or None if it is forged, under another key, or over `max_age` seconds old."""
        try:
            plain = self._fernet.decrypt(encrypted.encode(), None if max_age is None else int(max_age))
        except (InvalidToken, UnicodeError):
            return None
        value: dict[str, Any] = json.loads(plain)
        return value
