"""Jina Reader, a hosted service that loads a page and answers with markdown."""

import re

from webpith.document import Document
from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.reading.context import ReadContext
from webpith.reading.third_parties import admit
from webpith.reading.walls import refuse_wall
from webpith.snapshot import Snapshot
from webpith.system.net.messages import Request, Response, status_error
from webpith.system.net.urls import parse_url

_READER = "https://r.jina.ai/"
_FIELD = re.compile(r"^(Title|URL Source|Published Time|Warning): *(.*?)\r?$", re.M)
_CONTENT = re.compile(r"^Markdown Content: *\r?\n?", re.M)
_HARMLESS = re.compile(r"cached snapshot|contains (?:iframe|shadow DOM)", re.I)
_SHORT = 4000  # only a page this short can be a wall


async def read_jina(context: ReadContext) -> Snapshot:
    await admit(context, "jina")
    runtime, url = context.runtime, context.url
    headers = {"accept": "text/plain", "x-timeout": str(int(min(max(context.seconds_left - 2, 1), 20)))}
    if context.request.selector:
        headers["x-target-selector"] = context.request.selector
    key = runtime.settings.jina_api_key
    credentials = {"authorization": f"Bearer {key}"} if key else {}
    request = Request(_READER + url.href, headers=headers, credentials=credentials, as_browser=False, anonymous=True)
    response = await runtime.client.send(request, context.schedule.deadline)
    if not response.ok:
        raise _refusal(response, has_key=bool(key))
    document, source = await runtime.workers.run(_parse, response.text, url.href)
    if response.truncated:
        document.notes.append("Jina's answer was cut at the size limit.")
    return refuse_wall(Snapshot(url=url.href, final_url=source, via="jina", document=document), context.request, "")


def _parse(text: str, url: str) -> tuple[Document, str]:
    """The page, and the address at which Jina found it."""
    import html

    from webpith.content.files.markdown import read_markdown

    start = _CONTENT.search(text)
    head, markdown = (text[: start.start()], text[start.end() :]) if start else (text, "")
    pairs = _FIELD.findall(head)
    fields, warnings = dict(pairs), [value for name, value in pairs if name == "Warning"]
    for warning in warnings:
        if not _HARMLESS.search(warning):
            raise _failure(warning)
    if not markdown.strip():
        raise WebpithError("bad_reply", "Jina's answer holds no page.")
    source = parse_url(fields.get("URL Source") or url).href
    document = read_markdown(markdown.strip("\r\n") + "\n", source)
    document.title, document.date = fields.get("Title") or document.title, fields.get("Published Time", "")
    document.notes += [f"Jina warns: {one_line(warning, 100)}" for warning in warnings]
    if len(markdown) < _SHORT:
        from webpith.content.html import extract

        wall = extract(f"<title>{html.escape(document.title)}</title><p>{html.escape(markdown)}").wall
        document.wall = wall if wall in ("challenge", "paywall") else None
    return document, source


def _failure(warning: str) -> WebpithError:
    status = re.search(r"returned error ([0-9]{3})", warning)
    code = status_error(int(status[1])).code if status else "bot_challenge" if "CAPTCHA" in warning else "bad_reply"
    return WebpithError(code, f"Jina warned: {one_line(warning, 100).rstrip('.')}.", retryable=False)


def _refusal(response: Response, *, has_key: bool) -> WebpithError:
    error = response.error("Jina")
    message = error.failure.message
    if response.status in (401, 402, 429, 451):
        message += " Check JINA_API_KEY." if has_key else " A key in JINA_API_KEY may help."
    return WebpithError(error.code, message, retryable=error.failure.retryable)
