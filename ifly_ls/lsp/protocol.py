"""pygls's protocol, made to give every request exactly one answer."""

import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from cattrs import BaseValidationError, transform_error
from lsprotocol import types
from lsprotocol.types import ErrorCodes, LSPErrorCodes, ResponseError
from pygls.protocol import LanguageServerProtocol

from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.text import printable

Work = Callable[[], Any]
# Called as a request arrives, in order with the edits; what it gives back runs on a thread.
Prepare = Callable[[Any, threading.Event], Work]

# pygls's own documents split lines at form feeds, and its commands coerce their arguments.
_REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
    types.WORKSPACE_EXECUTE_COMMAND,
)
_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for method in _REPLACED:
            del self.fm.builtin_features[method]
        self.background: dict[str, Prepare] = {}
        self._pending: dict[int | str, threading.Event] = {}
        self._threads = ThreadPoolExecutor(32, "ifly-request")

    def receive(self, body: bytes) -> None:
        try:
            data = json.loads(body.decode("utf-8", "replace"))
        except (ValueError, RecursionError) as error:
            return self._refuse(None, ErrorCodes.ParseError, f"The message is not JSON: {error}.")
        if not isinstance(data, dict):
            return self._refuse(None, ErrorCodes.InvalidRequest, "A message must be an object.")
        method, number = data.get("method"), data.get("id")
        is_request = "id" in data and "result" not in data and "error" not in data
        if refusal := self._refusal(method, number, is_request):
            if is_request:
                self._refuse(number if isinstance(number, int | str) else None, *refusal)
            return None
        if method == types.INITIALIZE and isinstance(data.get("params"), dict):
            data["params"].setdefault("capabilities", {})
        try:
            message = self._structure(data | {"jsonrpc": self.VERSION})
        except Exception as error:
            fault = f"Malformed params of {method}: {_cause(error)}."
            _log.warning("%s", fault)
            return self._refuse(number, ErrorCodes.InvalidParams, fault) if is_request else None
        if method == types.CANCEL_REQUEST:
            self._cancel(message.params.id)
        elif is_request and method in self.background:
            self._start(message.id, self.background[method], message.params)
        else:
            if method == types.SHUTDOWN:
                for pending in list(self._pending):
                    self._cancel(pending)
            self.handle_message(message)  # type: ignore[no-untyped-call, unused-ignore]
        return None

    def _refusal(self, method: Any, number: Any, is_request: bool) -> tuple[int, str] | None:
        if method is None and not is_request or method == types.EXIT:  # noqa: RUF021
            return None
        if not isinstance(method, str) or (is_request and not isinstance(number, int | str)):
            return ErrorCodes.InvalidRequest, "A request needs a method and an id."
        if self._shutdown:
            return ErrorCodes.InvalidRequest, "The server is shutting down."
        if self._workspace is None and method != types.INITIALIZE:
            return ErrorCodes.ServerNotInitialized, "The server is not initialized yet."
        if self._workspace is not None and method == types.INITIALIZE:
            return ErrorCodes.InvalidRequest, "The server is already initialized."
        if is_request and number in self._pending:
            return ErrorCodes.InvalidRequest, f"Request {number} is still running."
        known = (self.fm.features, self.fm.builtin_features, (types.CANCEL_REQUEST,))
        if not any(method in methods for methods in known):
            return ErrorCodes.MethodNotFound, f"Method not found: {method}."
        return None

    def _structure(self, data: dict[str, Any]) -> Any:
        kind = self.get_message_type(data["method"]) if data.get("method") else None
        if data.get("method") in (types.SHUTDOWN, types.EXIT):
            data.pop("params", None)
        elif data.get("method") == types.INITIALIZED:
            data["params"] = {}
        return self._converter.structure(data, kind) if kind else self.structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]

    def _start(self, number: int | str, prepare: Prepare, params: Any) -> None:
        cancelled = self._pending[number] = threading.Event()

        def answer(work: Work) -> None:
            try:
                result, failure = None if cancelled.is_set() else work(), None
            except Exception as error:
                result, failure = None, _failure(error)
            if self._pending.pop(number, None):
                self._send_response(number, result, failure)

        try:
            self._threads.submit(answer, prepare(params, cancelled))
        except Exception as error:
            del self._pending[number]
            self._send_response(number, None, _failure(error))

    def _cancel(self, number: int | str) -> None:
        if cancelled := self._pending.pop(number, None):
            cancelled.set()
            self._send_response(number, None, _failure(Cancelled()))

    def _refuse(self, number: Any, code: int, message: str) -> None:
        error = {"code": int(code), "message": printable(message)}
        self._send_data({"jsonrpc": self.VERSION, "id": number, "error": error})


class LockedWriter:
    """Whole messages, from any thread."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._stream.write(data)
                self._stream.flush()
            except (OSError, ValueError):
                _log.debug("The client is gone.")

    def close(self) -> None:
        """The stream ends with the process."""


def read_message(stream: BinaryIO) -> bytes | None:
    """None once the client has closed its end."""
    length = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.lower().endswith(b"content-length") and value.strip().isdigit():
            length = int(value)
        elif not line.strip() and length is not None:
            return stream.read(length) if length < 1 << 30 else None
    return None


def _failure(error: Exception) -> ResponseError:
    code: int = ErrorCodes.InternalError
    if isinstance(error, InputError):
        code = ErrorCodes.InvalidParams
    elif isinstance(error, Cancelled):
        code = LSPErrorCodes.RequestCancelled
    elif isinstance(error, IflyError):
        code = LSPErrorCodes.RequestFailed
    else:
        _log.error("A request failed", exc_info=error)
    return ResponseError(int(code), printable(str(error) or type(error).__name__))


def _cause(error: Exception) -> str:
    return (
        "; ".join(transform_error(error)) if isinstance(error, BaseValidationError) else str(error)
    )
