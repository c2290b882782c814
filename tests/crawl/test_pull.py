import json
import random
import re
import shutil
from pathlib import Path

import pytest
from servers import Answer, Site, article, redirect, run_command

from webpith import Web, WebpithError


def asked(site):
    return [request.url.removeprefix(site.url) for request in site.requests]


async def test_a_section_becomes_linked_files_that_can_be_searched(site, web, page, files):
    site["/docs/"] = page("Home", "guide/setup.html", "/blog/", text='See <a href="api#retry">retries</a>.')
    site["/docs/api"] = page('The "API": a list', text='A quokka guards it. <a href="/blog/">Our blog</a>')
    site["/docs/guide/setup.html"] = article(
        "Setup",
        'Begin with <a href="../api">the API</a> and then <a href="../">go home</a>, as every operator should.',
        f"<pre>[sample]({site.url}/docs/api)</pre>",
    )
    report = await web.pull(site.url + "/docs/", out="out")
    found = files()
    assert list(found) == ["api.md", "guide/setup.md", "index.md"]
    assert (report.pages, len(report.added), report.failures, report.stopped) == (3, 3, [], None)
    head = rf'---\nurl: {site.url}/docs/api\ntitle: "The \\"API\\": a list"\ndate: [\d-]+\n.*hash: \w+\n---'
    assert re.match(head, found["api.md"], re.S)
    assert "[retries](api.md#retry)" in found["index.md"]
    assert "[the API](../api.md)" in found["guide/setup.md"] and "[go home](../index.md)" in found["guide/setup.md"]
    assert f"[sample]({site.url}/docs/api)" in found["guide/setup.md"]
    assert f"({site.url}/blog/)" in found["api.md"] and "/blog/" not in asked(site)
    assert "[Setup](guide/setup.md)" in Path(report.index).read_text()
    assert Path((await web.query("quokka")).results[0].path) == Path("out/api.md").resolve()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "a/deep a/one b/two index listed"),
        ({"depth": 0}, "index"),
        ({"depth": 1}, "a/one b/two index"),
        ({"max_pages": 2}, "a/one index"),
        ({"exclude": "/docs/a/*"}, "b/two index listed"),
        ({"exclude": ["DEEP", "re:tw.$"]}, "a/one index listed"),
        ({"include": "a/*"}, "a/deep a/one index"),
        ({"scope": "host"}, "blog docs/a/deep docs/a/one docs/b/two docs/index docs/listed"),
        ({"include": ["/blog", "/docs/b/"]}, "blog docs/b/two docs/index"),
    ],
)
async def test_scope(site, web, page, files, options, expected):
    site["/docs/"] = page("Home", "a/one", "b/two", "/blog", "logo.png", "..%2fblog")
    for path in ("/docs/a/deep", "/docs/b/two", "/blog", "/docs/listed"):
        site[path] = page(path)
    site["/docs/a/one"] = page("One", "deep")
    site["/sitemap.xml"] = f"<urlset><url><loc>{site.url}/docs/listed</loc></url></urlset>"
    report = await web.pull(site.url + "/docs/", out="out", **options)
    assert sorted(name[:-3] for name in files()) == expected.split()
    assert report.stopped == ("max_pages" if "max_pages" in options else None)
    requested = [path for path in asked(site) if not path.endswith((".xml", ".txt", ".gz", ".png"))]
    assert len(requested) == report.pages


async def test_a_folder_typed_without_its_slash_or_moved_by_a_redirect(site, web, page, files):
    site["/docs"] = page("Docs", "/docs/a", "/pricing")
    site["/docs/a"], site["/pricing"], site["/old"] = page("A"), page("Pricing"), redirect("/docs")
    for number, start in enumerate((f" {site.url[7:]}/docs ", site.url + "/old")):
        await web.pull(start, out=f"out{number}")
        assert list(files(f"out{number}")) == ["a.md", "index.md"]


async def test_neither_links_nor_redirects_lead_out_of_scope(site, web, page):
    with Site() as other:
        site["/docs/"] = page("Home", other.url + "/docs/x", "away", "up", "refresh")
        site["/docs/away"], site["/docs/up"] = redirect(other.url + "/docs/"), redirect("/admin")
        site["/docs/refresh"] = '<meta http-equiv="refresh" content="0; url=/admin">'
        site["/sitemap.xml"] = f"<sitemapindex><sitemap><loc>{other.url}/map.xml</loc></sitemap></sitemapindex>"
        report = await web.pull(site.url + "/docs/", out="out")
        assert other.requests == [] and "/admin" not in asked(site)
    assert len(report.skipped) == 3 and not report.failures
    assert "Only the start page" in report.notes[0]


async def test_the_guard_holds_for_the_start_page(site, page, monkeypatch):
    monkeypatch.delenv("WEBPITH_ALLOW_HOSTS")
    async with Web() as web:
        report = await web.pull(site.add("/", page("Home")), out="out")
    assert [failed.error.code for failed in report.failures] == ["blocked_address"]
    assert site.requests == [] and not report.succeeded and not Path("out").exists()


async def test_redirects_canonical_links_and_copies_fold(site, web, page, files):
    links = "".join(f'<a href="{name}">{name}</a> ' for name in ("print", "moved", "copy", "index.html"))
    site["/"] = site["/index.html"] = page("Home", "a", text=links)
    site["/a"] = site["/copy"] = page("A")
    site["/moved"] = redirect("/a", 301)
    site["/print"] = page("B for printing", head='<link rel="canonical" href="/b">')
    site["/b"] = page("B")
    report = await web.pull(site.url, out="out")
    assert list(files()) == ["a.md", "b.md", "index.md"]
    assert "[print](b.md) [moved](a.md) [copy](a.md) [index.html](index.md)" in files()["index.md"]
    assert len(report.folded) == 4


async def test_mistaken_canonical_links_cost_no_page(site, web, page, files):
    def naming(title, canonical):
        return page(title, head=f'<link rel="canonical" href="{canonical}">')

    site["/"] = page("Home", "a", "list", "list?page=2", "b", "x", "y")
    site["/a"], site["/b"] = naming("A", "/"), naming("B", "/missing")
    site["/list"], site["/list?page=2"] = page("List"), naming("List, continued", "/list")
    site["/x"], site["/y"] = naming("X", "/y"), naming("Y", "/x")
    await web.pull(site.url, out="out")
    assert list(files()) == ["a.md", "b.md", "index.md", "list-page=2.md", "list.md", "x.md"]


@pytest.mark.parametrize("form", ["/calendar?month={n}", "/events/{year}/{month:02}/", "/cal?y={year}&m={month}"])
@pytest.mark.parametrize("varies", [False, True])
async def test_a_calendar_is_no_trap(site, web, page, form, varies):
    def address(n):
        return form.format(n=n, year=2020 + n // 12, month=n % 12 + 1)

    for n in range(-300, 300):
        word = "".join(chr(97 + int(digit)) for digit in str(n + 300)) if varies else ""
        site[address(n)] = page(f"Month {n}", address(n - 1), address(n + 1), text=word)
    site["/"] = page("Home", address(0), "/p/1")
    for n in range(1, 41):
        site[f"/p/{n}"] = page(f"Part {n}", f"/p/{min(n + 1, 40)}")
    report = await web.pull(site.url, out="out", max_pages=500)
    assert sum("/p/" in url for url in report.added) == 40
    assert report.pages <= 41 + (49 if varies else 3) and report.stopped is None
    assert "calendar" in report.skipped[0].reason


@pytest.mark.parametrize("form", ["{}?PHPSESSID={}", "{};jsessionid={}", "{}?sid={}", "{}?visitor={}"])
async def test_session_ids_are_no_trap(site, web, page, files, form):
    tokens = random.Random(1)

    def answer(request):
        token = f"a{tokens.getrandbits(64):016x}"
        links = "".join(f'<a href="{form.format(f"/p{n}", token)}">page {n}</a> ' for n in range(10))
        return page(request.path, text=links) if re.fullmatch(r"/(p\d)?", request.path) else Answer(status=404)

    site["*"] = answer
    report = await web.pull(site.url, out="out", max_pages=20)
    assert report.pages == 11 and report.stopped is None and len(site.requests) < 50
    if "visitor" in form:  # a name that had to be learnt is known from the start of the next pull
        await web.pull(site.url, out="out", max_pages=20)
    assert "[page 3](p3.md)" in files()["index.md"] and len(files()) == 11


async def test_session_ids_that_count_up_are_no_trap(site, web, page):
    site["/robots.txt"] = site["/sitemap.xml"] = ""
    site["*"] = lambda request: page(request.path, *(f"/p{n}?session={len(site.requests)}" for n in range(10)))
    report = await web.pull(site.url, out="out", max_pages=20)
    assert report.pages == 11 and report.stopped is None and len(site.requests) < 50


async def test_a_path_that_grows_is_no_trap(site, web, page):
    site["*"] = lambda request: page(request.path, "more/")
    report = await web.pull(site.url, out="out")
    assert report.pages == 4 and report.stopped is None


async def test_the_order_of_replies_changes_nothing(site, web, page, files):
    delays = random.Random(2)
    site["*"] = lambda request: Answer(
        page(
            request.path[:-1] if request.path.endswith("2") else request.path, *(f"{request.path}{n}" for n in range(4))
        ),
        delay=delays.random() / 40,
    )
    await web.pull(site.url + "/p", out="first", max_pages=30)
    await web.pull(site.url + "/p", out="second", max_pages=30, concurrency=2)
    assert len(files("first")) == 30 and files("first", index=True) == files("second", index=True)


async def test_a_site_that_offers_markdown_is_still_found_whole(site, web, page, files):
    def negotiating(title, *menu):
        markdown = Answer(f"# {title}\n\nNo menu here.", type="text/markdown")
        return lambda request: markdown if "markdown" in request.headers["accept"] else page(title, *menu)

    site["/"], site["/a"], site["/b"] = (
        negotiating("Home", "a"),
        negotiating("A", "b", "a.md", "c.md"),
        negotiating("B"),
    )
    site["/c.md"] = Answer("# C\n\nBack to [A](a), not `[A](a)`.\n\n[b]: ./b#top\n", type="text/markdown")
    await web.pull(site.url, out="out")
    assert list(files()) == ["a.md", "b.md", "c.md", "index.md"]
    assert "Back to [A](a.md), not `[A](a)`.\n\n[b]: b.md#top\n" in files()["c.md"]


async def test_routes_give_patterns_their_own_selector_and_profile(site, web, page, files):
    site["/"] = page("Home", "api/a", "api/b", "other")
    site["/api/a"] = page("A", "c", text="<div class=signature>retry(times)</div>")
    site["/api/b"], site["/other"] = page("B", "/found"), page("Other")
    site["/found"] = page("Found")
    routes = [{"pattern": "/api/*", "selector": ".signature"}, {"pattern": "*", "profile": "firefox"}]
    report = await web.pull(site.url, out="out", routes=routes)
    assert files()["api/a.md"].endswith("---\n\nretry(times)\n") and "found.md" in files()
    assert [failed.error.code for failed in report.failures] == ["no_match", "not_found"]
    firefox = {request.path: "Firefox" in request.headers["user-agent"] for request in site.requests}
    assert firefox["/other"] and not firefox["/api/a"]


async def test_compile_writes_one_file_within_its_budget(site, web, page):
    site["/"], site["/a"] = page("Home", "a"), page("A", text="<p>Long text goes on.</p>" * 200)
    whole = Path((await web.pull(site.url, out="out", compile=True)).compiled).read_text()
    assert f"Source: {site.url}/a" in whole and whole.count("Long text") == 200
    assert len(Path((await web.pull(site.url, out="out", compile_tokens=200)).compiled).read_text()) < 1000


async def test_several_sites_share_a_folder(site, web, page, files):
    with Site() as other:
        site["/"], site["/a"] = page("Home", "a", text=f'<a href="{other.url}/docs/">them</a>'), page("A")
        other["/docs/"] = page("Theirs")
        await web.pull([site.url, other.url + "/docs/"], out="out")
    first, second = (f"127.0.0.1-{server.server_port}" for server in (site, other))
    assert set(files()) == {f"{first}/index.md", f"{first}/a.md", f"{second}/docs/index.md"}
    assert f"(../{second}/docs/index.md)" in files()[f"{first}/index.md"]


async def test_a_login_in_the_start_url_serves_the_whole_site_and_is_not_written(site, web, page):
    def guarded(body):
        return lambda request: body if request.headers["authorization"] else Answer(status=401)

    site["/"], site["/a"] = guarded(page("Home", "a")), guarded(page("A"))
    report = await web.pull(site.url.replace("//", "//me:hunter2pass@"), out="out")
    assert report.pages == 2
    assert not any(b"hunter2pass" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"selector": "div["}, "CSS selector"),
        ({"include": "re:("}, "regular expression"),
        ({"routes": [{"pattern": "*", "mode": "fast"}]}, "mode"),
        ({"routes": [{"pattern": "*", "reader": "nobody"}]}, "nobody"),
        ({"max_pages": 0}, "max_pages"),
        ({"bypass": True}, "allow_bypass"),
        ({"reindex": True}, "no pulled pages"),
    ],
)
async def test_wrong_options_name_their_cause(site, web, page, options, cause):
    with pytest.raises(WebpithError, match=cause):
        await web.pull(site.add("/", page("Home")), out="out", **options)


async def test_an_index_is_rebuilt_offline_from_the_files_alone(site, web, page, tmp_path):
    site["/"], site["/a"] = page("Home", "a"), page("A", text="A quokka guards it.")
    await web.pull(site.url, out="out")
    shutil.copytree("out", "clone", ignore=shutil.ignore_patterns(".webpith"))
    saved = Path("clone/a.md")
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
    site.requests.clear()
    async with Web(home=tmp_path / "new-store") as fresh:
        assert (await fresh.pull([], out="clone", reindex=True)).pages == 2
        best = (await fresh.query("quokka")).results[0]
    assert (best.url.partition("#")[0], Path(best.path), site.requests) == (site.url + "/a", saved.resolve(), [])


def test_the_command_lists_every_failure(site, page):
    site["/"] = page("Home", *(f"dead{n}" for n in range(30)))
    done = run_command("pull", site.url, "--out", "out", "--routes", '{"pattern": "*", "via": "http"}')
    assert (done.returncode, done.stderr.count("not_found")) == (0, 30) and done.stdout.startswith("1 page (")
    assert Path("out/_index.md").read_text().count("not_found") == 30
    site["/dead0"] = Answer(status=500)
    done = run_command("pull", site.url, "--out", "out", "--json")
    assert (done.returncode, json.loads(done.stdout)["failures"][0]["error"]["code"]) == (1, "http_error")
