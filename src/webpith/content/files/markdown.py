"""Markdown that a site serves itself: unchanged, with its title and links noted."""

import re

from webpith.content.addresses import page_address
from webpith.content.markdown.links import linked_addresses
from webpith.content.markdown.text import plain_text
from webpith.document import Document

_TITLE = re.compile(r"^(?:# +|title: +([\"'])?)(.+?)(?(1)\1)(?: +#+)?[ \r]*$", re.M)


def read_markdown(text: str, url: str) -> Document:
    title = _TITLE.search(text[:2000].partition("```")[0])
    links = dict.fromkeys(map(page_address, linked_addresses(text, url)))
    return Document(markdown=text, title=plain_text(title[2]) if title else "", links=list(links))
