"""Yahoo's result page, in its present and its older layout."""

import re
from urllib.parse import unquote

from turbohtml import Element

from webpith.system.net.messages import Request, Response

from .contract import Engine, Hit, HitBatch, RequestContext, address, hit, page_batch
from .scraping import browser_request, paged, text_of, tree

_PAGE_SIZE = 7
_EDITIONS = "ar au br ca ch cl co de es fr hk id in it mx nl nz pe ph se sg th tw uk vn"
_WRAPPED = re.compile(r"https?://[\w.]*search\.yahoo\.com/.*?/RU=(.*?)/R[KS]=")


def _request(context: RequestContext) -> Request:
    query = context.query
    edition = "uk" if query.region == "gb" else query.region
    url = address(
        f"https://{edition + '.' if edition in _EDITIONS.split() else ''}search.yahoo.com/search",
        p=query.with_operators,
        btf=query.recency != "year" and (query.recency or "")[:1],
        b=context.page and context.page * _PAGE_SIZE + 1,
        pz=context.page and _PAGE_SIZE,
    )
    return browser_request("yahoo", query, url, sB=query.language and f"v=1&fl=1&vl=lang_{query.language}")


def _hit(result: Element) -> Hit | None:
    if not (anchor := result.select_one(".compTitle a")):
        return None
    href = anchor.attr("href") or ""
    wrapped = _WRAPPED.match(href)
    title = text_of(anchor, "h3") or anchor.attr("aria-label") or text_of(result, "h3")
    return hit(title, unquote(wrapped[1]) if wrapped else href, text_of(result, ".compText"))


def _parse(response: Response, context: RequestContext) -> HitBatch:
    page = tree(response)
    batch = page_batch(
        map(_hit, page.select("div.algo")),
        blocked=page.select_one("form.consent-form"),
        # The empty page has no mark of its own. Titled links outside `div.algo` mean that the markup changed.
        empty=page.select_one("#web") and not page.select_one("#web :is(a h3, h3 a, a[href*='/RU='])"),
    )
    return paged(batch, context, _request, more=len(batch.hits) >= _PAGE_SIZE or page.select_one("a.next"))


ENGINE = Engine(
    name="yahoo", index="bing", request=_request, parse=_parse, pace=((10, 300), (1, 3)), ignores_recency=("year",)
)
