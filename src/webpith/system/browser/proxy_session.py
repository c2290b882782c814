"""What the gateway knows of a page."""

import asyncio
import secrets

from webpith.errors import WebpithError
from webpith.system.net.urls import Url

from .messages import LoadRules

USER = "webpith"


class ProxySession:
    """One page's password for the gateway, and the record of its connections."""

    def __init__(self, url: Url, rules: LoadRules) -> None:
        self.url = url
        self.rules = rules
        self.page_host = url.host
        """Of the page that the tab shows now."""
        self.password = secrets.token_urlsafe(24)
        self.private = False
        self.sent: set[str] = set()
        """The secrets that went out, which a page may echo."""
        self.seeded: set[str] = set()
        """The cookies of a login that were put into the browser for its scripts, each as `name=value`."""
        self.failures: dict[tuple[str, int], WebpithError] = {}
        self.plain: set[tuple[str, int]] = set()
        """Hosts known to speak no TLS: a tunnel to one of them carries a ws: socket."""
        self.homes: dict[str, Url] = {}
        """The origin at which each host was first sent credentials."""
        self.connections: set[asyncio.Task[None]] = set()
