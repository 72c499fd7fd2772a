"""A git host on loopback: `git http-backend` behind a token check, with faults on demand."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.tools import need

_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", str(folder), *identity, "-c", "gc.auto=0", *arguments]
    done = subprocess.run(command, env=os.environ | _ISOLATED, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class GitHost:
    def __init__(self, folder, tls=None):
        need("git", "your package manager")
        self.folder = Path(folder)
        self.tokens = {}  # repository name -> the token that it asks for
        self.redirects = {}  # repository name -> the URL that it has moved to
        self.seen = []  # (path, "user:token" or None) of each request
        self.outage = None  # the status that every request gets
        self.cut_off = False  # packs end halfway
        self.flowing = threading.Event()  # while clear, packs wait
        self.flowing.set()
        self.sending = threading.Event()  # set once a pack has been asked for
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self._origin = "https://localhost" if tls else "http://127.0.0.1"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.handle_error = lambda *_: None  # clients are killed on purpose

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, name):
        return f"{self._origin}:{self._server.server_port}/{name}.git"

    def tree(self, name):
        return self.folder / f"{name}.git"

    def commit(self, name, files, branch="main"):
        """`files` is a folder to copy, or {path: text, bytes, or None to delete}. Gives the URL."""
        tree = self.tree(name)
        if not (tree / ".git").exists():
            tree.mkdir(parents=True, exist_ok=True)
            git(tree, "init", "-q", "-b", branch)
        default = git(tree, "branch", "--show-current")
        if branch != default:
            known = git(tree, "branch", "--list", branch)
            git(tree, "switch", "-q", *([] if known else ["-c"]), branch)
        if isinstance(files, Path):
            shutil.copytree(files, tree, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        else:
            for path, content in files.items():
                _put(tree / path, content)
        git(tree, "add", "--all", "--force")
        git(tree, "commit", "-q", "--allow-empty", "-m", "Change")
        if branch != default:
            git(tree, "switch", "-q", default)
        return self.url(name)


def _put(path, content):
    if content is None:
        path.unlink()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server.host
        name, _, rest = self.path[1:].partition(".git/")
        basic = self.headers.get("Authorization", "").removeprefix("Basic ")
        login = base64.b64decode(basic).decode() or None
        host.seen.append((self.path, login))
        if host.outage:
            return self._answer(host.outage, {})
        if name in host.redirects:
            return self._answer(301, {"Location": f"{host.redirects[name]}/{rest}"})
        if name in host.tokens and (login or "").partition(":")[2] != host.tokens[name]:
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'})
        headers, body = self._backend(host)
        headers["Content-Length"] = str(len(body))
        if b"packfile\n" in body[:4096]:
            host.sending.set()
            host.flowing.wait()
            body = body[: len(body) // 2] if host.cut_off else body
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, body)

    do_POST = do_GET

    def _backend(self, host):
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(host.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"],
            input=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            env=os.environ | _ISOLATED | variables,
            capture_output=True,
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        return dict(line.split(": ", 1) for line in head.decode().splitlines()), body

    def _answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
