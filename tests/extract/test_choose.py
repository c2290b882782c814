"""What is kept and what goes, on small pages in markup that the model was not trained on."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from turbohtml import parse

from webpith.content.html import extract
from webpith.content.html.choose.outline import Outline

URL = "https://site.example/a/page"
TOPICS = ["Pricing plans", "Customer stories", "Open positions", "Status board", "Partner list", "Brand assets"]
LINKS = [f'<a href="/{topic.split()[0].lower()}/">{topic}</a>' for topic in TOPICS]
ROW, LIST = " ".join(LINKS), "<ul>" + "".join(f"<li>{link}</li>" for link in LINKS) + "</ul>"
RIGHTS = "Made by volunteers and hosted by our sponsors"
COOKIES = "We store small files on your device to count visits, and you can change your mind at any time in settings."
BOILERPLATE = [*TOPICS, RIGHTS, COOKIES]
FRAMES = {
    "landmarks": f"<header><nav>{ROW}</nav></header><aside>{LIST}</aside><main>{{}}</main>"
    f"<footer><p>{RIGHTS}</p></footer><div class=cookie-banner><p>{COOKIES}</p><button>OK</button></div>",
    "classes": f"<div id=top>{ROW}</div><div class=wrap><div class=sidebar>{LIST}</div><div class=content>{{}}</div>"
    f"</div><div class=footer>{RIGHTS}</div><div id=gdpr>{COOKIES} <a href=#>Fine</a></div>",
    "no hints": f"<div>{ROW}</div><div><div>{LIST}</div><div>{{}}</div></div><div><small>© {RIGHTS}</small></div>",
    "flat": f"<div class=nav>{ROW}</div>{{}}<hr><address>© {RIGHTS}</address>",
    "table": f"<table><tr><td colspan=2>{ROW}<tr><td>{'<br>'.join(LINKS)}<td>{{}}"
    f"<tr><td colspan=2><font size=1>© {RIGHTS}</font></table>",
    "notice without a name": f"<div>{ROW}</div><main>{{}}</main><footer>{RIGHTS}</footer>"
    f"<div class='fixed bottom-0'><p>{COOKIES}</p><button>Accept</button></div>",
    "sidebar last": f"<div class=document><div class=body>{{}}</div><div role=navigation>{LIST}</div></div>",
    "menus within main": f"<div class=consent><p>{COOKIES}</p></div><main><nav>{LIST}</nav><div>{{}}</div>"
    f"<div class=pagination>{LINKS[0]} {LINKS[1]}</div><footer>{RIGHTS}</footer></main>",
}
INTRO = "<p>A pool keeps a few connections open between requests, so that most calls need no handshake at all.</p>"
OUTRO = "<p>Close the pool when the program ends, or the server will hold its half of each connection for a while.</p>"
POSTS = [
    ("marta_k", "Since the upgrade my pool hangs after about an hour. Nothing shows in the log. Has anyone seen this?"),
    ("olle", "The idle limit is now counted in seconds, not in minutes, so your old value closes everything at once."),
    ("jun88", "Same here."),
    ("marta_k2", "That was it, thanks!"),
]


def thread(post):
    return "".join(post.format(name=name, text=text, n=n) for n, (name, text) in enumerate(POSTS))


SAID = [part for post in POSTS for part in post]
CONTENTS = {
    "one line": ("<p>The token has expired.</p>", ["The token has expired."]),
    "code": (
        f"{INTRO}<h2>Usage</h2><pre>pool.open()</pre><p>Or:</p><pre>with pool: pass</pre>",
        ["A pool keeps", "## Usage", "pool.open()", "Or:", "with pool: pass"],
    ),
    "table": (
        f"{INTRO}<table><tr><th>Size<th>Hits<tr><td>4<td>71%<tr><td><a href=/big>16</a><td>93%</table>",
        ["Size", "Hits", "71%", "[16]", "93%"],
    ),
    "list": (
        f"{INTRO}<ol><li>Install it.<li><a href=/keys>Get a key</a><li>Run.<ul><li>Fast<li>Slow</ul></ol>{OUTRO}",
        ["Install it.", "Get a key", "Run.", "Fast", "Slow", "Close the pool"],
    ),
    "callout": (
        f"{INTRO}<aside class='callout warning'><p class=title>Careful</p><p>Never share it.</p></aside>{OUTRO}",
        ["Careful", "Never share it."],
    ),
    "figure": (
        f"{INTRO}<figure><img src=/p.png alt=Pool><figcaption>Four idle sockets</figcaption></figure>{OUTRO}",
        ["/p.png", "Four idle sockets"],
    ),
    "definitions": (
        "<dl><dt><code>open(size)</code><dd>Open the pool.<dt><code>close()</code><dd>Close it.</dl>",
        ["open(size)", "Open the pool.", "close()", "Close it."],
    ),
    "index": (
        "<p>The chapters of this guide.</p><ul>"
        + "".join(f"<li><a href=ch{n}.html>Chapter {n} on pools</a>" for n in range(12))
        + "</ul>",
        ["The chapters", "Chapter 0 on", "Chapter 11 on"],
    ),
    "japanese": ("<p>接続は再利用されます。</p><p>終了時に閉じてください。</p>", ["再利用されます", "閉じてください"]),
    "arabic": (
        "<p dir=rtl>انتهت صلاحية الرمز.</p><p dir=rtl>اطلب رمزا جديدا ثم أعد المحاولة.</p>",
        ["انتهت", "المحاولة"],
    ),
    "board thread": (
        thread(
            "<div class='post bg{n}'><dl class=postprofile><dt><a class=username href=/m?u={n}>{name}</a>"
            "<dd>Posts: 1{n}</dl><div class=postbody><div class=content>{text}</div></div></div>"
        ),
        SAID,
    ),
    "issue thread": (
        thread(
            "<div class=timeline-comment><div class=head><a class=author href=/{name}>{name}</a> commented "
            "<time>May {n}</time></div><div class=comment-body><p>{text}</p></div></div>"
        ),
        SAID,
    ),
    "crawler thread": (
        thread(
            "<div id=post_{n} class='topic-body crawler-post'><div class=crawler-post-meta><span class=creator "
            "itemprop=author><a href=/u/{name}><span itemprop=name>{name}</span></a></span> <time>May {n}</time></div>"
            "<div class=post itemprop=text><p>{text}</p></div><div><span class=post-likes>{n} Likes</span></div></div>"
        ),
        SAID,
    ),
    "nested thread": (
        thread("<div class=comment><p class=byline><a href=/~{name}>{name}</a> {n}h ago<div class=md><p>{text}</div>")
        + "</div>" * len(POSTS),
        SAID,
    ),
    "table thread": (
        "<table>"
        + thread(
            "<tr><td><span class=name><b>{name}</b></span><td><span class=postbody>{text}</span><tr><td colspan=2>"
        )
        + "</table>",
        SAID,
    ),
    "wiki": (
        f"<div class=mw-parser-output><table class=infobox><tr><th>Kind<td>Cache<tr><th>Since<td>1998</table>{INTRO}"
        "<h2>History</h2><p>It began as a patch.<sup class=reference><a href=#cite_note-1>[1]</a></sup></p>"
        "<h2>References</h2><div class=reflist><ol class=references>"
        "<li id=cite_note-1>Mailing list, May 1998.</ol></div></div>",
        ["Since", "1998", "It began as a patch.", "Mailing list, May 1998."],
    ),
    "formula": (
        f"{INTRO}<div class=math-display><math display=block alttext='n = r t'><mi>n</mi></math></div><p>Round up.</p>",
        ["n = r t", "Round up."],
    ),
    "signature": (
        "<div class=member><h3 class=name>open</h3><div class=signature>open(size: int)</div><p>Open it.</p></div>"
        "<div class=member><h3 class=name>close</h3><div class=signature>close(now: bool)</div><p>Shut it.</p></div>",
        ["open(size: int)", "Open it.", "close(now: bool)", "Shut it."],
    ),
    "aside": (f"{INTRO}<aside><p>Pools are older than threads.</p></aside>{OUTRO}", ["older than threads"]),
    "details": (f"{INTRO}<details><summary>Why?</summary><p>It is quicker.</p></details>", ["Why?", "It is quicker."]),
    "plain thread": (thread("<article><header><b>{name}</b></header><p>{text}</p></article>"), SAID),
}


def page(content, frame="landmarks"):
    return "<!doctype html><title>Pools | Tool</title><body>" + FRAMES[frame].format(f"<h1>Pools</h1>{content}")


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("kind", CONTENTS)
def test_content_stays_and_boilerplate_goes(kind, frame):
    content, wanted = CONTENTS[kind]
    result = extract(page(content, frame), URL)
    assert [text for text in ["# Pools", *wanted] if text not in result.markdown] == []
    assert [text for text in BOILERPLATE if text in result.markdown] == []
    assert result.notes == []


def test_a_long_thread_keeps_every_post_with_its_author():
    posts = [(f"user{n}x", f"Reply {n}. " + POSTS[n % 4][1] * (1 + n % 3)) for n in range(60)]
    html = "".join(
        f"<article class='message message--post'><div class=message-user><a class=username href=/members/{name}>{name}"
        f"</a><div>Member</div></div><div class=message-body><div class=bbWrapper>{text}</div></div>"
        "<div class=actions><a href=/like>Like</a> <a href=/reply>Quote</a></div></article>"
        for name, text in posts
    )
    markdown = extract(page(html), "https://forum.example/threads/pools.12/").markdown
    assert [name for name, text in posts if name not in markdown or text not in markdown] == []


REPLY = "<li class='comment {}'><a class=author href=/u/{{name}}>{{name}}</a><div class=comment-body><p>{{text}}</div>"


def test_a_short_blog_post_is_not_drowned_by_its_comments():
    comments = f"<div class=comments-area><ol class=comment-list>{thread(REPLY.format('depth-1')) * 20}</ol></div>"
    result = extract(page(f"<div class=entry-content>{INTRO}{OUTRO}{INTRO}</div>{comments}"), URL)
    assert "Close the pool" in result.markdown
    assert "Same here" not in result.markdown
    assert "80 comments" in result.notes[0] and "words of other text" in result.notes[0]


def test_replies_on_a_help_forum_stay():
    replies = f"<ul class=comment-list>{thread(REPLY.format('reply'))}</ul>"
    markdown = extract(page(f"<div class=post-body>{INTRO}{OUTRO}{INTRO}</div>{replies}"), URL).markdown
    assert [text for text in SAID if text not in markdown] == []


def test_a_huge_page_keeps_its_middle_and_loses_its_menus():
    markdown = extract(page("".join(f"<p>Line {n} of a very long log." for n in range(17_000))), URL).markdown
    assert markdown.count("very long log") == 17_000
    assert [text for text in BOILERPLATE if text in markdown] == []


def test_code_that_is_left_out_is_named_and_whole_gets_it():
    html = page(INTRO * 3 + OUTRO) + "<footer><div class=widget><pre>curl site.example/newsletter</pre></div></footer>"
    result = extract(html, URL)
    assert "curl" not in result.markdown
    assert len(result.notes) == 1
    assert "1 code block" in result.notes[0]
    assert "whole" in result.notes[0]
    assert "curl" in extract(html, URL, whole=True).markdown


def test_a_page_of_nothing_but_boilerplate_is_not_empty():
    assert extract(f"<nav>{LIST}</nav><footer>{RIGHTS}</footer>", URL).markdown


def test_loose_paragraphs_stay_apart_when_what_stood_between_them_goes():
    before, after = INTRO[3:-4], OUTRO[3:-4]
    assert f"{before}\n\n{after}" in extract(page(f"{before}<nav class=share>{ROW}</nav>{after}"), URL).markdown


def test_a_very_long_reference_page_is_whole():
    entry = "<h2>call_{0}</h2><p>Returns item {0} of the pool, or waits until one is free.</p><pre>call_{0}()</pre>"
    markdown = extract(page("".join(map(entry.format, range(3000)))), URL).markdown
    assert [markdown.count(part) for part in ("## call", "Returns item", "()\n```")] == [3000] * 3


def test_deep_nesting():
    assert "Close the pool" in extract(page("<div><ul><li>x" * 2000 + OUTRO), URL).markdown


TAGS = ["div", "p", "a href=/x", "ul", "li", "nav", "h1", "table", "td", "pre", "span class=author", "br", "figure"]
PIECES = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "word ", "| ", "字", INTRO, ROW]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_page_with_text_gives_some_of_that_text(html):
    chosen, whole = extract(html, URL).text, extract(html, URL, whole=True).text
    assert bool(chosen.strip()) == bool(whole.strip())
    assert set(chosen) - set(" \n\t") <= set(whole)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_each_element_of_an_outline_spans_the_text_that_it_holds(html):
    outline = Outline(parse(html).find("body"))
    for element, start, stop in zip(outline.elements, outline.run_starts, outline.run_stops, strict=True):
        assert "".join("".join(outline.texts[start:stop]).split()) == "".join(element.text.split())


@pytest.mark.parametrize(
    ("file", "menu"),
    [
        ("python3.11/html/library/http.cookies.html", "Report a Bug"),
        ("python3.11/html/library/index.html", "Show Source"),
        ("postgresql-doc-15/html/sql-select.html", "Home"),
        ("python-django-doc/html/topics/db/queries.html", "Quick search"),
        ("git/html/git-rebase.html", "Last updated"),
    ],
)
def test_real_manuals_lose_no_code_and_hardly_a_word(file, menu):
    path = Path("/usr/share/doc", file)
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    chosen, whole = (extract(path.read_bytes(), URL, whole=whole) for whole in (False, True))
    assert chosen.markdown.count("```") == whole.markdown.count("```")
    paragraphs = [text for text in whole.text.split("\n") if len(text) > 150 and "Copyright" not in text]
    assert [text for text in paragraphs if text not in chosen.text] == []
    assert menu not in chosen.text
    assert chosen.notes == []
