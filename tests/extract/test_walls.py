"""Shells, challenges and walls are named, and pages that only speak of them are not."""

import gzip

import pytest
from servers import SHARED

from webpith.content.html import extract

APP = '<script src="/app.js"></script>'
TEASER = "<h1>Rates rise</h1><p>The central bank raised its main rate on Tuesday, the third rise this year.</p>"
# The vendors' ids and script names are as seen in block pages saved in public repositories.
WALLS = {
    "empty root": ("shell", f'<title>App</title><div id="root"></div>{APP}'),
    "root under a menu": ("shell", f'<nav><a href="/a">A</a></nav><div id="app"></div><footer>© Us</footer>{APP}'),
    "loading": ("shell", f'<div id="main"><p>Loading…</p></div>{APP}'),
    "inline script": ("shell", "<h1>Docs</h1><div id=app></div><script>draw()</script>"),
    "plea": ("shell", f"<noscript>You need to enable JavaScript to run this app.</noscript><my-app></my-app>{APP}"),
    "Cloudflare": (
        "challenge",
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>"
        "<script>window._cf_chl_opt={cType:'managed'}</script>",
    ),
    "Cloudflare, in German": (
        "challenge",
        "<title>Nur einen Moment…</title><h1>site.example</h1><p>Bestätigen Sie, dass Sie ein Mensch sind, indem Sie "
        "die unten stehende Aktion ausführen.</p><script>window._cf_chl_opt={}</script>",
    ),
    "Cloudflare block": (
        "challenge",
        "<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1><h2>Why?</h2>"
        "<p>This website is using a security service to protect itself from online attacks.</p>",
    ),
    "DataDome": (
        "challenge",
        '<p id="cmsg">Please enable JS and disable any ad blocker</p><script src="https://ct.captcha-delivery.com/c.js"></script>',
    ),
    "PerimeterX": ("challenge", '<title>Access to this page has been denied</title><div id="px-captcha"></div>'),
    "Akamai": (
        "challenge",
        '<title>Access Denied</title><h1>Access Denied</h1>You don\'t have permission to access "/a" on this server.'
        "<p>Reference #18.1</p>",
    ),
    "Anubis": (
        "challenge",
        "<title>Making sure you're not a bot!</title><h1>Making sure you're not a bot!</h1>"
        '<script id="anubis_challenge" type="application/json">{}</script>',
    ),
    "Incapsula": ("challenge", '<iframe src="/_Incapsula_Resource?a=1">Request unsuccessful.</iframe>'),
    "AWS WAF": ("challenge", '<script>window.gokuProps={}</script><div id="challenge-container"></div>'),
    "plain captcha": (
        "challenge",
        '<h1>One more step</h1><p>Please verify you are human.</p><div class="h-captcha"></div>',
    ),
    "consent": (
        "consent",
        "<title>Before you continue</title><h1>Before you continue to Video</h1><p>We use cookies and data to deliver "
        "our services.</p><form><button>Reject all</button><button>Accept all</button></form>",
    ),
    "consent alone": (
        "consent",
        "<title>Daily News</title><h1>We value your privacy</h1><p>We and our partners use cookies to show you "
        "advertising. You must choose before you can read on.</p><button>Accept all</button>",
    ),
    "login form": ("login", "<title>Sign in · Forge</title><form><input name=u><input type=password></form>"),
    "login demand": (
        "login",
        "<title>Forum</title><p>You must be logged in to view this topic.</p><a href=/in>Log in</a>",
    ),
    "paywall": ("paywall", f"<article>{TEASER}<div><p>Subscribe to continue reading.</p></div></article>"),
    "declared paywall": (
        "paywall",
        f'<script type="application/ld+json">{{"@type":"NewsArticle","isAccessibleForFree":"False"}}</script>{TEASER}',
    ),
}
PAGES = {
    "one sentence": f"<p>The service is up.</p>{APP}",
    "one word": f'<div id="app"><h1>OK</h1></div>{APP}',
    "no scripts": "<title>Nothing here</title>",
    "index of links": "<ul>" + "".join(f'<li><a href="/{n}">Part {n}</a>' for n in range(9)) + f"</ul>{APP}",
    "one link": f'<a href="/a">Part one</a>{APP}',
    "comments need scripts": f"<h1>Up</h1><p>The service is up.</p><div>Enable JavaScript to comment.</div>{APP}",
    "empty widget": f'<h1>E4107</h1><p>上传凭证已过期。</p><div id="app"></div>{APP}',
    "notes on challenges": "<h1>Bots</h1><p>Some sites ask you to verify you are human.</p><p>We never do.</p>",
    "an image": f'<img src="comic.png" alt="A comic">{APP}',
    "about loading": f"<h1>Loading data</h1><p>Call load first.</p>{APP}",
    "about captchas": "<title>Why sites ask you to verify you are human</title><article>"
    "<h1>Why sites ask you to verify "
    'you are human</h1><p>"Checking your browser before accessing" is their usual excuse.</p></article>',
    "titled like a challenge": "<title>CAPTCHA - Glossary</title><h1>CAPTCHA</h1><p>A test that asks you to prove that "
    f"you are human, often with pictures of traffic lights.</p>{APP}",
    "form with a captcha": "<h1>Contact</h1><form><input type=email><p>Confirm you are not a robot.</p></form>",
    "watched by Cloudflare": f'{TEASER}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
    "about signing in": "<title>Sign in</title><h1>Sign in</h1><p>To sign in, run this:</p><pre>tool login</pre>",
    "login box aside": f"{TEASER}<aside><h2>Log in</h2><input type=password></aside>",
    "login to comment": f"{TEASER}<p>You must be logged in to post a comment.</p>",
    "cookie notice": f'{TEASER}<div class="cookie"><p>We use cookies.</p><button>Accept all</button></div>',
}


@pytest.mark.parametrize("name", WALLS)
def test_wall(name):
    wall, html = WALLS[name]
    assert extract(html, "https://site.example/a").wall == wall


@pytest.mark.parametrize("name", PAGES)
def test_no_wall(name):
    assert extract(PAGES[name], "https://site.example/a").wall is None


def test_recorded_search_pages():
    paths = sorted((SHARED / "captures/search").glob("*/*.html.gz"))
    if not paths:
        pytest.skip("the recorded pages are not beside the project")
    kinds = {"blocked": "challenge", "js-challenge": "challenge", "js-wall": "shell", "consent": "consent"}
    found = {f"{p.parent.name}/{p.name}": extract(gzip.decompress(p.read_bytes())).wall for p in paths}
    assert found == {name: next((wall for kind, wall in kinds.items() if kind in name), None) for name in found}


def test_real_pages_are_no_walls():
    paths = sorted((SHARED / "pages").glob("*/*.html.gz"))[::12]
    if not paths:
        pytest.skip("the labelled pages are not beside the project")
    assert [path.name for path in paths if extract(gzip.decompress(path.read_bytes()), whole=True).wall] == []
