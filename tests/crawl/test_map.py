import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import Answer, run_command

from webpith import WebpithError
from webpith.operations.crawl.listings import read_sitemap


def sitemap(addresses, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>\n {address} </loc></{kind}>" for address in addresses)
    return (
        f'\ufeff\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


async def test_every_source_counts_and_no_page_is_fetched(site, web, page):
    feed = '<link rel="alternate" type="application/rss+xml" href="/news.xml">'
    site["/docs/"] = page("Docs", "guide/start", "/blog/", "logo.png", head=feed)
    site["/robots.txt"] = f"Sitemap: {site.url}/maps/index.xml"
    site["/maps/index.xml"] = sitemap(
        [site.url + "/maps/a.xml.gz", site.url + "/maps/index.xml", "/gone.xml"], "sitemap"
    )
    site["/maps/a.xml.gz"] = gzip.compress(sitemap([site.url + "/docs/guide/start", site.url + "/blog/a"]).encode())
    site["/sitemap.xml"] = sitemap([site.url + "/docs/guide/end?a=1&b=2"])
    site["/llms.txt"] = Answer("- [Start](/docs/guide/start.md)\n- [Limits](docs/limits): all", type="text/plain")
    site["/news.xml"] = (
        f"<rss version='2.0'><channel><item><title>News</title><link>{site.url}/docs/news</link></item></channel></rss>"
    )
    found = await web.map(site.url + "/docs/")
    assert [(entry.url.removeprefix(site.url), entry.section, entry.sources) for entry in found.pages] == [
        ("/docs/", "", ["start"]),
        ("/docs/limits", "", ["llms.txt"]),
        ("/docs/news", "", ["feed"]),
        ("/docs/guide/start", "guide/", ["links", "llms.txt", "sitemap"]),
        ("/docs/guide/end?a=1&b=2", "guide/", ["sitemap"]),
    ]
    assert found.total == 5 and found.pages[1].title == "Limits" and "gone.xml" in found.notes[0]
    assert [request.path for request in site.requests if "." not in request.path] == ["/docs/"]


async def test_a_large_site_shows_some_of_every_section_and_a_query_ranks(site, web):
    paths = [f"/en/api/item-{n}" for n in range(400)] + [f"/en/blog/post-{n}" for n in range(300)]
    paths += ["/en/guide/intro", "/en/guide/auth-tokens", "/en/guide/rotating-keys"]
    site["/sitemap_index.xml"] = sitemap(site.url + path for path in paths)
    found = await web.map(site.url)
    assert (found.total, len(found.pages)) == (703, 100) and "start page was not read" in found.notes[0]
    assert found.sections == {"en/api/": 400, "en/blog/": 300, "en/guide/": 3}
    assert sum(entry.section == "en/guide/" for entry in found.pages) == 3
    found = await web.map(site.url, query="How do I get an authentication token?", limit=5)
    assert found.pages[0].url.endswith("auth-tokens") and found.matching == 1
    assert (await web.map(site.url, exclude="blog")).total == 403


async def test_an_index_of_dead_sitemaps_costs_a_bounded_number_of_requests_and_notes(site, web, page):
    site["/"], site["/sitemap.xml"] = page("Home"), sitemap((f"/gone-{n}.xml" for n in range(5000)), "sitemap")
    found = await web.map(site.url, timeout=300)
    assert len(site.requests) < 1010 and len(found.notes) < 10 and "1,000 is the limit" in found.notes[-2]


async def test_only_the_start_page_is_reported_as_that(site, web, page):
    site["*"] = page("Alone")
    found = await web.map(site.url)
    assert found.total == 1 and [note[:29] for note in found.notes] == ["Only the start page was found"]


async def test_nothing_found_is_an_error(site, web):
    with pytest.raises(WebpithError, match="not_found"):
        await web.map(site.url)


async def test_a_slow_sitemap_leaves_what_was_found(site, web, page):
    site["/"], site["/sitemap.xml"] = page("Home", "a"), Answer(delay=60)
    await web.fetch(site.url)  # so that the converter is loaded
    found = await web.map(site.url, timeout=1)
    assert found.total == 2 and "Stopped before" in found.notes[0]


def test_the_command_prints_whole_urls(site, page):
    site["/"] = page("Home", "guide/a", "guide/b")
    done = run_command("map", site.url)
    assert f"## guide/ (2) [links]\n{site.url}/guide/a Go to guide a\n" in done.stdout and "3 pages" in done.stderr
    assert json.loads(run_command("map", site.url, "--json", "--limit", 1).stdout)["total"] == 3


def test_a_sitemap_reads_no_file_and_inflates_only_so_far(tmp_path):
    (tmp_path / "secret").write_text("password")
    entity = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    body = f"{entity}<urlset><url><loc>https://example.com/&e;</loc></url></urlset>"
    assert read_sitemap(body.encode(), "https://example.com/").pages == ["https://example.com/&e;"]
    assert "limit" in read_sitemap(gzip.compress(b"<urlset>" + b" " * 70_000_000, 1), "https://example.com/").fault


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([b"<url>", b"</url>", b"<loc>", b"</loc>", b"<sitemap>", b"http://a/", b"\x1f\x8b"])
        | st.binary(max_size=4)
    )
)
def test_any_bytes_are_a_sitemap_or_have_a_fault(parts):
    found = read_sitemap(b"".join(parts), "https://example.com/")
    assert found.pages or found.children or found.fault or b"".join(parts).lstrip().startswith(b"http")
