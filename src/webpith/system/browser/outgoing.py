"""Keep secrets out of what a page sends once it can be typed in."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, WebSocketRoute

from webpith.errors import WebpithError
from webpith.system.net.secrets import Secrets

REFUSED = "net::ERR_ACCESS_DENIED"
"""How a request that held a secret fails."""


def check_request(request: dict[str, Any], secrets: Secrets) -> None:
    """Raises `blocked_secret`. The request is as the DevTools protocol gives it."""
    secrets.refuse(request["url"])
    secrets.refuse(request.get("postData", ""))


async def check_all_requests(browser: CDPSession, secrets: Secrets) -> None:
    """Only the whole browser's session sees the requests of shared workers, pop-ups and other sites' frames."""

    async def decide(event: dict[str, Any]) -> None:
        paused = {"requestId": event["requestId"]}
        with suppress(Exception):  # the request, or the browser, may be gone
            try:
                check_request(event["request"], secrets)
            except WebpithError:
                await browser.send("Fetch.failRequest", paused | {"errorReason": "AccessDenied"})
            else:
                await browser.send("Fetch.continueRequest", paused)

    browser.on("Fetch.requestPaused", decide)
    await browser.send("Fetch.enable")


async def check_sockets(
    context: BrowserContext, secrets: Secrets, *, on_open: Callable[[str], None], on_refusal: Callable[[str], None]
) -> None:
    """A socket whose address holds a secret is not opened, and a message that holds one is dropped."""

    def is_refused(text: str, address: str) -> bool:
        try:
            secrets.refuse(text)
        except WebpithError:
            on_refusal(address)
            return True
        return False

    async def relay(socket: WebSocketRoute) -> None:
        def forward(message: str | bytes) -> None:
            if not is_refused(message if isinstance(message, str) else message.decode(errors="replace"), socket.url):
                server.send(message)

        if is_refused(socket.url, socket.url):
            with suppress(Error):
                await socket.close()
        else:
            on_open(socket.url)
            server = socket.connect_to_server()
            socket.on_message(forward)

    await context.route_web_socket("**/*", relay)
