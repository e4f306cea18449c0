"""Stands between freshsplit and the store, to count its requests and to spoil some."""

import http.client
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

REFUSED = 400, {}, b"<Error><Message>Spoilt by the test</Message></Error>"
"""A status after which the client does not try again."""


class Proxy(ThreadingHTTPServer):
    """`meddle(request, send)` gives the status, headers and body, or None to hang up."""

    request_queue_size = 256

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.requests, self.meddle = port, [], None
        self.url = f"http://127.0.0.1:{self.server_port}"

    @contextmanager
    def meddling(self, meddle):
        """Yields the requests that are made meanwhile, each as its method and path."""
        self.requests, self.meddle = [], meddle
        try:
            yield self.requests
        finally:
            self.requests, self.meddle = [], None

    def handle_error(self, *_):
        """A client that is killed hangs up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = self.command, self.path, body, dict(self.headers)

        def send():
            store = http.client.HTTPConnection("127.0.0.1", self.server.port)
            store.request(*asked)
            answer = store.getresponse()
            found = answer.status, dict(answer.getheaders()), answer.read()
            store.close()
            return found

        self.server.requests.append(request := f"{self.command} {unquote(self.path)}")
        if not (answer := self.server.meddle(request, send) if self.server.meddle else send()):
            self.close_connection = True
            return
        status, headers, content = answer
        self.send_response_only(status)
        if self.command != "HEAD" or "Content-Length" not in headers:
            headers = headers | {"Content-Length": len(content) * (self.command != "HEAD")}
        for name in headers.keys() - {"Transfer-Encoding", "Connection"}:
            self.send_header(name, headers[name])
        self.end_headers()
        self.wfile.write(content * (self.command != "HEAD"))

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay  # noqa: N815


@contextmanager
def proxy_of(port):
    with Proxy(port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        yield proxy
        proxy.shutdown()
