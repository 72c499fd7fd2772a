"""A web site on loopback: pages, faults, and stand-ins for SearXNG and a chat endpoint."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.query = {name: values[0] for name, values in parse_qs(parts.query).items()}
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.site.seen.append(self)
        with contextlib.suppress(ConnectionError):
            self.server.site.routes.get(parts.path, page("Not found", status=404))(self)

    do_POST = do_GET

    def start(self, status=200, kind="text/html", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Site:
    """`routes` maps a path to a function of an Exchange; `seen` lists the exchanges so far."""

    def __init__(self, routes=None, tls=None):
        self.routes = dict(routes or {})
        self.seen = []
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


def page(content, kind="text/html", status=200, **headers):
    def answer(exchange):
        exchange.start(status, kind, **headers)
        exchange.wfile.write(content.encode() if isinstance(content, str) else content)

    return answer


def json_page(value, status=200, **headers):
    return page(json.dumps(value), "application/json", status, **headers)


def redirect(location):
    return page("", status=302, Location=location)


def delayed(seconds, answer):
    def late(exchange):
        time.sleep(seconds)
        answer(exchange)

    return late


def silent(exchange):
    exchange.server.site.closed.wait()


def endless(chunk, pause=0.0, head=b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"):
    def answer(exchange):
        exchange.wfile.write(head)
        while not exchange.server.site.closed.wait(pause):
            exchange.wfile.write(chunk)

    return answer


def searxng(results, formats=("html", "json"), unresponsive=()):
    """SearXNG's /search, for results given as (title, url, content)."""

    def answer(exchange):
        if exchange.query.get("format", "html") not in formats:
            return page("<h1>Forbidden</h1>", status=403)(exchange)
        if not exchange.query.get("q"):
            return json_page({"error": "No query"}, 400)(exchange)
        found = [
            {"title": title, "url": url, "content": content, "engine": "test", "score": 1 / rank}
            for rank, (title, url, content) in enumerate(results, 1)
        ]
        reply = {"query": exchange.query["q"], "number_of_results": 0, "results": found}
        reply |= {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")}
        return json_page({**reply, "unresponsive_engines": list(unresponsive)})(exchange)

    return answer


def chat(*pieces, then=None, finish="stop"):
    """/chat/completions as a stream. `then` takes over where the stream would end."""

    def answer(exchange):
        exchange.start(kind="text/event-stream")
        for piece in pieces:
            event = {"choices": [{"delta": {"content": piece}, "finish_reason": None}]}
            exchange.wfile.write(f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode())
        if then:
            return then(exchange)
        event = {"choices": [{"delta": {}, "finish_reason": finish}]}
        return exchange.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

    return answer


def article(title, *sections):
    """A page as sites make them, with furniture around sections given as (heading, text)."""
    body = "".join(f"<h2>{heading}</h2><p>{text}</p>" for heading, text in sections)
    return (
        f"<!doctype html><html><head><title>{title}</title><script>track('visit')</script></head>"
        "<body><nav><a href='/'>Home</a> <a href='/pricing'>Pricing</a></nav>"
        f"<main><article><h1>{title}</h1>{body}</article></main>"
        "<footer>Cookie settings</footer></body></html>"
    )
