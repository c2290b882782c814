"""DeepWiki, through its MCP server: a repository's wiki, one page of it, or the answer to `?q=`."""

import re

from webpith.document import Document
from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.system.net import mcp
from webpith.system.net.urls import Url

from .api import Api, changed, missing, query_of
from .shapes.writer import Body, DocumentWriter

PATH = r"/(?!search/)(?P<repository>[\w.-]+/[\w.-]+)(?:/(?P<page>[^/]+))?"
PROBE = "https://deepwiki.com/pallets/itsdangerous"

_SERVER = "https://mcp.deepwiki.com/mcp"


async def read(api: Api, url: Url, repository: str, page: str) -> Document:
    query = query_of(url)
    session = mcp.Session(_SERVER, lambda post: api.get(_SERVER, method="POST", json=post.json, headers=post.headers))
    await session.open()
    if question := query.get("q") or query.get("question"):
        api.use_all_time()  # the page has no answer to fall back to
        tools = [name for name in await session.tool_names() if name.startswith("ask_")]
        writer = DocumentWriter(f"{repository} on DeepWiki", {"Question": question})
        tool = tools[0] if tools else "ask_wiki_question"
        writer.body(_text(await session.call(tool, repoName=repository, question=question)))
        document = writer.document(url.href)
    else:
        text = _text(await session.call("read_wiki_contents", repoName=repository))
        document = await api.compute(_write_wiki, text, repository, page, url.href)
    api.notes.append("A model wrote this from the repository's code, so it may be wrong or out of date.")
    return document


def _write_wiki(text: str, repository: str, page: str, url: str) -> Document:
    """An address names a page by number and title. The text has only titles, so all pages of that title are given."""
    before, *parts = re.split(r"^# Page: (.*)\n+(?:# \1\n)?", text, flags=re.M)
    pages = list(zip(parts[::2], parts[1::2], strict=True))
    code = f"https://github.com/{repository}/blob/HEAD/"
    wanted = _letters(re.sub(r"^[\d.]+-", "", page))
    named = [(title, body) for title, body in pages if page and _letters(title) == wanted]
    if len(named) == 1:
        writer = DocumentWriter(f"{named[0][0]} · {repository} on DeepWiki")
        writer.body(Body(named[0][1], base=code))
        return writer.document(url)
    writer = DocumentWriter(f"{repository} on DeepWiki")
    writer.body(before)
    for title, body in named or pages:
        writer.heading(2, title)
        writer.body(Body(body, base=code), 2)
    document = writer.document(url)
    if page and not named:
        document.notes.append(f"No page is called {one_line(page, 60)}, so this is the whole wiki.")
    return document


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower().replace("&", "and"))


def _text(result: mcp.Result) -> str:
    if result.is_error or re.match(r"Error (?:fetching|processing)", result.text):
        raise _failure(result.text)
    if not result.text:
        raise changed("the result has no text")
    return result.text


def _failure(text: str) -> WebpithError:
    message = f"DeepWiki says: {one_line(text, 200)}"
    if re.search(r"not (?:found|indexed)", text, re.I):
        return missing(message, "Only public repositories that someone has had indexed are there.", final=True)
    return WebpithError("rate_limited" if "rate limit" in text.lower() else "api_error", message, retryable=False)
