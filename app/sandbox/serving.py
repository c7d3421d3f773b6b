"""Serves the sandbox on loopback from a thread of the calling process."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn

from .api import REQUESTS_PER_SECOND, TOKEN_SECONDS, create_app


@contextmanager
def running(
    data_file: Path,
    client_secret: str,
    *,
    port: int = 0,
    token_seconds: int = TOKEN_SECONDS,
    requests_per_second: float = REQUESTS_PER_SECOND,
) -> Iterator[str]:
    """Yields the base URL. The socket is listening by then, so a first request waits and never fails."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", port)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = create_app(
            data_file,
            client_secret=client_secret,
            token_seconds=token_seconds,
            requests_per_second=requests_per_second,
        )
        # Idle connections stay open: closing one just as a client reuses it leaves a write in doubt.
        config = uvicorn.Config(
            app, log_config=None, ws="none", timeout_keep_alive=600, timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="sandbox", daemon=True)

        # uvicorn's own logging options are process-wide, and would silence the caller's server too.
        def worth_logging(record: logging.LogRecord) -> bool:
            return record.thread != thread.ident or record.levelno >= logging.WARNING

        for logger in map(logging.getLogger, ("uvicorn.error", "uvicorn.access")):
            logger.addFilter(worth_logging)
            stack.callback(logger.removeFilter, worth_logging)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
