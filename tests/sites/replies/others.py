import json

from servers import Answer
from sites.replies.case import Case, text

PLAYER = {
    "playabilityStatus": {"status": "OK"},
    "videoDetails": {
        "title": "On retries",
        "author": "Ana",
        "lengthSeconds": "200",
        "shortDescription": "A talk.\n0:00 Intro\n1:30 - Caps",
    },
    "captions": {
        "playerCaptionsTracklistRenderer": {
            "captionTracks": [
                {"baseUrl": "https://www.youtube.com/api/timedtext?lang=de&fmt=srv3", "languageCode": "de-DE"},
                {"baseUrl": "https://www.youtube.com/api/timedtext?lang=asr", "languageCode": "en", "kind": "asr"},
                {"baseUrl": "https://www.youtube.com/api/timedtext?lang=en&fmt=srv3", "languageCode": "en"},
            ]
        }
    },
}
CAPTIONS = (
    '<transcript><text start="1.5" dur="2">It&amp;#39;s a</text><text start="4" dur="2">short\ntalk.</text>'
    '<text start="40" dur="2">Later on.</text><text start="91" dur="2">Set a cap.</text></transcript>'
)
FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2603.00007v2</id><title>Bounded
  Retries</title><summary>We bound $n$ retries.</summary><published>2026-03-04T10:00:00Z</published>
<author><name>Ana A</name></author><author><name>Bo B</name></author><category term="cs.DC"/></entry></feed>"""
ABSTRACT_PAGE = """<!DOCTYPE html><title>[2603.00007] Bounded Retries</title>
<meta property="og:url" content="https://arxiv.org/abs/2603.00007v2">
<meta name="citation_title" content="Bounded Retries"><meta name="citation_abstract" content="We bound $n$ retries.">
<meta name="citation_author" content="A, Ana"><meta name="citation_author" content="B, Bo">
<meta name="citation_date" content="2026/03/04"><meta name="citation_online_date" content="2026/05/06">
<table><tr><td class="tablecell label">Comments:</td>
<td class="tablecell comments">Code at <a href="https://code.example/relay">this https URL</a></td></tr>
<tr><td class="tablecell label">Subjects:</td><td class="tablecell subjects"><span>Computing (cs.DC)</span></td></tr>
<tr><td class="tablecell label">Report&nbsp;number:</td><td class="tablecell jref">TR-1</td></tr>
<tr><td class="tablecell label">Journal&nbsp;reference:</td><td class="tablecell jref">Relays 7</td></tr></table>"""
PARSOID = """<!DOCTYPE html><html><head><base href="//en.wikipedia.org/wiki/"><title>Backoff</title></head>
<body class="mw-parser-output"><section data-mw-section-id="0"><p>A <a href="./Delay" title="Delay">delay</a> of
<span class="mwe-math-element"><span style="display: none;"><math><semantics><mi>x</mi>
<annotation encoding="application/x-tex">{\\displaystyle 2^{n}}</annotation></semantics></math></span>
<img class="mwe-math-fallback-image-inline" aria-hidden="true" alt="{\\displaystyle 2^{n}}" src="/math.svg"></span>
seconds.<sup class="mw-ref reference" id="cite_ref-1" typeof="mw:Extension/ref"><a href="./Backoff#cite_note-1">
<span class="mw-reflink-text">[1]</span></a></sup></p></section><section><h2 id="In_use">In use</h2>
<table class="wikitable"><tr><th>Try</th><th>Wait</th></tr><tr><td>1</td><td>2 s</td></tr></table>
<div class="mw-highlight mw-highlight-lang-python"><pre>def wait(n):\n    return 2**n</pre></div></section>
<h2 id="References">References</h2><ol class="mw-references references"><li id="cite_note-1">
<span class="mw-cite-backlink"><a href="./Backoff#cite_ref-1">↑</a></span>
<span class="mw-reference-text reference-text">A handbook.</span></li></ol>
<div class="navbox">Other topics</div></body></html>"""
WIKI = "# Page: Overview\n\n# Overview\n\nRelay delivers.\n\n# Page: Retry Policy\n\n## Caps\n\nFive tries."


def deepwiki(request, wiki=WIKI):
    message = request.json
    if message["method"] != "initialize" and request.headers["mcp-session-id"] != "s1":
        return Answer("", 400)
    if "id" not in message:
        return Answer("", 202)
    call = message["params"]
    words = {"read_wiki_contents": wiki, "ask_wiki_question": "It stops after five."}.get(call.get("name"), "")
    result = {"tools": [{"name": "ask_wiki_question"}], "content": [{"type": "text", "text": words}]}
    event = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})
    return Answer(
        f": ping\r\n\r\nevent: message\r\ndata: {event}\r\n\r\n",
        headers={"mcp-session-id": "s1"},
        type="text/event-stream",
    )


OTHER_CASES = {
    "youtube": Case(
        "youtube",
        "https://youtu.be/abcdefghijk",
        {
            "www.youtube.com/youtubei/v1/player?key=K1": PLAYER,
            "www.youtube.com/watch": '<script>{"INNERTUBE_API_KEY":"K1"}</script>',
            "www.youtube.com/api/timedtext?lang=en": text(CAPTIONS, "text/xml"),
            "www.youtube.com/api/timedtext?lang=de": text(
                '<transcript><text start="1" dur="2">Ein Vortrag.</text></transcript>', "text/xml"
            ),
        },
        [
            "# On retries",
            "- 1:30 Caps",
            "### Intro",
            "[0:01] It's a short talk.\n\n[0:40] Later on.",
            "### Caps",
            "[1:31] Set a cap.",
            "A talk.",
        ],
    ),
    "arxiv": Case(
        "arxiv",
        "https://arxiv.org/abs/2603.00007",
        {"arxiv.org/abs/2603.00007": ABSTRACT_PAGE},
        [
            "# Bounded Retries",
            "Ana A, Bo B",
            "2603.00007v2 · 2026-03-04 · revised 2026-05-06",
            "https://code.example/relay",
            "cs.DC",
            "Journal: Relays 7",
            "https://arxiv.org/pdf/2603.00007v2",
            "We bound $n$ retries.",
        ],
    ),
    "wikipedia": Case(
        "wikipedia",
        "https://en.m.wikipedia.org/wiki/Backoff",
        {"en.wikipedia.org/w/rest.php/v1/page/Backoff/html": PARSOID},
        [
            "# Backoff",
            "[delay](https://en.wikipedia.org/wiki/Delay)",
            "2^{n}",
            "## In use",
            "| 1 | 2 s |",
            "def wait(n):\n    return 2**n",
        ],
    ),
    "openlibrary": Case(
        "openlibrary",
        "https://openlibrary.org/works/OL7W/The_Relay",
        {
            "openlibrary.org/works/OL7W.json": {
                "title": "The Relay",
                "description": {"value": "A novel."},
                "authors": [{"author": {"key": "/authors/OL8A"}}],
            },
            "openlibrary.org/authors/OL8A.json": {"name": "Ana A"},
        },
        ["# The Relay", "Ana A", "A novel."],
    ),
    "sonarcloud measures": Case(
        "sonarcloud",
        "https://sonarcloud.io/summary/overall?id=relay",
        {
            "sonarcloud.io/api/measures/component": {
                "component": {
                    "measures": [{"metric": "coverage", "value": "81.5"}, {"metric": "security_rating", "value": "2.0"}]
                }
            }
        },
        ["coverage: 81.5%", "security_rating: B"],
    ),
    "sonarcloud issues": Case(
        "sonarcloud",
        "https://sonarcloud.io/project/issues?id=relay",
        {
            "sonarcloud.io/api/issues/search": {
                "paging": {"total": 1},
                "issues": [{"severity": "MAJOR", "component": "relay:a.py", "line": 3, "message": "Unused name"}],
            }
        },
        ["MAJOR · `a.py:3` · Unused name"],
    ),
    "context7": Case(
        "context7",
        "https://context7.com/acme/relay?topic=retries",
        {
            "context7.com/api/v2/context?libraryId=%2Facme%2Frelay&query=retries&type=txt": text(
                "### Cap retries\n\n```py\nRelay(tries=5)\n```"
            )
        },
        ["Cap retries", "Relay(tries=5)"],
    ),
    "deepwiki": Case(
        "deepwiki",
        "https://deepwiki.com/acme/relay",
        {"mcp.deepwiki.com/mcp": deepwiki},
        ["## Overview\n\nRelay delivers.", "## Retry Policy", "### Caps"],
    ),
}
