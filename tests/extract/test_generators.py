"""The markup of many site generators, and the markdown that each must give.

A file under generators/ holds samples: `=== name`, the HTML, `---`, and the markdown unless it is as the one before.
The text is always ours. A name that gives a program's version marks what that program wrote, less its drawings and
colours. "Seen in" marks a structure taken from real pages or public source. The others are written for a general rule.
"""

import re
from pathlib import Path

import pytest

from webpith.content.html import extract, fragment_markdown

URL = "https://site.example/docs/page"
OPENING = "Each release changes how the tool is set up, so read this page before you upgrade a running installation."
CLOSING = "When all of that is done, restart the service and watch its log for a minute to see that it has settled."
PAGE = f"""<!doctype html><html lang="en"><title>Setting up | Tool</title>
<header><nav><a href="/">Home</a> <a href="/pricing">Pricing</a> <a href="/blog">Blog</a></nav></header>
<main><article><h1>Setting up</h1><p>{OPENING}</p>{{}}<p>{CLOSING}</p></article></main>
<footer><p>All rights reserved</p></footer>"""


def samples():
    for path in sorted((Path(__file__).parent / "generators").glob("*.txt")):
        markdown = ""
        for sample in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            name, _, rest = sample.partition("\n")
            html, _, own = rest.partition("\n---\n")
            markdown = own.strip("\n") or markdown
            yield pytest.param(html, markdown, id=f"{path.stem}: {name}")


@pytest.mark.parametrize(("html", "markdown"), list(samples()))
def test_rendering(html, markdown):
    assert fragment_markdown(html, URL) == markdown


@pytest.mark.parametrize(("html", "markdown"), list(samples()))
def test_survives_the_choice_of_content(html, markdown):
    page = extract(PAGE.format(html), URL)
    assert [block for block in markdown.split("\n\n") if block not in page.markdown] == []
    assert page.notes == []
