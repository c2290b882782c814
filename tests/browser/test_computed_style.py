"""In the browser, the computed style decides what is hidden or struck out."""

import pytest
from servers import Answer, article

pytestmark = pytest.mark.asyncio(loop_scope="module")

HIDDEN = [
    "display: none",
    "visibility: hidden",
    "opacity: 0",
    "color: var(--paper)",
    "color: oklch(100% 0 0)",
    "color: rgb(0 0 0 / 1%)",
    "color: navy; background: navy",
    "font-size: calc(1em / 10)",
    "position: absolute; left: -600px",
    "position: fixed; top: -90px",
    "text-indent: -700px",
    "position: absolute; clip: rect(0 0 0 0)",
    "height: 0; overflow: hidden",
]
SHOWN = [
    "color: white; background: navy",
    "color: white; text-shadow: 0 0 2px black",
    "color: transparent; background: linear-gradient(red, blue); background-clip: text",
    "position: relative; left: -20px",
    "opacity: 0; transition: opacity 1s",
]


async def test_linked_stylesheet(shared, site):
    styles = [*HIDDEN, *SHOWN]
    rules = "".join(f".s{number} {{ {style} }}" for number, style in enumerate(styles))
    rules += ":root { --paper: #fff } .old { text-decoration: line-through } .hidden { color: red }"
    rules += ".shade { position: absolute; z-index: -1; width: 100%; height: 50px; background: black }"
    site["/site.css"] = Answer(rules, type="text/css")
    body = "".join(f"<p class=s{number}>This is set in {style}.</p>" for number, style in enumerate(styles))
    body += "<p>The key is <span class=old>not</span> needed.</p><p class=hidden>Only its name hides it.</p>"
    body += "<div><div class=shade></div><p style='color: white'>White on a dark neighbour.</p></div>"
    body += "<div class=s1>Its own text is hidden. <p style='visibility: visible'>A part shows anyway.</p></div>"
    body += "<div class=s12><p style='position: fixed; top: 0; right: 0'>It escapes the clipping.</p></div>"
    body += "<button aria-controls=more>Is there more?</button><div id=more class=s0>A click shows this.</div>"
    url = site.add("/", "<link rel=stylesheet href=/site.css>" + article("Relay", "It keeps each delivery.", body))
    [page] = await shared.fetch(url, via="browser", whole=True)
    assert [style for style in styles if f"set in {style}." in page.content] == SHOWN
    for text in ("is ~~not~~ needed", "Only its name", "White on a dark", "A click shows this"):
        assert text in page.content
    assert "hidden text" in page.notes[0]

    used = await shared.use(url)
    assert [style for style in styles if f"set in {style}." in used.content] == SHOWN
    for content in (page.content, used.content):
        assert "A part shows" in content and "It escapes" in content and "Its own text" not in content


async def test_use_keeps_the_names_of_icons_and_leaves_the_page_as_it_was(shared, site):
    site["/frame"] = "<p>Framed <span style='opacity: 0'>and unseen</span>"
    body = """<style>.faint { color: #fefefe } .away { position: absolute; left: -900px }</style>
    <p>It is <span class=faint>not</span> needed, <b class=faint>unseen <i style='color: red'>not</i></b> ever.</p>
    <p>First <a href=/ class=faint>unseen</a> <button>Edit</button><p>Second <button>Edit</button>
    <p id=later style='opacity: 0'>Saved.</p><iframe src=/frame></iframe>
    <button onclick='later.style.opacity = 1'><span class=away>Save</span></button>"""
    page = await shared.use(site.add("/", body))
    assert page.content.startswith("It is needed, not ever.") and "Framed" in page.content
    assert "unseen" not in page.content and "Saved" not in page.content
    page = await shared.use(page.id, steps=["click Save", "click Edit"])
    assert page.content == "Saved." and "First Edit" in page.error.detail
