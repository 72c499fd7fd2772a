"""A model server that does as it is told: for faults, and for answers that must be exact."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """Streams `answer` in the dialect of the route that is called."""

    daemon_threads = True

    def __init__(self, answer=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.ending = "stop"  # or "length", or None to go on until the client hangs up
        self.reply = None  # (status, body) in place of an answer; or a function that may give one
        self.facts = {}  # the replies of the routes that describe the model
        self.go = threading.Event()  # cleared, it holds every answer back
        self.go.set()
        self.requests = []  # (path, body) of each suggestion
        self.warm_ups = []
        self.authorization = None
        self.aborted = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        facts = self.server.facts.get(self.path)
        self._send(200 if facts else 404, json.dumps(facts or {}))

    def do_POST(self):
        model, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in ("/tokenize", "/api/show"):
            return self.do_GET()
        model.authorization = self.headers["Authorization"]
        is_warm_up = body.get("max_tokens", body.get("options", {}).get("num_predict")) == 1
        (model.warm_ups if is_warm_up else model.requests).append((self.path, body))
        if reply := model.reply(body) if callable(model.reply) else model.reply:
            return self._send(*reply)
        if is_warm_up:
            return self._send(200, self._event("x", "length"))
        if self._hung_up_before(model.go):
            return None
        self._send(200, "".join(map(self._event, model.answer.splitlines(keepends=True))))
        if model.ending:
            return self.wfile.write(self._event("", model.ending).encode())
        return self._hung_up_before(threading.Event())

    def _hung_up_before(self, event):
        while not event.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:
                self.server.aborted += 1
                return True
        return False

    def _event(self, text, end=None):
        if self.path.startswith("/api/"):
            said = {"message": {"content": text}} if "chat" in self.path else {"response": text}
            return json.dumps(said | {"done_reason": end}, ensure_ascii=False) + "\n"
        said = {"delta": {"content": text}} if "chat" in self.path else {"text": text}
        event = {"choices": [said | {"finish_reason": end}]}
        if self.path == "/completion":
            event = {"content": text, "stop_type": {"length": "limit"}.get(end, end)}
        return f"data: {json.dumps(event, ensure_ascii=False)}\n\n"

    def _send(self, status, text):
        self.send_response(status)
        if text.startswith("data:"):
            self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(text.encode())

    def handle_one_request(self):
        try:
            super().handle_one_request()
        except ConnectionError:
            self.server.aborted += 1

    def log_message(self, *_):
        pass
