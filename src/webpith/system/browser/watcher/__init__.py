"""The script that runs in every document before the page's own, and how to call it. Its files share one scope."""

import asyncio
from contextlib import suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Frame, Page

MAX_FRAMES = 12
FRAME_SECONDS = 1.5
"""How long a frame inside the page is given to answer."""

_PARTS = ("waiting.js", "scrolling.js", "looks.js", "copying.js")
_CALLS = "step, beginStep, isUnchanged, scroll, scrollPane, hideUnseen, restoreUnseen, serialize, passwords"
SCRIPT = "\n".join(
    [
        "(() => {",
        *(files(__package__).joinpath(name).read_text(encoding="utf-8") for name in _PARTS),
        f"Object.defineProperty(window, Symbol.for('webpith'), {{ value: {{ {_CALLS} }} }});",
        "})();",
    ]
)


def inner_frames(page: Page) -> list[Frame]:
    """Those that have a document."""
    return [frame for frame in page.frames[1 : MAX_FRAMES + 1] if frame.url]


async def call_watcher(frame: Frame, name: str, argument: object = None) -> Any:
    return await frame.evaluate(f"argument => window[Symbol.for('webpith')].{name}(argument)", argument)


async def call_in_all_frames(page: Page, name: str) -> list[Any]:
    """The answers, the page's own first. A frame that is being replaced, or an inner one that is slow, gives None."""

    async def call(frame: Frame, seconds: float | None) -> Any:
        with suppress(Error, TimeoutError):
            return await asyncio.wait_for(call_watcher(frame, name), seconds)

    calls = [call(page.main_frame, None), *(call(frame, FRAME_SECONDS) for frame in inner_frames(page))]
    return await asyncio.gather(*calls)
