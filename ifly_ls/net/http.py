"""HTTP requests that end on time and stay within a size, whatever the other side does."""

import asyncio
import threading
import time
import zlib
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import aclosing, asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from ifly_ls import __version__
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.net.urls import Target, redacted, web_url

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx

MAX_BYTES = 20 << 20
MAX_REDIRECTS = 10
_CONNECT_SECONDS = 5
_KEEP_ALIVE_SECONDS = 4  # many servers hang up after five
_HEADERS = {"User-Agent": f"ifly-ls/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip"}

T = TypeVar("T")
_starting = threading.Lock()


class Unreachable(IflyError):
    """No whole answer came. The message is a clause that reads on from the service's name."""


class NotListening(Unreachable):
    """Nothing took the connection, and no proxy or certificate is to blame."""


class TimedOut(Unreachable):
    pass


def fetch(method: str, url: str, *, seconds: float, **options: Any) -> "httpx.Response":
    """A whole response. The options are `limit`, in bytes, and those of `stream`."""
    return run(_whole(method, url, **options), seconds)


def follow(
    url: str, seconds: float, resolve: Callable[[str], Target] | None = None, **options: Any
) -> "httpx.Response":
    """GET through redirects, resolving each one first. The response has the last `url`."""

    async def get(url: str) -> "httpx.Response":
        for _ in range(MAX_REDIRECTS + 1):
            target = await asyncio.to_thread(resolve, url) if resolve else None
            response = await _whole("GET", url, target=target, **options)
            if not response.has_redirect_location:
                return response
            url = str(response.url.join(response.headers["location"]))
            if _origin(url) != _origin(str(response.url)):
                options.pop("headers", None)  # they may hold a token
        raise Unreachable(f"it redirects more than {MAX_REDIRECTS} times.")

    return run(get(url), seconds)


def run(
    work: Coroutine[Any, Any, T], seconds: float, cancelled: threading.Event | None = None
) -> T:
    """Requests under one deadline. httpx's own time-outs never end a reply that drips."""
    future = start(asyncio.wait_for(work, seconds))
    try:
        while not wait([future], timeout=0.1).done:
            if cancelled and cancelled.is_set():
                raise Cancelled
        return future.result()
    except TimeoutError:
        raise TimedOut(f"it did not answer within {seconds:g} s.") from None
    finally:
        future.cancel()


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    """On the loop of all requests. Cancelling the future closes the connection in mid-request."""
    with _starting:
        return asyncio.run_coroutine_threadsafe(work, _loop())


@asynccontextmanager
async def stream(
    method: str,
    url: str,
    *,
    target: Target | None = None,
    headers: dict[str, str] | None = None,
    silence: float | None = None,
    **content: Any,
) -> AsyncIterator["httpx.Response"]:
    """A response whose body `blocks` reads, with at most `silence` seconds between two.

    With a target, only its addresses are connected to, and no proxy.
    """
    from ssl import SSLError

    import httpx
    from socksio import SOCKSError

    from ifly_ls.net.proxies import is_loopback, proxy_for

    address = web_url(url)
    proxy = None if target else proxy_for(address.scheme, address.host, address.port)
    headers = {**_HEADERS, **(headers or {}), "Host": address.netloc.decode()}
    extensions: dict[str, Any] = {"timeout": {"connect": _CONNECT_SECONDS, "read": silence}}
    if target:
        extensions["sni_hostname"] = target.host
    if target or is_loopback(address.host):
        # A connection that was verified for one name must not serve another at that address.
        headers["Connection"] = "close"
    routes = [address.copy_with(host=one) for one in target.addresses] if target else [address]
    transport = _transport(proxy, address.scheme == "https")
    try:
        for route in routes:
            request = httpx.Request(
                method, route, headers=headers, extensions=extensions, **content
            )
            if address.userinfo:
                next(httpx.BasicAuth(address.username, address.password).auth_flow(request))
            try:
                response = await transport.handle_async_request(request)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if route is routes[-1]:
                    raise
        async with aclosing(response):
            yield response
    except (httpx.HTTPError, SOCKSError, SSLError) as error:
        raise _explained(error, proxy) from None


async def blocks(response: "httpx.Response", limit: int) -> AsyncIterator[bytes]:
    """The body as it comes. Unpacked here, because httpx would unpack without a limit."""
    is_packed = response.headers.get("content-encoding") in ("gzip", "deflate")
    unpacker, size = zlib.decompressobj(zlib.MAX_WBITS | 32), 0
    async for raw in response.aiter_raw():
        try:
            block = unpacker.decompress(raw, limit - size + 1) if is_packed else raw
        except zlib.error:
            raise Unreachable("its compressed answer is damaged.") from None
        size += len(block)
        if max(size, response.num_bytes_downloaded) > limit:
            raise Unreachable(f"its answer is larger than {limit >> 20} MiB.")
        yield block


def retry_after(response: "httpx.Response") -> float:
    """The seconds for which the server asks to be left alone."""
    from email.utils import parsedate_to_datetime

    said = response.headers.get("retry-after", "")
    try:
        if said.isdecimal():
            return float(said)
        return max(0, parsedate_to_datetime(said).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0


async def _whole(
    method: str,
    url: str,
    limit: int = MAX_BYTES,
    save: Callable[[bytes, int], None] | None = None,
    **options: Any,
) -> "httpx.Response":
    """`save` takes a success's body in place of the response: each block, and the size or 0."""
    import httpx

    async with stream(method, url, **options) as response:
        if save and response.is_success:
            content, size = b"", int(response.headers.get("content-length", 0))
            async for block in blocks(response, limit):
                save(block, size)
        else:
            content = b"".join([block async for block in blocks(response, limit)])
    response.headers.pop("content-encoding", None)
    request = httpx.Request(method, web_url(url))
    return httpx.Response(
        response.status_code, headers=response.headers, content=content, request=request
    )


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="ifly-http", daemon=True).start()
    return loop


def _origin(url: str) -> tuple[str, bytes]:
    address = web_url(url)
    return address.scheme, address.netloc


@cache
def _transport(proxy: str | None, is_secure: bool) -> "httpx.AsyncHTTPTransport":
    """Not a client, which would keep one user's cookies for the next."""
    import httpx

    try:
        authorities = _authorities() if proxy and proxy.startswith("https:") else None
        return httpx.AsyncHTTPTransport(
            verify=is_secure and _authorities(),
            proxy=httpx.Proxy(proxy, ssl_context=authorities) if proxy else None,
            limits=httpx.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
        )
    except (ValueError, httpx.InvalidURL):
        raise Unreachable(
            f"the proxy {redacted(proxy or '')} is no http://, https:// or socks5:// address."
        ) from None


@cache
def _authorities() -> "SSLContext":
    """The system's, and those of SSL_CERT_FILE, SSL_CERT_DIR or else certifi."""
    import httpx

    try:
        context = httpx.create_ssl_context()
    except OSError as error:
        raise Unreachable(f"SSL_CERT_FILE cannot be read ({error.strerror}).") from None
    context.load_default_certs()
    return context


def _explained(error: Exception, proxy: str | None) -> Unreachable:
    import httpx

    # A protocol error of our own making quotes the header, which may hold a key.
    is_ours = isinstance(error, httpx.LocalProtocolError)
    cause = "a header is malformed" if is_ours else redacted(str(error)).rstrip(".")
    cause = cause or ("timed out" if isinstance(error, httpx.TimeoutException) else "it was reset")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        cause = cause.partition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return Unreachable(
            f"its certificate is not trusted ({cause}); SSL_CERT_FILE can name a private authority."
        )
    if proxy:
        return Unreachable(f"the connection through the proxy {redacted(proxy)} failed ({cause}).")
    is_down = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    return (NotListening if is_down else Unreachable)(f"the connection failed ({cause}).")
