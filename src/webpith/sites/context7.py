"""Context7: documentation snippets for a library, on the topic in the address."""

import re

from msgspec import Struct

from webpith.content.markdown.code import split_fences
from webpith.document import Document
from webpith.errors import WebpithError
from webpith.system.net.urls import Url, parse_url

from .api import Api, changed, checked, parse, query_of
from .shapes.writer import DocumentWriter

PATH = r"(?!/(?:api|docs|blog|dashboard|skills)/)(?P<library>(?:/(?!llms\.txt)[\w.@-]+){2,3})(?:/llms\.txt)?"
PROBE = "https://context7.com/pallets/flask"

_OVERVIEW = "overview, installation and basic usage"
_SEPARATOR = re.compile(r"\n-{20,}\n")


class Moved(Struct):
    redirectUrl: str


async def read(api: Api, url: Url, library: str) -> Document:
    query = query_of(url)
    topic = query.get("topic") or query.get("query") or query.get("q")
    key = api.settings.context7_api_key
    for _ in range(3):
        response = await api.send(
            "https://context7.com/api/v2/context",
            {"libraryId": library, "query": topic or _OVERVIEW, "type": "txt"},
            credentials={"authorization": f"Bearer {key}"} if key else {},
            follow=False,
        )
        if response.status != 301:
            break
        library = parse_url(parse(response.body, Moved).redirectUrl, base=url.origin).path
    if response.status == 202:
        raise WebpithError("not_ready", f"Context7 is still indexing {library}: not ready.", "Try again later.")
    text = checked(response).text
    if response.media_type == "application/json" or re.match(r"(?i)\s*(?:\Z|<!doctype|<html)", text):
        raise changed("it is not the text that was asked for")
    if not topic:
        api.notes.append("These snippets are an overview; add ?topic=WORDS to the address for others.")
    writer = DocumentWriter(f"{library[1:]} on Context7", {"Topic": topic})
    writer.body("".join(part if is_code else _SEPARATOR.sub("\n", part) for part, is_code in split_fences(text)))
    return writer.document(url.href)
