"""The routes, and how failures reach the page."""

import json
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from facekin.features.errors import ModelError, UnreadablePhotoError
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.answers import SeveralNamesError
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.review import actions, views
from facekin.pipeline.review.assets import assets
from facekin.pipeline.review.backend import Backend
from facekin.pipeline.review.messages import for_the_page
from facekin.pipeline.review.originals import video_file
from facekin.pipeline.review.questions import owners, question, question_count
from facekin.pipeline.review.request_values import NotFoundError, RequestValues
from refine.errors import InputError

LARGEST_JSON = 16 << 20
LARGEST_IMAGE = 512 << 20
STATUSES = {
    NotFoundError: 404,
    UsageError: 400,
    UserError: 409,
    UnreadablePhotoError: 422,
    InputError: 422,
    ModelError: 503,
    sqlite3.OperationalError: 503,
}

Handler = Callable[[Library, RequestValues], Any]
Transaction = Callable[[Library], AbstractContextManager[object]]
Reader = Callable[[Request], Awaitable[dict[str, Any]]]


def build_app(backend: Backend) -> Starlette:
    def route(
        path: str, handler: Handler, within: Transaction = nullcontext, body: Reader | None = None
    ) -> Route:
        def work(values: RequestValues) -> Response:
            with backend.library() as library, within(library):
                result = handler(library, values)
            return _response(result)

        async def endpoint(request: Request) -> Response:
            sent = await body(request) if body else request.query_params
            return await run_in_threadpool(work, RequestValues({**sent, **request.path_params}))

        return Route(path, endpoint, methods=["POST" if body else "GET"])

    read, write = Library.reading, Library.writing
    routes = [
        route("/photos/{photo}/{size}", backend.photo_image),
        route("/portraits/{face}", backend.portrait),
        route("/videos/{photo}", _video),
        route("/downloads/{token}", backend.downloads.send),
        route("/api/status", backend.status),
        route("/api/people", views.people, read),
        route("/api/people/{person}", views.person, read),
        route("/api/people/{person}/faces", views.faces_of_person, read),
        route("/api/people/{person}/split", views.split, read),
        route("/api/faces", views.loose_faces, read),
        route("/api/thumbnails", views.thumbnails, read),
        route("/api/photos", views.photos, read),
        route("/api/photos/{photo}", views.photo, read),
        route("/api/folders", views.folders, read),
        route("/api/decisions", views.decisions, read),
        route("/api/question-count", question_count, read),
        route("/api/owners", owners, read),
        route("/api/question", question, read, _json),
        route("/api/matches", views.matches, read, _json),
        route("/api/download", backend.downloads.prepare, read, _json),
        route("/api/update", backend.update, body=_json),
        route("/api/warm", backend.warm, body=_json),
        route("/api/mark", backend.mark, body=_json),
        route("/api/search", backend.search, body=_image),
        *(route(f"/api/{action.__name__}", action, write, _json) for action in actions.ALL),
        *(_static(path, *asset) for path, asset in assets().items()),
    ]
    handlers: dict[Any, Any] = {kind: _failure(status) for kind, status in STATUSES.items()}
    handlers[ClientDisconnect] = _failure(400)
    handlers[Exception] = _failure(500, "something went wrong in facekin; its terminal has the details")
    return Starlette(routes=routes, exception_handlers=handlers)


def _response(result: Any) -> Response:
    if isinstance(result, Response):
        return result
    if isinstance(result, bytes):
        return Response(result, media_type="image/jpeg")
    if isinstance(result, Decision):
        result = {"decision": result.id, "text": result.text, "person": result.person}
    return JSONResponse(result)


def _video(library: Library, request: RequestValues) -> Response:
    """The file itself, in the ranges that the player asks for. Browsers tell the container from its bytes."""
    return FileResponse(video_file(library, request.number("photo")), media_type="video/mp4")


def _static(path: str, media_type: str, content: str) -> Route:
    """The route of one of the page's files. With one for each, no request's path is looked up on disk."""

    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(path, endpoint)


def _failure(status: int, message: str = "") -> Callable[[Request, Exception], Awaitable[Response]]:
    async def respond(_: Request, error: Exception) -> Response:
        body: dict[str, Any] = {"error": for_the_page(message or str(error))}
        if isinstance(error, SeveralNamesError | actions.SharedPhotosError):
            # The page asks about these people, and sends the request again with the missing value.
            needs = "keep" if isinstance(error, SeveralNamesError) else "sure"
            body |= {"needs": needs, "people": [who._asdict() for who in error.people]}
        return JSONResponse(body, status)

    return respond


async def _body(request: Request, limit: int) -> bytes:
    # The HTTP server holds a sender to the length that it states.
    if not (length := request.headers.get("content-length")) or "transfer-encoding" in request.headers:
        raise UsageError("the request must state its length")
    if int(length) > limit:
        raise UsageError(f"that is larger than the limit of {limit >> 20} MB")
    return await request.body()


async def _json(request: Request) -> dict[str, Any]:
    try:
        sent = json.loads(await _body(request, LARGEST_JSON))
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict):
        raise UsageError("the request must be a JSON object")
    return sent


async def _image(request: Request) -> dict[str, Any]:
    return {"image": await _body(request, LARGEST_IMAGE)}
