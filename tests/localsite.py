"""A small web server on loopback.

with LocalSite() as site:
    site.add("/story", article_page("A headline"))
    site.add("/old", status=301, headers={"Location": "/story"})
    site.routes["/echo"] = lambda request: Reply(request.headers["User-Agent"])
    site.url("/story"), site.requests, site.hits("/story")

Other paths get `site.fallback`, a 404. `LocalSite("127.0.0.2")` is a second host.
"""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PARAGRAPHS = (
    "The harbour authority said on Tuesday that the northern quay will reopen next month, after "
    "repairs that took two years and cost far more than the city had planned to spend.",
    "Shipping firms welcomed the news, although several warned that the channel still needs to "
    "be dredged before the largest vessels can return to their usual berths.",
    "The council will publish a full account of the project in the spring, and has promised to "
    "answer questions from residents at a public meeting in the town hall.",
)


def article_page(title="Northern quay to reopen", paragraphs=PARAGRAPHS, head=""):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta property="article:published_time" content="2024-03-05T09:30:00+01:00">{head}'
        f"</head><body><article><h1>{escape(title)}</h1>{body}</article></body></html>"
    )


@dataclass
class Reply:
    """A body that is an iterable of bytes is streamed piece by piece."""

    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


@dataclass
class Request:
    method: str
    path: str  # with the query
    headers: Message
    body: bytes
    at: float  # time.monotonic()
    client_port: int


class LocalSite:
    """A route is a `Reply`, or a function from a `Request` to one (`None` drops the connection)."""

    def __init__(self, host="127.0.0.1", ssl_context=None):
        self.routes = {}
        self.fallback = Reply("Not found", 404)
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if ssl_context:
            self._server.socket = ssl_context.wrap_socket(self._server.socket, server_side=True)
        self.scheme = "https" if ssl_context else "http"
        self.host, self.port = self._server.server_address

    def url(self, path="/"):
        return f"{self.scheme}://{self.host}:{self.port}{path}"

    def add(self, path, body=b"", **reply):
        """Serve a fixed reply, and give its URL."""
        self.routes[path] = Reply(body, **reply)
        return self.url(path)

    def hang(self, request):
        """A route that never answers."""
        self.closing.wait(120)

    def hits(self, path):
        return [request for request in self.requests if request.path == path]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        # HTTPServer's own would look up a name for the address.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # Clients hang up on purpose.
            super().handle()

    def do_GET(self):
        site = self.server.site
        if site.closing.is_set():
            return self._send(None)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        port = self.client_address[1]
        request = Request(self.command, self.path, self.headers, body, time.monotonic(), port)
        site.requests.append(request)
        route = site.routes.get(self.path) or site.routes.get(self.path.partition("?")[0])
        route = route or site.fallback
        return self._send(route(request) if callable(route) else route)

    do_POST = do_GET

    def _send(self, reply):
        if reply is None:
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type} if reply.content_type else {}
        if isinstance(body, bytes):
            headers["Content-Length"] = len(body)
            body = [body]
        else:
            headers["Connection"] = "close"
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *args):
        pass
