"""Hacker News stories, through Algolia's API. A hit is the page that a story links to."""

import re

from msgspec import Struct, field, json

from webpith.operations.search.keywords import is_error_message, keywords
from webpith.operations.search.query import SearchQuery
from webpith.system.net.messages import Request, Response

from .contract import Engine, Hit, HitBatch, RequestContext, address, api_batch, api_request, hit, without_tags

_ABOUT_NEWS_OR_OPINION = re.compile(r"\b(?:vs|versus|alternatives?|best|why|release[ds]?|announc\w+|20\d\d)\b", re.I)


class _Story(Struct):
    id: str = field(name="objectID")
    title: str | None = None
    url: str | None = None
    story_text: str | None = None
    points: int | None = None
    created_at: str = ""


class _Reply(Struct):
    hits: list[_Story]


def _request(context: RequestContext) -> Request:
    query = context.query
    url = address(
        "https://hn.algolia.com/api/v1/search",
        query=" ".join(keywords(query)),
        tags="story",
        hitsPerPage=query.limit,
        numericFilters=query.since and f"created_at_i>{query.since_timestamp}",
    )
    return api_request(url)


def _hit(story: _Story, wants_threads: bool) -> Hit | None:
    thread = f"https://news.ycombinator.com/item?id={story.id}"
    snippet = without_tags(story.story_text or "") or f"{story.points or 0} points on Hacker News: {thread}"
    return hit(story.title, thread if wants_threads else story.url or thread, snippet, story.created_at)


def _parse(response: Response, context: RequestContext) -> HitBatch:
    wants_threads = any("ycombinator.com" in domain for domain in context.query.wanted_domains)
    return api_batch(_hit(story, wants_threads) for story in json.decode(response.text, type=_Reply).hits)


def _suits(query: SearchQuery) -> bool:
    is_topical = query.recency or len(keywords(query)) <= 3 or _ABOUT_NEWS_OR_OPINION.search(query.words)
    return bool(is_topical) and not is_error_message(query)


ENGINE = Engine(
    name="hackernews",
    index="hackernews",
    request=_request,
    parse=_parse,
    kind="api",
    budget=((60, 60),),
    site="news.ycombinator.com",
    suits=_suits,
)
