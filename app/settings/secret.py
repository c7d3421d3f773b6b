"""The secret key: given, or generated into the data folder."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from ..core.errors import SetupError
from .values import Env

_SECRET_LENGTH = 32


def read_secret_key(env: Env, data_dir: Path, *, shared: bool) -> str:
    given = env.get("DESKHAND_SECRET_KEY")
    if given is not None and len(given) < _SECRET_LENGTH:
        raise SetupError(
            f"DESKHAND_SECRET_KEY must have {_SECRET_LENGTH} characters or more: try `openssl rand -hex 32`."
        )
    if given is None and shared:
        raise SetupError(
            "Set DESKHAND_SECRET_KEY: replicas that share a database cannot each generate their own key."
        )
    try:
        data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        return given or generated_key(data_dir / "secret.key")
    except OSError as error:
        raise SetupError(
            f"Set DESKHAND_DATA_DIR to a folder that can be written to: {data_dir}: {error.strerror}."
        ) from None


def generated_key(path: Path) -> str:
    if not path.exists():
        # A link appears whole or not at all, so two processes that start together agree on one key.
        draft = path.with_suffix(f".{os.getpid()}")
        draft.touch(0o600)
        draft.write_text(secrets.token_hex(_SECRET_LENGTH))
        with suppress(FileExistsError):
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text().strip()
