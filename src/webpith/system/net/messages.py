"""Requests and responses, and what a status means."""

import re
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from webpith.errors import Code, WebpithError
from webpith.system.settings.schema import Profile, System

from .retry import BeforeHop
from .urls import Url

if TYPE_CHECKING:
    from wreq import Jar

MAX_TEXT_BYTES = 20 * 1024 * 1024
MAX_DOCUMENT_BYTES = 100 * 1024 * 1024
KEPT_BYTES = 1024 * 1024
"""What is kept of a body that goes past its limit: it may never end, and several may come at once."""
MAX_REDIRECTS = 20

DOCUMENT_MAGIC = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b\x08", b"\xfd7zXZ\x00")

_TRANSIENT = {408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}


class Request(Struct):
    url: str | Url
    method: Literal["GET", "POST"] = "GET"
    headers: Mapping[str, str] = {}
    credentials: Mapping[str, str] = {}
    """Headers for this origin alone: a redirect elsewhere drops them, and the response counts as private."""
    cookies: Mapping[str, str] = {}
    form: Mapping[str, str] | None = None
    json: Any = None
    jar: "Jar | str | None" = None
    """Requests with the same jar share the cookies that servers set. A name stands for one that the client keeps."""
    as_browser: bool = True
    """False sends no browser headers, and webpith's own User-Agent, as APIs expect."""
    anonymous: bool = False
    """Send neither the URL's login nor the user's headers and cookies for the host."""
    configured: bool = False
    """The URL's origin comes from the user's settings, so it may be private."""
    follow: bool = True
    before_hop: BeforeHop | None = None
    max_bytes: int | None = None
    """By default the limit for text or for documents, by what the body turns out to be."""
    profile: Profile | None = None
    os: System | None = None


class Response(Struct):
    url: str
    """After redirects."""
    status: int
    headers: dict[str, str]
    """Names are lower-case."""
    body: bytes
    private: bool = False
    truncated: bool = False
    """The body went past the size limit, and this is its beginning."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return re.split("[;,]", self.headers.get("content-type", ""))[0].strip().lower()

    @property
    def charset(self) -> str | None:
        found = re.search(r"charset\s*=\s*[\"']?([\w.:-]+)", self.headers.get("content-type", ""), re.I)
        return found[1] if found else None

    @property
    def text(self) -> str:
        """For APIs and engines, which speak UTF-8. Pages are decoded by `extract`."""
        return self.body.decode("utf-8-sig", errors="replace")

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks to be left alone, in any of the usual headers."""
        if (milliseconds := _number(self.headers.get("retry-after-ms", ""))) is not None:
            return milliseconds / 1000
        value = self.headers.get("retry-after", "")
        if (seconds := _number(value)) is not None:
            return seconds
        if (moment := http_date(value.strip())) is not None:
            return max(moment - time.time(), 0)
        # Many APIs send this with every reply, so it counts only once the quota is spent.
        reset = _number(self.headers.get("x-ratelimit-reset", "").partition(",")[0])
        if reset is None or not (self.status == 429 or self.headers.get("x-ratelimit-remaining") == "0"):
            return None
        return max(reset - time.time(), 0) if reset > 1e9 else reset  # a moment, or a span

    def json(self) -> Any:
        try:
            return msgspec.json.decode(self.text)
        except (msgspec.DecodeError, RecursionError):
            raise WebpithError("bad_reply", "The reply is not valid JSON.", status=self.status) from None

    def error(self, who: str = "The server") -> WebpithError:
        return status_error(self.status, self.retry_after, who)

    def raise_for_status(self) -> None:
        if not self.ok:
            raise self.error()


def _number(value: str) -> float | None:
    return float(value) if re.fullmatch(r"\s*[0-9]{1,12}(\.[0-9]+)?\s*", value) else None


def http_date(value: str) -> float | None:
    if not value:
        return None
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(value).timestamp()
    except (ValueError, OverflowError):
        return None


def status_error(status: int, retry_after: float | None = None, who: str = "The server") -> WebpithError:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    message = f"{who} answered {status} {phrase}".rstrip()
    message += "." if retry_after is None else f", and asks for a wait of {retry_after:.0f} s."
    code: Code
    if status in (404, 410):
        code, hint = "not_found", "Check the address, or search for the page."
    elif status == 429:
        code, hint = "rate_limited", "Wait, then try again."
    elif status == 401:
        code, hint = "auth_required", "An API's token goes in the user's `hosts` setting."
    elif status == 407:
        code, hint = "proxy_error", "Put the proxy's user and password in its address."
    elif status in (403, 451):
        code, hint = "forbidden", ""
    else:
        code, hint = "http_error", "Try again later." if status in _TRANSIENT else ""
    return WebpithError(code, message, hint, retryable=status in _TRANSIENT, status=status, retry_after=retry_after)


def tls_error(host: str, reason: str) -> WebpithError:
    hint = "If a company or proxy signs its certificate, name that authority's file in SSL_CERT_FILE."
    return WebpithError("tls_error", f"No secure connection to {host}: {reason}.", hint)


def connection_error(url: Url, proxy: str) -> WebpithError:
    if proxy:
        message = f"The proxy {proxy.rpartition('@')[2]} did not connect to {url.host}."
        return WebpithError("proxy_error", message, "Check the proxy, its password and the host.")
    message = f"Could not connect to {url.host} on port {url.port}."
    return WebpithError("connect_error", message, "Check that the server is up.")
