"""Read a page once: load it, wait for its content, and take what was asked for."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error

from webpith.printable import one_line
from webpith.system.net.client import Client
from webpith.system.net.messages import MAX_TEXT_BYTES
from webpith.system.net.urls import Url

from . import capture
from .messages import Rendered, RenderRequest, has_end_tag
from .settling import BUSY_SECONDS, SCROLL_ROUNDS, Settling
from .tab import MAX_DOCUMENTS, Tab


class Visit:
    """One `RenderRequest`, carried out in one tab."""

    def __init__(self, tab: Tab, request: RenderRequest, client: Client) -> None:
        self._tab = tab
        self._page = tab.page
        self._traffic = tab.traffic
        self._request = request
        self._client = client

    async def read(self, url: Url, *, is_own: bool) -> Rendered:
        """`is_own` marks a host that the user has allowed, whose problems are reported whatever the page shows."""
        tab, request = self._tab, self._request
        try:
            with tab.translating_errors():
                await tab.connect(url, request.rules)
                if not await tab.go(url):
                    return tab.describe()
                rendered = await self._read()
                if request.is_empty and (is_own or await request.is_empty(rendered)):
                    maps_from = self._client if is_own else None
                    rendered.problems = await tab.diagnostics.report(maps_from, request.deadline)
                return rendered
        finally:
            tab.disconnect()

    async def _read(self) -> Rendered:
        request = self._request
        left = request.deadline - time.monotonic()
        settling = Settling(self._page, self._traffic, request.deadline - min(left / 4, 4 if request.also else 1.5))
        rendered = await self._await_content(settling)
        if request.scroll:
            ended = await settling.scroll()
            rendered = await self._capture(rendered.matched)
            if not ended:
                rendered.notes.append(
                    f"The page was still growing when scrolling stopped ({SCROLL_ROUNDS} loads at most)."
                )
        if not rendered.matched:
            rendered.notes.append(
                f'Nothing matched wait_for="{one_line(request.wait_for or "", 80)}"; this is the page as it stood.'
            )
        elif not settling.state.parsed or (self._traffic.busy and (settling.out_of_time or settling.state.loading)):
            rendered.notes.append("The page was still loading, so parts may be missing; `wait_for` waits for one.")
        rendered.loading, rendered.source = settling.state.loading, await self._source(parsed=settling.state.parsed)
        rendered.unended = await self._unended() if settling.state.parsed else b""
        if request.also == "aria":
            rendered.aria = self._tab.scrub(await capture.aria(self._page, request.selector))
        elif request.also == "screenshot":
            await self._photograph(rendered)
        return rendered

    async def _await_content(self, settling: Settling) -> Rendered:
        request, judged = self._request, None
        if request.wait_for:
            await self._await_selector(request.wait_for, settling)
        if request.settle or not request.wait_for:
            await settling.settle(1.0 if request.wait_for else BUSY_SECONDS)
        else:
            await self._page.wait_for_load_state("domcontentloaded", timeout=0)
            settling.state.parsed = True
        while True:
            self._tab.check_arrival()
            goes_on = self._traffic.documents < MAX_DOCUMENTS and settling.may_change()
            is_missing = self._traffic.response is not None and self._traffic.response.status in (404, 410)
            if not (goes_on and settling.looks_unfinished and not is_missing and not request.wait_for):
                matched = not request.wait_for or bool(await capture.find(self._page, request.wait_for, "wait_for"))
                rendered = await self._capture(matched)
                if not goes_on or not request.is_final:
                    return rendered
                if rendered.html != judged and await request.is_final(rendered):
                    return rendered
                judged = rendered.html
            await asyncio.sleep(0.1)
            await settling.settle(1.0)

    async def _await_selector(self, selector: str, settling: Settling) -> None:
        while not await capture.find(self._page, selector, "wait_for"):
            self._tab.check_arrival()
            if not settling.may_change(patiently=True):
                return
            if await settling.settle(0.2):
                await asyncio.sleep(0.05)

    async def _capture(self, matched: bool) -> Rendered:
        rendered = await self._tab.capture()
        rendered.matched = matched
        return rendered

    async def _source(self, *, parsed: bool) -> bytes | None:
        response = self._traffic.response
        if response is None or not parsed:
            return None
        if "html" not in response.headers.get("content-type", "html") or (
            self._request.keep_source and self._traffic.documents == 1
        ):
            with suppress(Error):  # Chromium keeps no very large body
                return self._tab.scrub_bytes((await response.body())[:MAX_TEXT_BYTES])
        return None

    async def _unended(self) -> bytes:
        response = self._traffic.response
        if response and "content-encoding" in response.headers and response.request.method == "GET":
            with suppress(Error):
                return b"" if has_end_tag(body := await response.body()) else body
        return b""

    async def _photograph(self, rendered: Rendered) -> None:
        request = self._request
        rendered.image, rendered.image_size, height = await capture.screenshot(
            self._page, request.selector, whole=request.whole
        )
        if height > rendered.image_size[1]:
            more = "format=markdown has all the text" if request.whole else "whole=true shows more"
            rendered.notes.append(f"Only the top {rendered.image_size[1]:,} of {height:,} pixels are shown; {more}.")
