from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


class FileHost(ThreadingHTTPServer):
    """Serves `files` on loopback, with the faults that a test asks for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}
        self.honours_range = True
        self.cuts = []  # for each of the next replies, the bytes sent before the line drops
        self.asked = []  # the name and the Range header of each request

    def offer(self, name, content):
        self.files[name] = content
        return self.url(name)

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, name, wanted = self.server, self.path[1:], self.headers["Range"]
        host.asked.append((name, wanted))
        if name not in host.files:
            return self.send_error(404)
        content = host.files[name]
        start = int(wanted[len("bytes=") : -1]) if wanted and host.honours_range else 0
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return self.wfile.write(content[start:][: host.cuts.pop(0) if host.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FileHost() as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
