"""Open a page or take up an open one, run the steps, and report once."""

import asyncio
import time

from webpith.call import Call
from webpith.content.aria.outline import outline
from webpith.errors import WebpithError, failure, invalid_argument
from webpith.runtime import Runtime
from webpith.system.net.urls import Url, parse_typed_url, tidy, without_login
from webpith.system.store.pages import PAGE_ID

from .open_pages import OpenPage, OpenPages
from .options import UseOptions
from .report import report
from .results import UsedPage

_REPORT_SECONDS = 5.0


async def use(runtime: Runtime, options: UseOptions, call: Call) -> UsedPage:
    result = UsedPage(url=runtime.secrets.redact(without_login(options.url.strip())))
    seconds = options.timeout or 2 * runtime.settings.timeout
    has_ended = False

    async def work() -> None:
        nonlocal has_ended
        try:
            await _Use(runtime, options, call, result, time.monotonic() + seconds).run()
        except WebpithError as error:
            result.error, result.status = error.failure, result.status or error.status
        has_ended = True

    await call.run_all([work()], seconds)
    if not has_ended:
        progress = f"after {result.steps_done} of {len(options.steps)} steps"
        result.error = (
            failure("cancelled", f"Cancelled {progress}.")
            if call.cancelled
            else failure("timeout", f"The page stopped answering {progress}.", phase="browser")
        )
    return result


class _Use:
    """One call. It fills in `result` as it goes, so that a call which is cut short still says how far it got."""

    def __init__(self, runtime: Runtime, options: UseOptions, call: Call, result: UsedPage, deadline: float) -> None:
        self._runtime = runtime
        self._options = options
        self._call = call
        self._result = result
        self._deadline = deadline
        self._steps_until = deadline - min(_REPORT_SECONDS, (deadline - time.monotonic()) / 4)
        self._pages = runtime.shared(OpenPages)

    async def run(self) -> None:
        options, url = self._options, None
        for text in (options.url, *(step.value for step in options.steps)):
            self._runtime.secrets.refuse(text)
        if PAGE_ID.fullmatch(given := tidy(options.url)):
            page = await self._still_open(given.lower())
        else:
            page = await self._pages.open(url := parse_typed_url(given))
        async with self._pages.using(page):
            with page.interaction.tab.translating_errors():
                try:
                    if url:
                        await self._load(page, url)
                    await self._run_steps(page)
                    await report(self._runtime, page, options, self._result, self._deadline)
                except asyncio.CancelledError:
                    if time.monotonic() > self._steps_until:  # a script that never yields would keep a core busy
                        self._pages.close(page)
                    raise
        if not self._runtime.one_shot:
            self._runtime.browser.open_spare()

    async def _still_open(self, page_id: str) -> OpenPage:
        if page := self._pages.by_id(page_id):
            return page
        saved = await self._runtime.pages.by_id(page_id)
        hint = f"Open it again with url={saved.final_url}" if saved else "Give the page's URL."
        raise invalid_argument(f"No page is open under the id {page_id}; it may have closed since.", hint)

    async def _load(self, page: OpenPage, url: Url) -> None:
        self._call.report(self._result.url, "opening", 0, len(self._options.steps))
        if advice := self._runtime.client.credentials.advice_on_acting(url):
            self._result.notes.append(advice)
        await page.interaction.open(url, self._steps_until)
        if self._options.steps:
            page.lines = outline(await page.interaction.targets.tree())

    async def _run_steps(self, page: OpenPage) -> None:
        """The first step that fails ends them. The page is reported all the same."""
        steps, result, traffic = self._options.steps, self._result, page.interaction.tab.traffic
        document = traffic.response
        for number, step in enumerate(steps, 1):
            self._call.report(result.url, step.do, result.steps_done, len(steps))
            try:
                async with asyncio.timeout(self._steps_until + 0.5 - time.monotonic()):
                    await page.interaction.run(step, self._steps_until, is_last=number == len(steps))
            except TimeoutError:
                result.error = failure("timeout", f"Time ran out in step {number} ({step.do}).", phase="browser")
                await page.interaction.tab.cdp.send("Page.stopLoading")
                break
            except WebpithError as error:
                message = f"Step {number} ({step.do}): {error.failure.message}"
                result.error = WebpithError.like(error, message=page.interaction.tab.scrub(message)).failure
                break
            result.steps_done = number
        page.has_loaded = traffic.response is not document
