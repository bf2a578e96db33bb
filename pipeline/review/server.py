"""Runs the review page on loopback until it is interrupted."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from importlib import import_module

import uvicorn

from facekin.pipeline.errors import UserError
from facekin.pipeline.review.app import build_app
from facekin.pipeline.review.backend import Backend
from facekin.pipeline.review.guard import LOOPBACK_NAMES, Guard

PRELOADED = ("facekin.features.decoding.decode", "refine.split")
"""Imported in the background, so that neither the start nor the first photo or split waits for them."""


def serve(backend: Backend, port: int, browser: bool, ready: Callable[[str], None]) -> None:
    """Serves until interrupted, calling `ready` with the page's address first. Port 0 is any free one."""
    with closing(backend), _listen(port) as listener:
        guard = Guard(build_app(backend), listener.getsockname()[1])
        config = uvicorn.Config(
            guard,
            # An access log would show the secret, and names in searches.
            access_log=False,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=60,
            timeout_graceful_shutdown=2,
        )
        with suppress(KeyboardInterrupt):
            ready(guard.url)
            backend.start()
            if browser:
                threading.Thread(target=webbrowser.open, args=(guard.ticket_url(),), daemon=True).start()
            threading.Thread(target=_preload).start()
            uvicorn.Server(config).run([listener])


def _preload() -> None:
    from threadpoolctl import threadpool_limits

    for name in PRELOADED:
        import_module(name)
    # The server's matrices are small, and a second thread would only wait for the core that regroups.
    threadpool_limits(1, "blas")


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK_NAMES[0], port))
    except OSError as error:
        raise UserError(
            f"cannot use port {port}: it is taken or reserved. Leave out --port for a free one"
        ) from error
    # Connections inherit this. Without it each answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
