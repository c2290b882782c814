"""Real servers on loopback, for tests and benchmarks."""

import json
import ssl
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from email.message import Message
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass
class Seen:
    """A request that arrived."""

    method: str
    url: str
    headers: Message
    body: bytes
    handler: BaseHTTPRequestHandler

    @property
    def host(self):
        return urlsplit(self.url).hostname

    @property
    def path(self):
        return urlsplit(self.url).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.url).query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """A body is text or bytes, a dict or list (sent as JSON), or an iterator of bytes (streamed until it ends)."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    delay: float = 0


def redirect(location, status=302, **headers):
    return Answer(status=status, headers={"Location": location, **headers})


def article(title="A page", *paragraphs):
    text = paragraphs or ("The relay retries a failed delivery five times, and waits longer before each attempt.",)
    body = "".join(part if part.startswith("<") else f"<p>{part}</p>" for part in text)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>"


def run_command(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "webpith", *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 100, "input": ""} | options
    return subprocess.run(command, **options)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    scheme = "http"

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = self.path if "://" in self.path[:8] else f"{self.scheme}://{self.headers['Host']}{self.path}"
        request = Seen(self.command, url, self.headers, body, self)
        self.server.requests.append(request)
        answer = self.server.answer(request)
        if answer is None:  # the route wrote to the socket itself, or wants it dropped
            self.close_connection = True
        elif not self.server.stopping.wait(answer.delay):
            self.send(answer)

    do_POST = do_GET

    def send(self, answer):
        body, content_type = answer.body, answer.type
        if isinstance(body, dict | list):
            body, content_type = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        headers = {"Content-Type": content_type} if content_type else {}
        headers |= {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        headers |= {"Server": self.version_string(), "Date": self.date_time_string()}
        self.send_response_only(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            if self.server.stopping.is_set():
                break
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`site["/path"] = body`, an `Answer`, or a function from `Seen` to either. The key "*" takes the rest."""

    request_queue_size = 256
    handler = _Handler

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def __setitem__(self, key, route):
        self.routes[key] = route

    def add(self, path, route):
        """Add a route, and return its URL."""
        self[path] = route
        return self.url + path

    def keys_for(self, request):
        target = request.url[request.url.index("/", 8) :]
        return target, request.path, "*"

    def answer(self, request):
        route = next((self.routes[key] for key in self.keys_for(request) if key in self.routes), Answer("", 404))
        route = route(request) if callable(route) else route
        return route if route is None or isinstance(route, Answer) else Answer(route)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients hang up, as they should
            super().handle_error(request, client_address)


class _ProxyHandler(_Handler):
    def do_CONNECT(self):
        self.server.tunnels.append((self.path, self.headers.get("Proxy-Authorization")))
        host, _, port = self.path.rpartition(":")
        if port == "80":  # as Squid does by default
            return self.send(Answer("", 403))
        self.send_response(200)
        self.end_headers()
        self.connection = self.server.tls_context(host).wrap_socket(self.connection, server_side=True)
        self.rfile, self.wfile = self.connection.makefile("rb"), self.connection.makefile("wb", buffering=0)
        self.wfile.write = self.connection.sendall
        self.scheme, self.close_connection = "https", False
        return None

    def finish(self):
        super().finish()
        if self.scheme == "https":
            self.connection.close()


class Internet(Site):
    """An HTTP proxy that is itself every host. Keys: "host/path?query", "host/path", "host" or "*"."""

    handler = _ProxyHandler

    def __init__(self, folder):
        super().__init__()
        self.tunnels = []
        self.ca_file = Path(folder) / "test-ca.pem"
        _authority().cert_pem.write_to_path(self.ca_file)
        self.environment = {"HTTPS_PROXY": self.url, "HTTP_PROXY": self.url, "SSL_CERT_FILE": str(self.ca_file)}

    def keys_for(self, request):
        target, path, rest = super().keys_for(request)
        return request.host + target, request.host + path, request.host, rest

    def to(self, host):
        return [request for request in self.requests if request.host == host]

    @staticmethod
    @cache
    def tls_context(host):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        _authority().issue_cert(host).configure_cert(context)
        return context


@cache
def _authority():
    import trustme

    return trustme.CA()
