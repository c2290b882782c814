"""Startpage, which wants a token from its home page, and often a proof of work that webpith does not solve."""

from msgspec.structs import replace

from webpith.system.net.messages import Request, Response

from .contract import Engine, HitBatch, RequestContext, hit, page_batch
from .scraping import browser_request, href_of, text_of, tree

_HOME = "https://www.startpage.com/"


def _request(context: RequestContext) -> Request:
    return browser_request("startpage", context.query, _HOME)


def _parse(response: Response, context: RequestContext) -> HitBatch:
    page, query = tree(response), context.query
    batch = page_batch(
        (
            hit(text_of(result, "a.result-title"), href_of(result, "a.result-title"), text_of(result, ".description"))
            for result in page.select(".result")
        ),
        blocked="/sp/captcha" in response.url or b"anubis_challenge" in response.body,
    )
    token = page.select_one("input[name=sc]")
    is_home = context.page == 0 and batch.state == "unrecognised"
    if token and (is_home or len(batch.hits) >= 10):
        form = {
            "query": query.with_operators,
            "sc": token.attr("value") or "",
            "cat": "web",
            "page": str(context.page + 1),
            "with_date": (query.recency or "")[:1],
        }
        return HitBatch("ok", batch.hits, replace(_request(context), url=f"{_HOME}sp/search", method="POST", form=form))
    return batch


ENGINE = Engine(name="startpage", index="google", request=_request, parse=_parse, only_if_named=True)
