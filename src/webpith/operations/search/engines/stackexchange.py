"""Stack Overflow's questions and answers, through Stack Exchange's API."""

import re
import time

from msgspec import Struct, json

from webpith.operations.search.keywords import fewer_keywords, keywords
from webpith.operations.search.query import SearchQuery
from webpith.system.net.messages import Request, Response

from .contract import Engine, HitBatch, RequestContext, address, api_batch, api_request, hit, without_tags

_API = "https://api.stackexchange.com"


class _Post(Struct):
    question_id: int
    title: str = ""
    excerpt: str = ""
    creation_date: int = 0


class _Reply(Struct):
    items: list[_Post] | None = None
    backoff: int | None = None
    error_name: str = ""
    error_message: str = ""


def _search(query: SearchQuery, words: list[str]) -> Request:
    url = address(
        f"{_API}/2.3/search/excerpts",
        q=" ".join(words),
        site="stackoverflow",
        sort="relevance",
        pagesize=query.limit,
        fromdate=query.since_timestamp,
    )
    return api_request(url)


def _request(context: RequestContext) -> Request:
    return _search(context.query, keywords(context.query))


def _parse(response: Response, context: RequestContext) -> HitBatch:
    reply = json.decode(response.text, type=_Reply)
    if reply.error_name == "throttle_violation":
        seconds = re.search(r"in (\d{1,6}) seconds", reply.error_message)
        return HitBatch("blocked", detail="its quota is used up", retry_after=float(seconds[1]) if seconds else 0)
    if reply.items is None:
        return HitBatch("unrecognised")
    batch = api_batch(
        hit(
            without_tags(post.title),
            f"https://stackoverflow.com/questions/{post.question_id}",
            without_tags(post.excerpt),
            time.strftime("%Y-%m-%d", time.gmtime(post.creation_date)) if post.creation_date else "",
        )
        for post in reply.items
    )
    batch.retry_after = reply.backoff
    if not (batch.hits or reply.backoff or context.page) and (fewer := fewer_keywords(context.query)):
        batch.next = _search(context.query, fewer)
    return batch


ENGINE = Engine(
    name="stackexchange",
    index="stackexchange",
    request=_request,
    parse=_parse,
    kind="api",
    budget=((200, 24 * 3600), (20, 60)),  # the reader needs some of the 300
    service=_API,
    site="stackoverflow.com",
)
