"""Serves the console's page and its static files.

The files' URLs hold a digest of them all, so a browser may keep them for ever and still never mixes two
releases. Only the page, which names the digest, is asked for each time.
"""

import gzip
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..core.errors import NotFound
from ..core.phrases import Phrase

_FOLDER = Path(__file__).parents[1] / "console"
# Not `mimetypes`: it reads the host's own tables, and a module with the wrong type does not load.
_MEDIA = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".txt": "text/plain",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types dompurify"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Vary": "Accept-Encoding",
}


@dataclass(frozen=True)
class _Asset:
    media: str
    plain: bytes
    zipped: bytes

    @classmethod
    def of(cls, name: str, data: bytes) -> "_Asset":
        return cls(_MEDIA[Path(name).suffix], data, gzip.compress(data, 6, mtime=0))

    def respond(self, request: Request, caching: str) -> Response:
        headers = _HEADERS | {"Cache-Control": caching}
        if "gzip" in map(str.strip, request.headers.get("accept-encoding", "").split(",")):
            return Response(self.zipped, 200, headers | {"Content-Encoding": "gzip"}, self.media)
        return Response(self.plain, 200, headers, self.media)


@dataclass(frozen=True)
class _Site:
    version: str
    page: _Asset
    assets: dict[str, _Asset]


def _read_site() -> _Site:
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA)
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    digest = hashlib.sha256(b"\0".join(name.encode() + data for name, data in files.items()))
    version = digest.hexdigest()[:12]
    # Otherwise the browser finds the modules one level of imports, and one round trip, at a time.
    modules = (name for name in files if name.endswith(".js") and name != "boot.js")
    preloads = "".join(f'<link rel="modulepreload" href="{{assets}}/{name}" />' for name in modules)
    page = files.pop("index.html").replace(b"{preloads}", preloads.encode())
    page = page.replace(b"{assets}", f"/console/{version}".encode())
    assets = {name: _Asset.of(name, data) for name, data in files.items()}
    return _Site(version, _Asset.of("index.html", page), assets)


def routes() -> list[BaseRoute]:
    site = cache(_read_site)

    # Both are plain functions, so that the first visit reads the folder off the event loop.
    def page(request: Request) -> Response:
        return site().page.respond(request, "no-cache")

    def asset(request: Request) -> Response:
        found = site().assets.get(request.path_params["name"])
        if found is None:
            raise NotFound(
                "not_found", Phrase("The console has no such file.", "콘솔에 그런 파일이 없습니다.")
            )
        # While replicas are being upgraded, the page may have come from another release.
        current = request.path_params["version"] == site().version
        return found.respond(request, "public, max-age=31536000, immutable" if current else "no-store")

    return [Route("/", page), Route("/console/{version}/{name:path}", asset)]
