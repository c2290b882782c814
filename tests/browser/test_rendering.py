"""Pages that only a browser can read, in every format."""

import asyncio
import gzip
import re
import struct
import threading
import time
from pathlib import Path

import pytest
from servers import Answer, Site, article, redirect

pytestmark = pytest.mark.asyncio(loop_scope="module")

CHALLENGE = "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1><script>{}</script>"
PROSE = "The relay keeps each delivery for a week, and tries it again with a longer pause each time. " * 4


async def one(web, url, **options):
    [page] = await web.fetch(url, **options)
    return page


@pytest.mark.parametrize(
    "script",
    [
        "fetch('/data').then(r => r.text()).then(add)",
        "const x = new XMLHttpRequest(); x.open('GET', '/data'); x.onload = () => add(x.responseText); x.send()",
        "setTimeout(() => setTimeout(() => fetch('/data').then(r => r.text()).then(add), 700), 700)",
        "import('/lazy.js'); setTimeout(() => window.arrived || add('Gave up'), 1400)",
        "setInterval(() => fetch('/poll?at=' + Date.now()), 50); setTimeout(add, 400, 'Late text')",
        "const end = Date.now() + 900, left = () => end - new Date();"
        "(function wait() { left() > 0 ? setTimeout(wait, left()) : add('Late text') })()",
        "clearTimeout(setTimeout(add, 100, 'Gave up')); onload = () => add('Late text')",
        "new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(`Late text`), 150)'])))"
        ".onmessage = event => add(event.data)",
    ],
    ids=["fetch", "xhr", "timers", "import", "poll", "clock", "slow image", "worker"],
)
async def test_text_that_comes_late_to_a_page_that_looks_whole(shared, site, script):
    site["/data"] = Answer("Late text", delay=0.2)
    site["/lazy.js"] = Answer("window.arrived = true; add('Late text')", type="text/javascript", delay=0.3)
    site["/slow.png"] = Answer(b"", delay=60)
    add = "const add = text => document.querySelector('main').append(text);"
    url = site.add("/", article("Relay", PROSE, "<img src=/slow.png alt=Plan>") + f"<script>{add}{script}</script>")
    page = await one(shared, url, via="browser")
    assert (page.via, page.status, page.notes) == ("browser", 200, [])
    assert "Late text" in page.content
    assert "Gave up" not in page.content
    assert f"![Plan]({site.url}/slow.png)" in page.content


async def test_a_shell_goes_to_the_browser_and_its_site_is_remembered(shared, site, app):
    site["*"] = app("show('Drawn for ' + location.pathname)")
    first, second = await one(shared, site.url + "/one"), await one(shared, site.url + "/two")
    assert (first.via, second.via, first.title) == ("browser", "browser", "App")
    assert "Drawn for /two" in second.content
    assert [request.path for request in site.requests if request.path in ("/one", "/two")] == ["/one", "/one", "/two"]

    assert (await one(shared, site.add("/plain", article()))).via == "http"
    site.requests.clear()
    assert (await one(shared, site.add("/gone", Answer(app(""), 404)))).error.code == "not_found"
    assert len(site.requests) == 1


async def test_an_empty_page_is_waited_for(shared, site, app):
    url = site.add("/", app("root.textContent = 'Loading…'; setTimeout(show, 2000, 'At last')"))
    assert "At last" in (await one(shared, url)).content


async def test_a_page_that_stays_empty_is_an_error(shared, site, app):
    page = await one(shared, site.add("/", app("")))
    assert (page.error.code, page.content) == ("empty_shell", "")
    assert re.search("http: .* browser: ", page.error.message)


async def test_a_hash_route_chooses_the_page(shared, site, app):
    url = site.add("/", app("show('Route ' + location.hash)"))
    pages = await shared.fetch([url + "#/a", url + "#/b"])
    assert [page.content.split()[-1] for page in pages] == ["#/a", "#/b"]


async def test_a_challenge_is_passed_if_it_runs_and_an_error_if_not(shared, site):
    passing = CHALLENGE.format("setTimeout(() => { document.cookie = 'ok=1'; location.reload() }, 300)")
    site["/in"] = lambda seen: article("Inside") if seen.headers["Cookie"] == "ok=1" else Answer(passing, 403)
    site["/never"] = Answer(CHALLENGE.format(""), 403)
    site["/circle"] = Answer(CHALLENGE.format("setTimeout(() => location.reload(), 20)"), 503)
    passed, never, circle = await shared.fetch([f"{site.url}/{name}" for name in ("in", "never", "circle")])
    assert (passed.via, passed.status, passed.title) == ("browser", 200, "Inside")
    assert (never.error.code, never.status, never.content) == ("bot_challenge", 403, "")
    assert circle.error.code == "bot_challenge"


async def test_shadow_trees_and_frames_stand_in_their_places(shared, site):
    site["/sub/frame"] = "<p>Fourth, <a href=next>framed</a>.</p><iframe srcdoc='<p>Fifth, nested.</p>'></iframe>"
    site["/hidden"] = "<p>A tracker.</p>"
    body = (
        "<x-card><span slot=end>Second, slotted.</span><i>Unslotted.</i></x-card>"
        "<div><template shadowrootmode=open><p>Third, declared.</p></template></div>"
        "<iframe src=/sub/frame></iframe><iframe src=/hidden hidden></iframe><noscript>Turn scripts on.</noscript>"
    )
    shadow = "<p>First, closed.</p><p><slot name=end></slot></p>"
    script = (
        f"<script>document.querySelector('x-card').attachShadow({{mode: 'closed'}}).innerHTML = '{shadow}'</script>"
    )
    page = await one(shared, site.add("/", article("Parts", PROSE, body) + script), via="browser")
    assert re.findall(r"(\w+), \[?\w+[.\]]", page.content) == ["First", "Second", "Third", "Fourth", "Fifth"]
    assert f"({site.url}/sub/next)" in page.content
    assert not re.search("Unslotted|tracker|Turn scripts", page.content)


async def test_a_frame_is_waited_for_and_a_page_that_forbids_scripts_is_not(shared, site, app):
    site["/frame"] = app("setTimeout(show, 700, 'Drawn late, in a frame.')")
    site["/still"] = Answer(article("Still"), headers={"Content-Security-Policy": "sandbox"})
    urls = [site.add("/", "<frameset><frame src=/frame></frameset>"), site.url + "/still"]
    framed, still = await shared.fetch(urls, via="browser", timeout=30)
    assert "Drawn late, in a frame." in framed.content
    assert still.title == "Still"


async def test_text_html_and_aria(shared, site, app):
    url = site.add("/", app("show('See <a href=/café>naïve</a> <button>Send</button><input aria-label=Name>')"))
    text, html, aria = await asyncio.gather(*(one(shared, url, format=form) for form in ("text", "html", "aria")))
    assert "See naïve" in text.content
    assert "<h1>Built</h1>" in html.content
    assert "script" not in html.content
    for role in ('link "naïve"', 'button "Send"', 'textbox "Name"'):
        assert re.search(re.escape(role) + r".*\[ref=\w+\]", aria.content)


async def test_a_screenshot_loads_images_and_says_what_it_cut(shared, site, app):
    url = site.add("/", app("show('Tall')", "<img src=/photo.png><div style='height: 3000px'></div>"))
    page = await one(shared, url, format="screenshot")
    image = Path(page.path).read_bytes()
    assert (page.media_type, image[:4], struct.unpack(">II", image[16:24])) == ("image/png", b"\x89PNG", (1280, 1800))
    assert "whole=true" in page.notes[0]
    assert "/photo.png" in [request.path for request in site.requests]


async def test_wait_for(shared, site):
    script = "setTimeout(() => document.querySelector('main').innerHTML += '<p id=late>Worth the wait.', 2000)"
    late = site.add("/late", article("Relay", PROSE) + f"<script>{script}</script>")
    still = site.add("/still", article("Relay", PROSE))
    found, absent = await shared.fetch([late, still], wait_for="#late")
    assert "Worth the wait." in found.content
    assert found.notes == []
    assert "Nothing matched" in absent.notes[0]
    assert (await one(shared, still, wait_for="p[")).error.code == "invalid_argument"


@pytest.mark.parametrize("pane", ["", "height: 500px; overflow: auto"], ids=["window", "pane"])
async def test_scroll_loads_lazy_content(shared, site, pane):
    site["/more"] = lambda seen: f"<p style='height: 1500px'>{PROSE} Part {seen.query['n']}.</p>"
    script = """let n = 0; new IntersectionObserver(async ([sight]) => {
        if (sight.isIntersecting && n < 3)
            end.insertAdjacentHTML('beforebegin', await (await fetch('/more?n=' + ++n)).text())
    }).observe(end)"""
    body = f"<main style='{pane}'><h1>Feed</h1><p style='height: 2000px'>{PROSE}</p><hr id=end></main>"
    page = await one(shared, site.add("/", f"<!doctype html>{body}<script>{script}</script>"), scroll=True)
    assert re.findall(r"Part (\d)", page.content) == ["1", "2", "3"]


async def test_statuses_redirects_and_files(shared, site):
    site["/here"] = article("Here")
    download = Answer("a,b\n1,2\n", type="text/csv", headers={"Content-Disposition": "attachment"})
    routes = [
        redirect("/here"),
        "<script>location = '/here'</script>",
        "<meta http-equiv=refresh content='1;/here'>Moved",
    ]
    routes += [Answer("", 404), Answer("No", 401, {"WWW-Authenticate": "Basic"}), redirect("/5"), {"a": 1}, download]
    pages = await shared.fetch([site.add(f"/{n}", route) for n, route in enumerate(routes)], via="browser")
    assert [page.final_url for page in pages[:3]] == [site.url + "/here"] * 3
    assert [page.error.code for page in pages[3:6]] == ["not_found", "auth_required", "too_many_redirects"]
    assert [page.content for page in pages[6:]] == ['{"a": 1}', "a,b\n1,2\n"]
    assert not any("Authorization" in name for request in site.requests for name in request.headers)


async def test_dialogs_downloads_and_popups_do_not_get_in_the_way(shared, site, app):
    site["/file"] = Answer(b"x", type="application/zip")
    script = "alert(1); confirm(2); prompt(3); open('about:blank'); location = '/file'; show('Still here')"
    page = await one(shared, site.add("/", app(script)), via="browser")
    assert "Still here" in page.content
    assert page.notes[0].endswith(f"{site.url}/file")


@pytest.mark.parametrize("in_source", [True, False], ids=["served", "built"])
async def test_bypass_blocks_the_script_that_puts_up_a_paywall(shared, site, app, in_source):
    with Site() as vendor:
        wall = "document.querySelector('main').innerHTML = '<h1>Relay</h1><p>It begins. Subscribe to continue reading.'"
        page = article("Relay", PROSE) if in_source else app(f"show('{PROSE}')")
        url = site.add(
            "/", f"{page}<script src={vendor.add('/wall.js', Answer(wall, type='text/javascript'))}></script>"
        )
        page = await one(shared, url, via="browser", bypass=True)
    assert page.via == "bypass:no-scripts"
    assert PROSE.strip() in page.content


async def test_each_page_has_a_fresh_context(shared, site, app):
    url = site.add(
        "/", app("show(`Seen: [${document.cookie}${localStorage.x ?? ''}]`); document.cookie = localStorage.x = 'a=1'")
    )
    for _ in range(2):
        assert "Seen: []" in (await one(shared, url, via="browser", format="text")).content
    assert "Headless" not in str(site.requests[0].headers)


@pytest.mark.parametrize(("concurrency", "expected"), [(None, 4), (16, 8)])
async def test_pages_at_once(shared, site, concurrency, expected):
    full, seen_together = threading.Event(), []

    def hold(_):
        if len(site.requests) >= expected and not full.is_set():
            time.sleep(0.5)
            seen_together.append(len(site.requests))
            full.set()
        full.wait(60)
        return article()

    site["*"] = hold
    pages = await shared.fetch([f"{site.url}/{n}" for n in range(expected + 1)], via="browser", concurrency=concurrency)
    assert seen_together[0] == expected
    assert not any(page.error for page in pages)


async def test_a_broken_reply_is_tried_once_more(shared, site):
    site["/once"] = lambda _: article() if len(site.requests) > 1 else None
    assert (await one(shared, site.url + "/once", via="browser")).status == 200
    site.requests.clear()
    site["/busy"] = lambda _: article() if len(site.requests) > 1 else Answer("Busy.", 503)
    assert (await one(shared, site.url + "/busy", via="browser")).status == 200
    site["/always"] = lambda _: None
    assert (await one(shared, site.url + "/always", via="browser")).error.code == "broken_reply"


async def test_a_compressed_page_that_is_cut_is_an_error(shared, site):
    text = article("Log", *(f"Delivery {n * 7919} was made." for n in range(400)))
    whole, unended = gzip.compress(f"{text}</html>".encode()), gzip.compress(text.encode())

    def packed(body):
        return Answer(body, headers={"Content-Encoding": "gzip"})

    site["/once"] = lambda _: packed(whole if len(site.requests) > 1 else whole[: len(whole) // 2])
    assert str(399 * 7919) in (await one(shared, site.url + "/once", via="browser", max_chars=20000)).content
    site.requests.clear()
    urls = [site.add(f"/{n}", packed(body)) for n, body in enumerate([whole, unended, whole[: len(whole) // 2]])]
    pages = await shared.fetch(urls, via="browser")
    assert [page.error and page.error.code for page in pages] == [None, None, "broken_reply"]
    assert [seen.path for seen in site.requests].count("/0") == 1


async def test_cancelling_stops_the_page(shared, site, app):
    cancel, loop = asyncio.Event(), asyncio.get_running_loop()
    site["/poll"] = lambda _: loop.call_soon_threadsafe(cancel.set) and ""
    page = await one(shared, site.add("/", app("setInterval(() => fetch('/poll'), 30)")), cancel=cancel)
    assert page.error.code == "cancelled"
    await asyncio.sleep(0.2)
    count = len(site.requests)
    await asyncio.sleep(0.3)
    assert len(site.requests) == count


async def test_a_page_that_hangs_times_out_and_spoils_nothing(shared, site, app):
    assert (await one(shared, site.add("/hang", app("for (;;);")), via="browser", timeout=2)).error.code == "timeout"
    assert (await one(shared, site.add("/next", article()), via="browser")).status == 200
