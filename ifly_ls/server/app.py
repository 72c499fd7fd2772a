"""The ASGI application: the routes, the page, and what every response has in common."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ifly_ls import __version__
from ifly_ls.catalog.catalog import Catalog
from ifly_ls.catalog.records import Unavailable
from ifly_ls.catalog.searching import Search
from ifly_ls.core.settings import Settings
from ifly_ls.server import openapi, page
from ifly_ls.server.dispatcher import Dispatcher, envelope
from ifly_ls.server.monitoring import REQUEST_SECONDS, REQUESTS, log, origin_of
from ifly_ls.server.table import table
from ifly_ls.server.workers import Workers

_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def application(catalog: Catalog, settings: Settings) -> Starlette:
    dispatcher, description = Dispatcher(catalog, settings), openapi.document()

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        workers = Workers(catalog)
        workers.start()
        yield
        workers.stop()

    async def health(request: Request) -> Response:
        try:
            await dispatcher.on("token", catalog.indexes().search, [], Search("health"))
        except Unavailable as error:
            request.state.fault = str(error)
            return envelope(503, "The catalog is unavailable.")
        return envelope(200, "ok", {"version": __version__})

    routes = [
        *(Route(r.path, partial(dispatcher.answer, r), methods=[r.method]) for r in table()),
        Route("/healthz", health),
        Route("/metrics", lambda _: Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)),
        Route("/openapi.json", lambda _: JSONResponse(description)),
    ]
    app = Starlette(
        routes=[*routes, Route("/", page.serve), Route("/page/{name}", page.serve)],
        middleware=[Middleware(_Observed, paths={route.path for route in routes})],
        exception_handlers={HTTPException: _no_such_route},
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False
    return app


async def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = envelope(error.status_code, f"{error.detail}; /openapi.json lists the routes.")
    response.headers.update(error.headers or {})
    return response


class _Observed:
    """Adds the safety headers, counts and logs, and turns a bug into a 500 in the envelope."""

    def __init__(self, app: ASGIApp, paths: set[str]) -> None:
        self._app, self._paths = app, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, facts = time.perf_counter(), 0, scope.setdefault("state", {})
        route = scope["path"] if scope["path"] in self._paths else "other"

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except Exception as error:
            facts["fault"] = origin_of(error)
            if not status:
                await envelope(500, "A fault in the server; see its log.")(scope, receive, sending)
        seconds = time.perf_counter() - started
        REQUESTS.labels(route, status).inc()
        REQUEST_SECONDS.labels(route).observe(seconds)
        if route not in ("/healthz", "/metrics") or status != 200:
            log("request", route=route, status=status, ms=round(seconds * 1000, 1), **facts)
        return None
