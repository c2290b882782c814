"""Read a page in the browser, and put what it built through the usual extraction."""

import asyncio
import re
import zlib

from msgspec.structs import replace

from webpith.document import Document
from webpith.errors import WebpithError
from webpith.reading.context import REPORTING_SECONDS, ReadContext
from webpith.reading.explanations import status_failure
from webpith.reading.walls import blocking_wall, wall_error
from webpith.request import ReadRequest
from webpith.snapshot import DEFAULT_FRESH_SECONDS, Snapshot
from webpith.system.browser.messages import Rendered, has_end_tag
from webpith.system.net.messages import Request, Response
from webpith.system.net.retry import BROWSER_TRY_SECONDS, once_before, retrying
from webpith.system.workers.conversion import convert_page

_PAGE_TYPES = ("text/html", "application/xhtml+xml", "")
_PLACEHOLDER_CHARACTERS = 100
_BUILT_PAGE = {"content-type": "text/html; charset=utf-8"}
_CHECK_SECONDS = 5
_REMEMBER_SECONDS = 7 * 86400
_FILE = re.compile(r"\.(?!x?html?$|php$|aspx?$|jsp$)[a-z][a-z0-9]{0,4}$", re.I)


async def read_in_browser(context: ReadContext) -> Snapshot | None:
    """None for a file that a browser would only download."""
    context.rendering = context.rendering or Rendering(context)
    page = await context.rendering.read()
    if page and context.request.via != "browser":
        await context.runtime.key_values.update(_key(context), lambda known: known or "browser", _REMEMBER_SECONDS)
    return page


async def read_where_remembered(context: ReadContext) -> Snapshot | None:
    """Start in the browser on a site that needed it, unless the site is `mixed`: some of its pages need none."""
    runtime = context.runtime
    # In a crawl, one request more costs little beside the browser, and a look-up for every plain page would add up.
    if (
        context.request.want in ("raw", "crawl")
        or context.schedule.bulk
        or context.validators
        or _FILE.search(context.url.path)
    ):
        return None
    if await runtime.key_values.get(_key(context)) != "browser" or not runtime.browser.available():
        return None
    context.rendering = rendering = Rendering(context, keep_source=True)
    try:
        page = await rendering.read()
    except WebpithError:
        return None  # HTTP says what is wrong; if that leads to the browser, the same error is raised there
    if page and await rendering.was_needed():
        return page
    await runtime.key_values.put(_key(context), "mixed", _REMEMBER_SECONDS)
    return None


async def read_bypass_shell(context: ReadContext) -> Snapshot | None:
    """If the page was a shell without its scripts: run those of its own host, with no credentials."""
    without_scripts = context.failures.get("no-scripts")
    is_shell = without_scripts and without_scripts.code == "empty_shell"
    return await Rendering(context, as_stranger=True).read() if is_shell else None


def _key(context: ReadContext) -> str:
    return f"route {context.url.origin}"


class Rendering:
    """One visit to a URL in the browser. `as_stranger` sends no credentials and loads no other host's scripts."""

    def __init__(self, context: ReadContext, *, keep_source: bool = False, as_stranger: bool = False) -> None:
        self._context = context
        self._request = context.request
        self._keep_source = keep_source
        self._as_stranger = as_stranger
        self._converted: tuple[str, Snapshot] | None = None
        self._rendered: Rendered | None = None
        self._outcome: Snapshot | WebpithError | None = None

    async def read(self) -> Snapshot | None:
        """A second call gives the first one's page or error."""
        if self._outcome is None and self._rendered is None:
            rule = once_before(self._context.schedule.deadline, BROWSER_TRY_SECONDS)
            try:  # the browser retries its own failures; a status such as 503 is judged here
                self._outcome = await retrying(self._read, lambda error, n: rule(error, n) if error.status else None)
            except WebpithError as error:
                self._outcome = error
        if isinstance(self._outcome, WebpithError):
            raise self._outcome
        return self._outcome

    async def was_needed(self) -> bool:
        """Whether the server sent a shell or a challenge. Needs `keep_source`."""
        rendered = self._rendered
        if rendered is None or not rendered.html:
            return False
        if rendered.source is None or self._context.url.app_route:
            return True
        source = _response(rendered)
        wall = (await self._context.convert(source, ReadRequest())).document.wall
        return wall == "challenge" or (source.ok and wall == "shell")

    async def _read(self) -> Snapshot | None:
        request, schedule = self._request, self._context.schedule
        rendered = self._rendered = await self._context.runtime.browser.render(
            self._context.url,
            deadline=schedule.deadline - REPORTING_SECONDS,
            wait_for=request.wait_for,
            scroll=request.scroll,
            also=request.want if request.wants_view else None,
            whole=request.whole,
            selector=request.selector,
            pages=schedule.browser_pages,
            is_final=self._is_final,
            is_empty=None if request.want == "crawl" else self._is_empty,
            before_hop=schedule.before_hop,
            keep_source=self._keep_source,
            anonymous=self._as_stranger,
            own_scripts_only=self._as_stranger,
        )
        response = _response(rendered)
        is_file = response.media_type not in _PAGE_TYPES and not (request.wants_view and rendered.html)
        if response.ok and (is_file or not rendered.html):
            return await self._read_file(response) if rendered.source is not None and self._context.failures else None
        snapshot = await self._convert(rendered)
        if _is_challenge(rendered, snapshot):
            message = "The browser did not pass the site's bot challenge."
            raise WebpithError("bot_challenge", message, phase="browser", status=rendered.status)
        if not response.ok:
            if not response.body:
                response = replace(response, body=rendered.html.encode(), headers=rendered.headers | _BUILT_PAGE)
            raise WebpithError.like(await status_failure(self._context, response), problems=rendered.problems)
        if rendered.unended:
            await self._refuse_if_cut(rendered)
        if request.wants_view:
            _replace_content(snapshot, rendered)
        else:
            self._judge_wall(snapshot, rendered)
        snapshot.document.notes += rendered.notes
        snapshot.problems = rendered.problems
        return snapshot

    async def _refuse_if_cut(self, rendered: Rendered) -> None:
        """Many whole pages have no end tag, so the HTTP client, which notices a cut, asks for the page too."""
        context = self._context
        url = context.url if rendered.url == context.url.href else rendered.url
        request = Request(url, anonymous=self._as_stranger, before_hop=context.schedule.before_hop)
        try:
            async with asyncio.timeout(min(_CHECK_SECONDS, context.seconds_left / 2)):
                again = await context.runtime.client.send(request)
            is_same_page = again.ok and again.body[:100] == rendered.unended[:100]
            is_cut = is_same_page and len(again.body) > len(rendered.unended) and has_end_tag(again.body)
        except (WebpithError, TimeoutError) as error:  # any other failure may only mean that it was not let in
            is_cut = isinstance(error.__context__, zlib.error)
        if is_cut:
            raise WebpithError("broken_reply", "The page broke off before its end.", status=rendered.status)

    async def _read_file(self, response: Response) -> Snapshot:
        """Only the browser was let in, so its copy must do."""
        return replace(await self._context.convert(response), via="browser")

    async def _is_final(self, rendered: Rendered) -> bool:
        snapshot = await self._convert(rendered)
        is_empty = rendered.status < 400 and (snapshot.document.wall == "shell" or snapshot.document.refresh)
        return not (_is_challenge(rendered, snapshot) or (is_empty and not self._request.wait_for))

    async def _is_empty(self, rendered: Rendered) -> bool:
        page = (await self._convert(rendered)).document
        text = page.markdown.strip()
        is_placeholder = rendered.loading and len(text) < _PLACEHOLDER_CHARACTERS
        return page.wall != "challenge" and (not text or is_placeholder)

    async def _convert(self, rendered: Rendered) -> Snapshot:
        context = self._context
        if self._converted is None or self._converted[0] != rendered.html:
            built = Snapshot(url=context.url.page_address, final_url=rendered.url, via="browser")
            built.body, built.media_type, built.charset = rendered.html.encode(), "text/html", "utf-8"
            request = replace(self._request, selector=None) if self._request.wants_view else self._request
            page = await convert_page(context.runtime.workers, built, request, bulk=context.schedule.bulk)
            self._converted = rendered.html, page
        snapshot = self._converted[1]
        snapshot.final_url, snapshot.status, snapshot.private = rendered.url, rendered.status, rendered.private
        if context.url.app_route and rendered.url == context.url.href:
            snapshot.final_url = context.url.page_address
        # The shell's caching headers say nothing of the data that its scripts fetched, unless they forbid reuse.
        forbids = "no-store" in rendered.headers.get("cache-control", "")
        snapshot.fresh_for = 0 if rendered.notes or forbids else DEFAULT_FRESH_SECONDS
        return snapshot

    def _judge_wall(self, snapshot: Snapshot, rendered: Rendered) -> None:
        wall, text = blocking_wall(snapshot, self._request), snapshot.document.markdown.strip()
        if wall == "shell" and text and not (rendered.loading and len(text) < _PLACEHOLDER_CHARACTERS):
            snapshot.document.wall = None  # its scripts have run, so it is merely short
        elif wall == "shell":
            message = " ".join(["The page stayed empty after its scripts ran.", *rendered.notes])
            hint = "" if rendered.problems else "format=screenshot or format=aria shows what is there."
            status, problems = rendered.status, rendered.problems
            raise WebpithError("empty_shell", message, hint, phase="browser", status=status, problems=problems)
        elif wall:
            raise wall_error(wall, rendered.status, "whole=true shows it." if wall == "consent" else None)


def _response(rendered: Rendered) -> Response:
    return Response(rendered.url, rendered.status, rendered.headers, rendered.source or b"", rendered.private)


def _is_challenge(rendered: Rendered, snapshot: Snapshot) -> bool:
    return rendered.headers.get("cf-mitigated") == "challenge" or snapshot.document.wall == "challenge"


def _replace_content(snapshot: Snapshot, rendered: Rendered) -> None:
    page = snapshot.document
    text, snapshot.body, snapshot.media_type = rendered.aria, b"", "text/plain"
    if rendered.image:
        text = "A screenshot of the page, {} by {} pixels.".format(*rendered.image_size)
        snapshot.body, snapshot.is_binary, snapshot.charset = rendered.image, True, None
        snapshot.media_type = "image/png" if rendered.image.startswith(b"\x89PNG") else "image/jpeg"
    wall = page.wall if page.wall == "paywall" else None
    snapshot.document = Document(markdown=text, title=page.title, wall=wall, verbatim=True)
