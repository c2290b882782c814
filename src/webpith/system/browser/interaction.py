"""A page that stays open, and the steps that are run in it."""

import asyncio
import re
import time
from collections.abc import Collection
from typing import Any

from playwright.async_api import Dialog, Error, Locator

from webpith.content.aria.tree import FIELDS, TOGGLES
from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.system.net.urls import Url, parse_typed_url, parse_url

from . import capture
from .locating import MissingTargetError, Targets
from .messages import LoadRules
from .settling import SLOW_SECONDS, Settling
from .steps import Step
from .tab import Tab
from .watcher import call_in_all_frames, call_watcher

_ACTION_MS = 3000
_APPEAR_SECONDS = 3.0
_WAIT_SECONDS = 15.0
_KEPT_EVENTS = 5
_ROLES: dict[str, Collection[str]] = {"fill": FIELDS, "select": ("combobox", "listbox"), "check": TOGGLES}
_OBSTACLES = {
    "intercepts pointer events": "Another element covers its target.",
    "not enabled": "Its target is disabled.",
    "not editable": "Its target is read-only.",
    "not visible": "Its target is not visible.",
    "not stable": "Its target keeps moving.",
    "Unknown key": "There is no such key. Keys are named as in Enter, ArrowDown and Control+a.",
    "is not an <input>": "Its target is not a field.",
    "cannot be filled": "Its target takes no text.",
    "Not a checkbox": "Its target is not a checkbox or radio button.",
    "Malformed value|Cannot type text": "The field does not take a value of that form.",
}
_KEY_NAMES = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete"}
_KEY_NAMES |= {side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")}
_KEY_NAMES |= {name.lower(): name for name in (*_KEY_NAMES.values(), "PageUp", "PageDown")}
_PASSWORD_FIELDS = "input[type=password], input[autocomplete$=-password], input[name*=passw i]"
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(?:[/?#]|$)")
_OPTIONS = "field => field.options && [...field.options].map(option => [option.label, option.value])"


class Interaction:
    """Runs steps in one tab. After each it waits for what the step set off, as a read waits for a page."""

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.targets = Targets(tab)
        self.events: list[str] = []
        """Dialogs and new windows, in the page's own words."""
        self.screenshots: list[bytes] = []
        self._page = tab.page
        self._accepts_dialogs = False
        self._has_crashed = False
        self._page.set_default_timeout(_ACTION_MS)
        self._page.on("dialog", lambda dialog: tab.in_background(self._answer(dialog)))
        # Playwright loads its large script at a document's first look-up: do that while the page waits for its files.
        self._page.on("framenavigated", lambda frame: tab.in_background(frame.locator("html").count()))
        self._page.on("crash", self._on_crash)
        tab.cdp.on("Page.windowOpen", lambda event: self._note(f"A new window was not opened: {event['url']}"))

    @property
    def is_alive(self) -> bool:
        return not self._has_crashed and not self._page.is_closed()

    async def open(self, url: Url, until: float) -> None:
        await self.tab.connect(url, LoadRules(images=True, acting=True))
        await self._go(url)
        await self._settle(until)

    async def run(self, step: Step, until: float, *, is_last: bool) -> None:
        """Raises `step_failed` if the step can't be done."""
        self.tab.refusal, self._accepts_dialogs = None, step.value.strip().lower() == "accept"
        self.tab.traffic.begin_step()
        try:
            if step.do == "wait":
                await self._wait(step, until)
            else:
                element = await self._find(step, until) if step.target else None
                await call_in_all_frames(self._page, "beginStep")
                await (self._act_on(element, step) if element else self._act(step))
        except Error as error:
            if not self.is_alive:
                raise
            # Playwright's own message would quote what was typed.
            reasons = (reason for sign, reason in _OBSTACLES.items() if re.search(sign, error.message))
            raise WebpithError("step_failed", next(reasons, "The browser could not do it.")) from None
        if step.do != "screenshot":
            await self._settle(until, briefly=not is_last and step.do in _ROLES)

    async def _find(self, step: Step, until: float) -> Locator:
        """A target that is missing gets a moment to appear, if the page is still at work."""
        settling = Settling(self._page, self.tab.traffic, min(until, time.monotonic() + _APPEAR_SECONDS))
        may_appear = True
        await self.targets.refresh()
        while True:
            try:
                return await self.targets.find(step.target, _ROLES.get(step.do, ()))
            except MissingTargetError:
                if not may_appear:
                    raise
            await settling.settle(0.2)
            may_appear = settling.may_change()
            await asyncio.sleep(0.1 if may_appear else 0)
            await self.targets.tree()

    async def _act_on(self, element: Locator, step: Step) -> None:
        match step.do:
            case "click":
                await element.click(no_wait_after=True)
            case "fill":
                if await element.evaluate(
                    "(field, kinds) => (field.control ?? field).matches(kinds)", _PASSWORD_FIELDS
                ):
                    self.tab.passwords.add(step.value)
                await element.fill(step.value)
            case "select":
                await self._select(element, step.value)
            case "check":
                await _check(element, step.value.strip().lower() not in ("false", "off", "no", "0"))
            case "press":
                await element.focus()
                await self._act(step)
            case "hover":
                await element.hover()
            case "scroll" if step.value:
                await element.evaluate(
                    "(pane, by) => window[Symbol.for('webpith')].scrollPane(by, pane)", _distance(step)
                )
            case "scroll":
                await element.scroll_into_view_if_needed()
            case "screenshot":
                self.screenshots.append(await capture.picture(element.screenshot))
            case _:
                await self._act(step)

    async def _act(self, step: Step) -> None:
        page = self._page
        match step.do:
            case "press":
                await self.tab.note_passwords()
                await page.keyboard.press(_key_names(step.value))
            case "scroll":
                await call_watcher(page.main_frame, "scrollPane", _distance(step))
            case "back":
                history = await self.tab.cdp.send("Page.getNavigationHistory")
                if history["currentIndex"] < 2:  # the first entry is the blank page that the tab began with
                    raise WebpithError("step_failed", "There is no earlier page.")
                await page.go_back(wait_until="commit", timeout=0)
            case "goto" if step.value.strip():
                to = step.value.strip()
                await self._go(parse_typed_url(to) if _HOST_AND_PORT.match(to) else parse_url(to, base=page.url))
            case "goto":
                await page.reload(wait_until="commit", timeout=0)
            case "resize":
                await page.set_viewport_size({"width": step.size[0], "height": step.size[1]})
            case "screenshot":
                self.screenshots.append(await capture.picture(page.screenshot))

    async def _go(self, url: Url) -> None:
        if not await self.tab.go(url):
            response = self.tab.traffic.response
            status = response.status if response and not self.tab.traffic.download else 200
            message = f"The address gives a file, or status {status} with no page."
            raise WebpithError("step_failed", message, "Fetch it instead.", status=status)

    async def _select(self, element: Locator, value: str) -> None:
        options = await element.evaluate(_OPTIONS)
        if options is None:  # the page draws its own list
            await element.click(no_wait_after=True)
            await (await self._find(Step("click", f'option "{value}"'), float("inf"))).click(no_wait_after=True)
            return
        for fold in (str, str.casefold):
            for index, option in enumerate(options):
                if fold(value.strip()) in map(fold, option):
                    await element.select_option(index=index)
                    return
        labels = one_line(self.tab.scrub(" | ".join(label for label, _ in options)), 1000)
        raise WebpithError("step_failed", "Its target has no such option.", "The options follow.", detail=labels)

    async def _wait(self, step: Step, until: float) -> None:
        value = step.value.strip().lower()
        amount = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|s)?", value)
        seconds = None
        if amount:  # nobody means to wait for hundreds of seconds
            is_milliseconds = amount[2] == "ms" or (not amount[2] and float(amount[1]) >= 100)
            seconds = float(amount[1]) / (1000 if is_milliseconds else 1)
        is_to_go = bool(step.target) and value in ("gone", "hidden")
        target = step.target or ("" if amount else step.value.strip())
        until = min(until, time.monotonic() + (seconds or _WAIT_SECONDS))
        if not target:
            await asyncio.sleep(until - time.monotonic() if seconds else 0)
            return
        while True:
            await self.targets.tree()
            try:
                await self.targets.find(target, any_one=True)
            except MissingTargetError:
                if is_to_go:
                    return
                if time.monotonic() > until:
                    raise
            else:
                if not is_to_go:
                    return
                if time.monotonic() > until:
                    raise WebpithError("step_failed", "Its target is still there.")
            await asyncio.sleep(0.15)

    async def _settle(self, until: float, *, briefly: bool = False) -> None:
        """`briefly` waits for requests and timers, but not for the text to be still."""
        traffic = self.tab.traffic
        settling = Settling(self._page, traffic, until, briefly=briefly)
        await settling.settle()
        while settling.may_change() and (settling.looks_unfinished or traffic.busy) and not briefly:
            self.tab.check_arrival()
            if self.tab.diagnostics.has_exception and not traffic.busy:
                break
            await traffic.wait(min(SLOW_SECONDS - settling.waited, until - time.monotonic()))
            await asyncio.sleep(0.05)
            await settling.settle(1.0)
        self.tab.check_arrival()

    async def _answer(self, dialog: Dialog) -> None:
        accepts = self._accepts_dialogs or dialog.type in ("alert", "beforeunload")
        outcome = "accepted" if accepts else 'dismissed; value="accept" on the step accepts it'
        self._note(f"Dialog ({dialog.type}, {outcome}): {dialog.message}")
        await (dialog.accept() if accepts else dialog.dismiss())

    def _note(self, event: str) -> None:
        self.events = [*self.events, one_line(self.tab.redact(event), 300)][:_KEPT_EVENTS]

    def _on_crash(self, _: Any) -> None:
        self._has_crashed = True


async def _check(element: Locator, wanted: bool) -> None:
    """Styled checkboxes hide the input behind its label, where no pointer reaches it."""
    if await element.is_checked() != wanted:
        if await element.evaluate("box => box.localName === 'input' && !box.disabled"):
            await element.evaluate("box => box.click()")
        else:
            await element.set_checked(wanted)


def _key_names(keys: str) -> str:
    names = re.split(r"\+(?=.)", keys.strip() or "Space")
    return "+".join(
        _KEY_NAMES.get(name.lower(), name.title() if len(name) > 1 and name.islower() else name) for name in names
    )


def _distance(step: Step) -> str | int:
    value = step.value.strip().lower().removesuffix("px") or "bottom"
    if value in ("up", "down", "top", "bottom"):
        return value
    if re.fullmatch(r"-?\d{1,7}", value):
        return int(value)
    raise WebpithError("step_failed", "Its value is up, down, top, bottom or a number of pixels.")
