import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.completion.model.conftest import editing, shop  # noqa: F401
from tests.support.language_model import write_tiny


class Hub(BaseHTTPRequestHandler):
    """The server's `spoil` may change the weights on their way, and `goes_on` hold them back."""

    def do_GET(self):
        hub, name = self.server, self.path.partition("/resolve/main/")[2]
        hub.asked.append(name)
        data = (hub.folder / name).read_bytes() if (hub.folder / name).is_file() else b""
        self.send_response(hub.refusal or (200 if data else 404))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if name.endswith(".safetensors"):
            hub.goes_on.wait()
            data = hub.spoil(data)
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """It gives a tiny model under every name. No model is stored yet."""
    home = tmp_path_factory.mktemp("hub")
    for variable in ("HF_HOME", "HF_HUB_CACHE", "IFLY_LS_MODELS"):
        monkeypatch.setenv(variable, str(home / variable))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.models = home / "tiny", home / "IFLY_LS_MODELS"
        server.asked, server.refusal, server.spoil = [], None, bytes
        server.goes_on = threading.Event()
        server.goes_on.set()
        write_tiny(server.folder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.goes_on.set()
        server.shutdown()
