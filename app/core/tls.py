"""Lets every client trust the certificate authorities in `SSL_CERT_FILE`, beside the public ones.

Left alone, some libraries ignore that variable, and others then trust nothing else. A company that runs its
own API and calls a hosted model needs both.
"""

import os
import ssl
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Literal

import certifi

from .errors import SetupError


def ssl_context() -> ssl.SSLContext | Literal[True]:
    """Returns the `verify` of httpx2, or the `ssl` of aiohttp. True leaves them their own default."""
    path = os.environ.get("SSL_CERT_FILE")
    return _context(path) if path else True


def ca_bundle(own: str | None) -> str | None:
    """Returns one file of authorities, for a client that takes a path. `own` is that client's own setting."""
    path = os.environ.get("SSL_CERT_FILE")
    if not path:
        return own
    trusted = [each for each in (own, os.environ.get("REQUESTS_CA_BUNDLE")) if each] or [certifi.where()]
    # A folder of certificates cannot be joined with a file, and a wrong path is the client's to report.
    joinable = _context(path) and all(Path(each).is_file() for each in trusted)
    return _joined(*trusted, path).name if joinable else own


@cache
def _context(path: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=path)
    except OSError as error:
        raise SetupError(f"SSL_CERT_FILE must name a file of PEM certificates: {error.strerror}.") from None
    context.load_verify_locations(certifi.where(), ssl.get_default_verify_paths().capath)
    return context


@cache
def _joined(*paths: str) -> IO[bytes]:
    """Joins files into a temporary one, which the cache keeps until the process ends."""
    file = NamedTemporaryFile(prefix="deskhand-ca-", suffix=".pem")  # noqa: SIM115
    file.write(b"\n".join(Path(path).read_bytes() for path in paths))
    file.flush()
    return file
