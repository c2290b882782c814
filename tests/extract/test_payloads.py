"""Pages whose text is only in the data that their scripts would draw."""

import json
import re
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.content.html import extract

FIRST = "Every list call returns at most two hundred items together with a cursor for the next page of them."
SECOND = "A cursor stays valid for ten minutes, and after that you must begin again from the very first page."
HTML = f"<p>{FIRST}</p><h2>Expiry</h2><p>{SECOND}</p>"
MARKDOWN = f"{FIRST}\n\n## Expiry\n\n{SECOND}"


def shell(script):
    return f"<title>Paging</title><nav>Home</nav><p id=__next>Loading…</p><script></script>{script}"


def next_data(content):
    post = {"slug": "paging", "title": "Paging", "content": content}
    messages = {"text": "We are sorry, but something went wrong on our side and the page cannot be shown."}
    props = {"props": {"pageProps": {"post": post, "messages": messages}}, "buildId": "k3Jd81"}
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(props)}</script>'


def flight(*rows):
    stream = "".join(rows)
    halves = (stream[:50], stream[50:])
    return "".join(f"<script>self.__next_f.push({json.dumps([1, half])})</script>" for half in halves)


def element(kind, **props):
    return ["$", kind, None, props]


# The wrappers are as seen in real pages, and the flight rows as Next.js 15.5 writes them.
POST = {"title": "Paging", "bodyHtml": HTML}
PAYLOADS = {
    "html": next_data(HTML),
    "markdown": next_data(MARKDOWN),
    "assigned state": f"<script>window.__INITIAL_STATE__ = {json.dumps(POST)};start()</script>",
    "Nuxt": '<script id="__NUXT_DATA__" type="application/json">'
    + json.dumps([["ShallowReactive", 1], {"title": 2, "body": 3, "self": 1}, "Paging", HTML])
    + "</script>",
    "Inertia": f'<div id="app" data-page="{escape(json.dumps({"props": POST}))}"></div>',
    "JSON-LD": '<script type="application/ld+json">'
    + json.dumps({"@graph": [{"@type": "TechArticle", "headline": "Paging", "articleBody": MARKDOWN}]})
    + "</script>",
    "flight prop": flight(
        f"5:T{len(HTML):x},{HTML}", "0:" + json.dumps(element("$L2", post={"title": "Paging", "html": "$5"})) + "\n"
    ),
    "flight tree": flight(
        "0:"
        + json.dumps(element("$L2", notFound="$7", children=[element("h1", children="Paging"), "$L6", "$0"]))
        + "\n",
        "7:" + json.dumps(element("p", children="This page could not be found.")) + "\n",
        "6:" + json.dumps(element("div", dangerouslySetInnerHTML={"__html": HTML})) + "\n",
    ),
}


@pytest.mark.parametrize("kind", PAYLOADS)
def test_recovered(kind):
    page = extract(shell(PAYLOADS[kind]), "https://site.example/paging")
    assert f"# Paging\n\n{MARKDOWN}" == page.markdown
    assert page.wall is None
    assert ["embedded in the page" in note for note in page.notes] == [True]


RICH_TEXT = json.loads((Path(__file__).parent / "rich_text.json").read_text(encoding="utf-8"))
"""What each library made of our text."""
STEPS = "1. Call `list_all` with **care**\n2. See [the guide](https://site.example/guide)"
CODE = "```js\nif (more)\n  next()\n```"
STRUCK = "- Never ~~reuse~~ a cursor"
OTHER_ENDINGS = {
    "@contentful/rich-text-from-markdown 16.2": f"{STEPS}\n\n{STRUCK}",  # it has no node for a block of code
    "prosemirror-markdown 1.13": f"{STEPS}\n\n{CODE}\n\n- Never \\~\\~reuse\\~\\~ a cursor",  # and this no such mark
    "@editorjs/editorjs 2.31": "1. Call with **care**\n   1. See [the guide](https://site.example/guide)\n\n"
    "```\nif (more)\n  next()\n```\n\n| Cursor | Lasts |\n|---|---|\n| next | 10 min |",
}


@pytest.mark.parametrize("library", RICH_TEXT)
def test_rich_text(library):
    ending = OTHER_ENDINGS.get(library, f"{STEPS}\n\n{CODE}\n\n{STRUCK}")
    assert extract(shell(next_data(RICH_TEXT[library]))).markdown == f"# Paging\n\n{FIRST}\n\n## Expiry\n\n{ending}"


def test_blocks_of_no_known_library():
    blocks = [{"type": "paragraph", "text": f"{FIRST} {SECOND}"}, {"type": "list", "items": ["a < b", {"text": "c"}]}]
    assert extract(shell(next_data(blocks))).markdown.endswith("- a < b\n- c")


KEYS = st.sampled_from(re.findall(r"\w+", "type data items content text marks markDefs _key listItem format className"))
VALUES = st.recursive(
    st.sampled_from([None, 4, True, "link", "table", "list", "code", "language-c"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(VALUES)
def test_any_block_leaves_the_text_before_it(block):
    assert FIRST in extract(shell(next_data([{"type": "paragraph", "text": f"{FIRST} {SECOND}"}, block]))).markdown


def test_markdown_source_keeps_its_structure():
    source = f"{FIRST}\n\n1. Call `list_all` with **care**\n   - see [this](/a_b)\n\n"
    source += "```js\nif (a < b)\n  *c\n```\n\n| A | B |\n|---|---|\n| 1 | 2 |"
    markdown = extract(shell(next_data(source)), "https://site.example/", whole=True).markdown
    assert source.replace("(/a_b)", "(https://site.example/a_b)") in markdown


def test_text_row_is_measured_in_bytes():
    text = "$5 café crème. " + FIRST
    rows = (f"5:T{len(text.encode()):x},{text}", "0:" + json.dumps(element("p", children=["$5", " $$6"])) + "\n")
    assert text in extract(shell(flight(*rows))).markdown


def test_visible_text_is_not_repeated():
    page = extract(f"<main><h1>Paging</h1>{HTML}</main>{next_data(HTML)}")
    assert page.markdown.count(FIRST) == 1
    assert page.notes == []


def test_teaser_gives_way_to_the_whole_text():
    page = extract(
        f"<main><h1>Paging</h1><p>{FIRST}</p></main>{next_data(HTML + f'<p>{SECOND[::-1]} {FIRST[9:]}</p>')}"
    )
    assert page.markdown.count(FIRST) == 1
    assert SECOND in page.markdown


def test_interface_strings_are_no_content():
    assert extract(shell(next_data(None))).wall == "shell"


def test_state_returned_by_a_function():
    state = f"(function(a,b){{return {{layout:a,ready:!0,data:[{{title:'Paging',body:'{HTML}',next:void 0}}]}}}}(1,2));"
    script = "<script>window.__NUXT__=" + state.replace("'", '"') + "</script>"
    assert extract(shell(script)).markdown == f"# Paging\n\n{MARKDOWN}"


def test_sections_with_short_sentences():
    sections = [{"heading": "Expiry", "paragraphs": [SECOND, "Plan for it."]}]
    page = extract(shell(next_data({"intro": FIRST, "sections": sections})))
    assert page.markdown == f"# Paging\n\n{MARKDOWN}\n\nPlan for it."


@pytest.mark.parametrize("shown", ["Please enable JavaScript to read on.", FIRST, FIRST[:70] + "…"])
def test_notice_or_teaser_gives_way_to_the_article(shown):
    around = "<p>By staying here you agree to the measuring of visits, which you can refuse at any time you like.</p>"
    page = extract(f"<main><h1>Paging</h1><p>{shown}</p></main>{around}{next_data(HTML)}", selector="main")
    assert page.markdown == f"# Paging\n\n{MARKDOWN}"


def test_what_the_server_drew_is_not_replaced_by_its_source():
    shown = "A queue holds at most ten thousand jobs, and refuses the next one."
    source = (
        f"import {{Tabs}} from 'components'\n\n# Limits\n\n{shown}\n\n```sh\nqueue limits\n```\n\n"
        + "<Tabs.Tab />\n" * 3
    )
    data = json.dumps({"props": {"pageProps": {"source": source + "Some more words that a widget shows. " * 9}}})
    html = f"<main><h1>Limits</h1><p>{shown}</p><pre>queue limits</pre></main>"
    page = extract(f'{html}<script id="__NEXT_DATA__" type="application/json">{data}</script>')
    assert (page.markdown, page.notes) == (f"# Limits\n\n{shown}\n\n```\nqueue limits\n```", [])


def test_a_note_tells_of_text_that_was_cut():
    posts = [{"html": f"<p>{number} {FIRST * 100}</p>"} for number in range(250)]
    page = extract(shell(f'<script type="application/json">{json.dumps(posts)}</script>'))
    assert f"0 {FIRST}" in page.markdown
    assert f"249 {FIRST}" not in page.markdown
    assert "the end of the text may be missing" in page.notes[-1]
