"""Reddit, whose API is closed to anonymous use: the user's own token, or the page in a browser."""

import re
from contextlib import suppress

import turbohtml
from msgspec import Struct

from webpith.errors import WebpithError
from webpith.sites.api import Api, reason
from webpith.sites.errors import FinalError
from webpith.sites.shapes.thread import Post, Thread, nest
from webpith.sites.shapes.writer import Body, counted, day
from webpith.snapshot import Snapshot
from webpith.system.net.messages import status_error
from webpith.system.net.urls import Url

PATH = (
    r"(?:/(?:r|u|user)/[\w-]+)?"
    r"/(?:comments/(?P<post>\w+)(?:/[^/]*/(?P<comment>\w+))?(?:[/.].*)?|s/\w+|(?P<short>[a-z0-9]{5,8}))"
)
PROBE = "https://www.reddit.com/r/redditdev/comments/2gmzqe/"

_OAUTH = "https://oauth.reddit.com"
_REFUSAL = re.compile(r"\A.{0,80}\Z|been blocked|prove your humanity|wait for verification|whoa there", re.I | re.S)
_CLOSED = "Reddit has closed its API to anonymous use, and shows its pages only to a browser."


class Fields(Struct):
    id: str = ""
    title: str = ""
    author: str = ""
    selftext: str = ""
    body: str = ""
    score: int | None = None
    created_utc: float = 0
    subreddit: str = ""
    url: str = ""
    is_self: bool = True
    num_comments: int = 0
    replies: "Listing | str" = ""


class Thing(Struct):
    kind: str
    data: Fields


class Children(Struct):
    children: list[Thing]


class Listing(Struct):
    data: Children


async def read(api: Api, url: Url, post: str, comment: str, short: str) -> Thread | Snapshot | None:
    if short and url.host != "redd.it":
        return None
    if (post or short) and api.has_login(_OAUTH):
        try:
            return await _from_api(api, post or short, comment)
        except WebpithError as error:
            api.notes.append(f"Reddit's API failed, so this is from the page: {reason(error)}")
    address = f"https://www.reddit.com{f'/comments/{short}' if short else url.path.removesuffix('.json')}"
    api.use_all_time()
    status = 200
    with suppress(WebpithError):  # with the user's cookies, or on a good day, no browser is needed
        response = await api.send(address, as_browser=True)
        if thread := await _thread_in(api, response.text, address):
            return thread
        status = response.status
    if status == 429:
        raise _final(status_error(status))
    try:
        rendered = await api.render(address, "shreddit-post")
    except WebpithError as error:
        if error.code != "browser_unavailable":
            raise FinalError.like(error, message=f"{_CLOSED} {error.failure.message}") from None
        if status == 404:
            raise _final(status_error(status)) from None
        hint = "The user can install one (`webpith status` says how); or search with site:reddit.com for snippets."
        raise FinalError("bot_challenge", f"{_CLOSED} None is installed.", hint) from None
    if thread := await _thread_in(api, rendered.html, address):
        return thread
    if rendered.status in (404, 429):
        raise _final(status_error(rendered.status))
    page = await api.convert(url.href, rendered.html.encode(), "text/html")
    if rendered.status < 300 and not page.document.wall and not _REFUSAL.search(page.document.markdown[:1000]):
        api.notes.append("The thread's markup was not recognised, so this is the page as the browser shows it.")
        return page
    hint = "via=browser shows what it sent. The user can give www.reddit.com cookies in the `hosts` setting."
    raise FinalError(
        "bot_challenge", f"{_CLOSED} It did not show this post to the browser either.", hint, phase="browser"
    )


def _final(error: WebpithError) -> FinalError:
    return FinalError.like(error, message=f"{error.failure.message} {_CLOSED}")


async def _from_api(api: Api, post: str, comment: str) -> Thread:
    params = {"raw_json": 1, "limit": 500, "comment": comment}
    opening, comments = await api.json(f"{_OAUTH}/comments/{post}", tuple[Listing, Listing], params)
    fields = opening.data.children[0].data
    facts = {"In": f"r/{fields.subreddit}", "Link": not fields.is_self and fields.url}
    thread = Thread(title=fields.title, opening=_post(fields), facts=facts, posts=_replies(comments))
    _note_rest(api, thread, fields.num_comments)
    return thread


def _post(fields: Fields) -> Post:
    body = Body(fields.selftext or fields.body, base="https://www.reddit.com/")
    score, date = counted(fields.score, "point"), day(fields.created_utc)
    return Post(
        author=fields.author, body=body, date=date, score=score, ids=(fields.id,), replies=_replies(fields.replies)
    )


def _replies(listing: Listing | str) -> list[Post]:
    return [] if isinstance(listing, str) else [_post(each.data) for each in listing.data.children if each.kind == "t1"]


async def _thread_in(api: Api, html: str, url: str) -> Thread | None:
    if "<shreddit-post" not in html or not (found := await api.compute(_parse_page, html, url)):
        return None
    _note_rest(api, *found)
    return found[0]


def _parse_page(html: str, url: str) -> tuple[Thread, int] | None:
    """The thread, and how many comments it has in all."""

    def post(element: turbohtml.Element, text: str) -> Post:
        body = next((each for each in element.select(text) if each.closest(element.tag) == element), None)
        score = element.attr("score") or ""
        return Post(
            author=element.attr("author") or "",
            body=Body(body.inner_html if body is not None else "", html=True, base=url),
            date=day(element.attr("created-timestamp") or element.attr("created") or ""),
            score=counted(int(score), "point") if score.removeprefix("-").isdecimal() else "",
            ids=((element.attr("thingid") or "").removeprefix("t1_"),),
        )

    page = turbohtml.parse(html)
    if (opening := page.select_one("shreddit-post[post-title]")) is None:
        return None
    comments = page.select("shreddit-comment")
    parents = [next((a for a in each.ancestors if getattr(a, "tag", "") == each.tag), None) for each in comments]
    link = opening.attr("content-href") or ""
    thread = Thread(
        title=opening.attr("post-title") or "",
        opening=post(opening, "[slot=text-body]"),
        facts={"In": opening.attr("subreddit-prefixed-name"), "Link": "/comments/" not in link and link},
        posts=nest(
            (each, parent, post(each, "[slot=comment]")) for each, parent in zip(comments, parents, strict=True)
        ),
    )
    total = opening.attr("comment-count") or ""
    return thread, int(total) if total.isdecimal() else 0


def _note_rest(api: Api, thread: Thread, total: int) -> None:
    posts = list(thread.posts)
    for post in posts:
        posts += post.replies
    if len(posts) < total:
        api.notes.append(f"Reddit gave {len(posts)} of {total} comments; a comment's own address gives its replies.")
