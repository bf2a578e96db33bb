"""Lets through only the page that `facekin review` opened."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost")

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "media-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    # A face kept in the browser's disk cache would outlive `facekin forget`.
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Serves `app` under /SECRET/ and nowhere else.

    The secret is in the path, since a browser sends a cookie to every other port of the same host too.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._port = port
        self._secret = secrets.token_urlsafe(24)
        self._ticket: str | None = None
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {name + suffix for name in LOOPBACK_NAMES}

    @property
    def url(self) -> str:
        return self._url_of(self._secret)

    def ticket_url(self) -> str:
        """An address that leads to `url` once, for a browser's command line, which other users can list."""
        self._ticket = secrets.token_urlsafe(24)
        return self._url_of(self._ticket)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._turn_away(scope) or self._app
        await app({**scope, "root_path": f"/{self._secret}"}, receive, send_with_headers)

    def _turn_away(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if host not in self._hosts:
            return PlainTextResponse("This server answers only to its own loopback address.", 403)
        if origin != f"http://{host}" and (origin is not None or scope["method"] not in ("GET", "HEAD")):
            return PlainTextResponse("This server answers only its own page.", 403)
        key, slash, _ = scope["path"][1:].partition("/")
        if self._ticket and _same(key, self._ticket):
            self._ticket = None
            return RedirectResponse(f"/{self._secret}/")
        if not _same(key, self._secret):
            return PlainTextResponse("Open the whole address that `facekin review` printed.", 403)
        return None if slash else RedirectResponse(f"/{self._secret}/")

    def _url_of(self, secret: str) -> str:
        return f"http://{LOOPBACK_NAMES[0]}:{self._port}/{secret}/"


def _same(key: str, secret: str) -> bool:
    return secrets.compare_digest(key.encode(errors="replace"), secret.encode())
