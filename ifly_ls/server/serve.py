"""Starting the server: its port, its store, its model."""

import logging
import os
import socket
import sys
from collections.abc import Sequence

import uvicorn

from ifly_ls.catalog import logins
from ifly_ls.catalog.catalog import Catalog, open_store
from ifly_ls.catalog.jobs import Jobs
from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.core.settings import Settings
from ifly_ls.embedding.choice import model_for
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.net.guard import Guard
from ifly_ls.server.app import application
from ifly_ls.server.monitoring import start_log

# A search lets go of the interpreter hundreds of times, and beside a busy thread it waits this long
# each time to get it back. Python's own 5 ms would let one user's work hold up everybody's.
_SWITCH_SECONDS = 0.0001


def serve(
    settings: Settings,
    host: str,
    port: int,
    allowed_hosts: Sequence[str],
    database: str | None,
    quota: int,
) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    store = open_store(database)
    try:
        listener = _listen(host, port)
        model = _model(settings, required=bool(database))
        catalog = Catalog(
            store, lambda: model, Guard(allowed_hosts), settings.index.max_file_bytes, quota
        )
        Jobs(catalog).queue_outdated()
        address = f"[{host}]" if ":" in host else host
        _say(f"Serving {store.place} at http://{address}:{listener.getsockname()[1]}")
        if not catalog.users.members():
            flag = " --database URL" if database else ""
            _say(f"Make the first user with: ifly-ls user add NAME --enterprise COMPANY{flag}")
        if database and not os.environ.get(logins.KEY_VARIABLE):
            _say(f"{logins.KEY_VARIABLE} is not set, so other machines cannot use the git tokens.")
        start_log()
        app = application(catalog, settings)
        options = uvicorn.Config(
            app, log_level=logging.ERROR, access_log=False, ws="none", timeout_graceful_shutdown=10
        )
        uvicorn.Server(options).run([listener])
    finally:
        store.close()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 65536:
        raise InputError("--port: expected a number from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise IflyError(f"Cannot listen on {host}:{port}: {cause}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _model(settings: Settings, required: bool) -> EmbeddingModel | None:
    """A shared catalog records its model, so a passing fault must not choose "none" for it."""
    try:
        return model_for(settings.embedding.model)
    except IflyError as error:
        if required:
            raise
        _say(f"There is no embedding model, so keywords alone serve: {error}.")
        return None


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
