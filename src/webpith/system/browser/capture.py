"""Take a page as it stands: as HTML, as an accessibility tree, or as a picture."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from playwright.async_api import ElementHandle, Error, FloatRect, Frame, Locator, Page

from webpith.errors import WebpithError, invalid_argument
from webpith.printable import one_line

from .watcher import FRAME_SECONDS, MAX_FRAMES, call_watcher, inner_frames

MAX_FRAME_DEPTH = 3
SCREENSHOT_HEIGHT = 1800
"""Models shrink a taller picture until its text can't be read."""
WHOLE_SCREENSHOT_HEIGHT = 7800
SCREENSHOT_BYTES = 3_400_000

_IS_SHOWN = "frame => frame.offsetWidth > 40 && frame.offsetHeight > 20 && frame.checkVisibility()"
_HAS_TEXT = re.compile(r">\s*[^<\s]")


async def page_html(page: Page) -> str:
    try:
        return "<!doctype html>" + await _frame_html(page.main_frame, 0)
    except (Error, TypeError):  # a page can break what the copying relies on
        return await page.content()


async def _frame_html(frame: Frame, depth: int) -> str:
    children = frame.child_frames[:MAX_FRAMES] if depth < MAX_FRAME_DEPTH else []
    found = [child for child in await asyncio.gather(*(_child(each, depth + 1) for each in children)) if child]
    mark = secrets.token_hex(8)
    request = {"frames": [element for element, _ in found], "mark": mark, "framed": depth > 0}
    html = await call_watcher(frame, "serialize", request)
    return re.sub(rf"<!--{mark}(\d+)-->", lambda place: found[int(place[1])][1], html)


async def _child(frame: Frame, depth: int) -> tuple[ElementHandle, str] | None:
    """A frame that is hidden, has no text or does not answer stays a frame, and so a link."""
    with suppress(Error, TimeoutError, TypeError):
        async with asyncio.timeout(FRAME_SECONDS):
            element = await frame.frame_element()
            if frame.url and not frame.url.startswith("chrome-error:") and await element.evaluate(_IS_SHOWN):
                html = await _frame_html(frame, depth)
                return (element, html) if _HAS_TEXT.search(html) and "<video" not in html else None
    return None


async def find(page: Page, selector: str, option: str) -> Locator | None:
    """The first match of a CSS selector, in any frame or open shadow tree."""
    for frame in [page.main_frame, *inner_frames(page)]:
        matches = frame.locator(f"css={selector}")
        try:
            if await matches.count():
                return matches.first
        except Error as error:
            if re.search("while parsing|not a valid selector|Malformed|Unknown engine", error.message):
                raise invalid_argument(f'`{option}` is not a CSS selector: "{one_line(selector, 80)}".') from None
    return None


async def aria(page: Page, selector: str | None) -> str:
    return await (await _part(page, selector) if selector else page).aria_snapshot(mode="ai")


async def screenshot(page: Page, selector: str | None, *, whole: bool) -> tuple[bytes, tuple[int, int], int]:
    """The picture, its size, and the height of what it was taken from."""
    await page.evaluate("scrollTo({top: 0, left: 0, behavior: 'instant'})")
    area = await (await _part(page, selector)).bounding_box() if selector else None
    if not area or not area["width"] or not area["height"]:
        width, height = await page.evaluate(
            "[innerWidth, Math.max(innerHeight, document.documentElement.scrollHeight)]"
        )
        area = FloatRect(x=0, y=0, width=width, height=height)
    size = (
        min(round(area["width"]), 2000),
        min(round(area["height"]), WHOLE_SCREENSHOT_HEIGHT if whole else SCREENSHOT_HEIGHT),
    )
    clip = FloatRect(x=area["x"], y=area["y"], width=size[0], height=size[1])
    return await picture(partial(page.screenshot, full_page=True, clip=clip)), size, round(area["height"])


async def picture(take: Callable[..., Awaitable[bytes]]) -> bytes:
    """A PNG, or a JPEG if that would be too large for a model."""
    image = await take(type="png", timeout=0)
    for quality in (80, 40, 10):
        if len(image) > SCREENSHOT_BYTES:
            image = await take(type="jpeg", quality=quality, timeout=0)
    return image


async def _part(page: Page, selector: str) -> Locator:
    if part := await find(page, selector, "selector"):
        return part
    message = f'Nothing on the page matches "{one_line(selector, 80)}".'
    raise WebpithError("no_match", message, "Leave `selector` out.", phase="browser")
