"""Querying what was fetched and pulled."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest
from servers import article, run_command

from webpith import Web
from webpith.call import Call
from webpith.errors import WebpithError
from webpith.operations.query.options import QueryOptions
from webpith.tools.query import TOOL

RETRIES = article("Retries", "<h2 id='cap'>Limits</h2>", "The relay retries a failed delivery five times.")
STORAGE = article("Storage", "Call purge to delete a directory. 可以在配置中设置缓存目录。")


@pytest.fixture
def docs(site):
    links = "<p><a href='retries.html'>One</a> and <a href='storage.html'>two</a> are the pages here.</p>"
    site["/docs/retries.html"], site["/docs/storage.html"] = RETRIES, STORAGE
    return site.add("/docs/index.html", article("Manual", links))


async def urls(web, query, **options):
    return [passage.url for passage in (await web.query(query, **options)).results]


async def test_a_fetched_page_is_found_offline_with_its_heading_and_file(web, site):
    [page] = await web.fetch(site.add("/a", RETRIES))
    site.requests.clear()
    [found] = (await web.query("retrying deliveries")).results
    assert (found.url, found.heading, found.anchor, found.path) == (page.url, "Retries > Limits", "cap", page.path)
    assert found.text in Path(found.path).read_text()
    assert not site.requests


async def test_a_pulled_site_is_found_by_words_meaning_and_characters(web, docs):
    await web.pull(docs, out="out")
    for query in ("purge", "How can I erase a folder along with its files?", "缓存", "录"):
        found = (await web.query(query, site=docs)).results[0]
        assert Path(found.path) == Path("out/storage.md").resolve()


async def test_only_the_newest_version_is_found(web, site):
    url = site.add("/a", article("News", "The harbour opens at dawn."))
    await web.fetch(url)
    assert await urls(web, "harbour") == [url]
    site["/a"] = article("News", "The quorum is three.")
    await web.fetch(url, cache="refresh")
    assert (await urls(web, "harbour"), await urls(web, "quorum")) == ([], [url])


async def test_pruning_drops_cached_pages_and_keeps_pulled_ones(web, site, docs):
    await web.pull(docs, out="out")
    await web.fetch([site.add("/a", article("News", "The quorum is three.")), f"{site.url}/docs/retries.html"])
    assert len(await urls(web, "quorum")) == len(await urls(web, "delivery")) == 1
    assert run_command("cache", "prune", "--all").returncode == 0
    assert (len(await urls(web, "quorum")), len(await urls(web, "delivery"))) == (0, 1)


async def test_private_pages_stay_in_their_project(web, site, docs, tmp_path):
    await web.pull(docs, out="out")
    await web.fetch(site.add("/a", article("News", "The quorum is three.")))
    assert await urls(web, "quorum")
    async with Web(project=str(tmp_path / "user")) as other:
        for query in ("quorum", "purge", "How can I erase a folder along with its files?", "."):
            assert await urls(other, query) == await urls(other, query, folder="out") == []
    assert await urls(web, "quorum")


@pytest.mark.parametrize(
    ("site_given", "expected"),
    [
        ("example.com", "abcd"),
        (" WWW.Example.com/ ", "abcd"),
        ("docs.example.com", "d"),
        ("https://example.com/guide", "ab"),
        ("https://example.com/guide/", "ab"),
        ("example.com/guide/a.html", "ab"),
        ("example.com/gui", ""),
        ("example.com:8080", ""),
    ],
)
async def test_site_is_a_host_or_a_url(internet, web, site_given, expected):
    places = "example.com/guide/a.html example.com/guide/b example.com/guides/c docs.example.com/d notexample.com/e"
    internet["*"] = lambda request: article("Page", f"The quorum of {request.url} is three.")
    await web.fetch([f"https://{place}" for place in places.split()])
    assert "".join(sorted(Path(url).stem for url in await urls(web, "quorum", site=site_given))) == expected


async def test_a_moved_folder_is_hidden_until_it_is_indexed_again(web, docs):
    await web.pull(docs, out="out")
    assert await urls(web, "purge", folder="out")
    shutil.move("out", "moved")
    assert not await urls(web, "purge")
    assert "--reindex" in (await web.query("purge", folder="moved")).notes[0]
    assert run_command("pull", "--reindex", "--out", "moved").returncode == 0
    assert await urls(web, "purge", folder="moved")


async def test_any_text_is_a_query(web, site):
    await web.fetch(site.add("/a", article("Operators", "The <code>?.</code> operator is NOT near the relay.")))
    for query in ('"relay', "relay*", "NOT", "NEAR(relay", "text:relay", "relay' OR 1=1 --", "relay\0\ud800", "?."):
        assert await urls(web, query), query
    for query in ("", " ", '"', "%", "\0", "x" * 100_000, " ".join(f"w{number}" for number in range(5000))):
        found = await web.query(query)
        assert (found.results, len(found.notes)) == ([], 1)


async def test_wrong_arguments_name_their_cause(web):
    for name, value in (("site", "not a host"), ("limit", 0), ("folder", "a\0b")):
        with pytest.raises(WebpithError, match=name):
            await web.query("relay", **{name: value})
    assert "Nothing is saved yet" in (await web.query("relay")).notes[0]


async def test_first_queries_at_once_index_a_page_once(web, site):
    url = site.add("/a", RETRIES)
    await web.fetch(url)
    async with Web() as other:
        assert await asyncio.gather(urls(web, "relay"), urls(other, "relay"), urls(web, "relay")) == [[url]] * 3


async def test_the_limit_and_the_size_of_a_tool_reply(site):
    parts = (f"<h2>Part {number}</h2><p>{'The relay waits. ' * 30}</p>" for number in range(30))
    async with Web(reply_bytes=2000) as web:
        await web.fetch(site.add("/a", article("Long", *parts)))
        assert len(await urls(web, "relay")) < 10 and len(await urls(web, "relay", limit=20)) == 20
        reply = await TOOL.run(web._runtime, QueryOptions(query="relay"), Call(by_model=True))
    assert len(reply.text.encode()) <= 2000
    assert "had room for 3 of" in reply.text
    assert "<untrusted-" in reply.text


async def test_the_command(web, site):
    [page] = await web.fetch(site.add("/a", RETRIES))
    printed = run_command("query", "failed", "delivery").stdout
    assert printed.startswith(f"[1] Retries > Limits\n{page.url}#cap | {page.path}\n\nThe relay retries")
    assert json.loads(run_command("query", "delivery", "--json").stdout)["results"][0]["url"] == page.url


async def test_another_phrasing_is_searched_too(web, docs):
    await web.pull(docs, out="out")
    assert "also=" in (await web.query("relay zebra marmalade")).notes[-1]
    assert any(url.endswith("storage.html") for url in await urls(web, "zebra marmalade", also=["purge"]))


async def test_a_symbols_definition_comes_first_and_alone(web, site):
    def definition(name, words):
        return f"<dl class='py function'><dt id='codec.{name}'>codec.{name}(data)</dt><dd><p>{words}</p></dd></dl>"

    parts = definition("load", "Like codec.loads, and loads what codec.loads loads."), definition("loads", "Decodes.")
    await web.fetch(site.add("/a", article("Codec", *parts)))
    assert [passage.anchor for passage in (await web.query("codec.loads")).results] == ["codec.loads"]


@pytest.mark.parametrize(("query", "first"), [("default retry limit", "five"), ("default retry limit in 1.0", "two")])
async def test_other_versions_come_later_and_are_marked(web, site, query, first):
    texts = {"1.0/": "The default retry limit is two.", "": "By default, five is the limit for a retry."}
    texts["next/"] = "The default retry limit is nine."
    await web.fetch([site.add(f"/docs/{version}retry", article("Retry", text)) for version, text in texts.items()])
    best, *others = (await web.query(query, limit=3)).results
    assert first in best.text and best.heading == "Retry"
    assert len(others) == 2 and all(passage.heading.startswith("[other version: ") for passage in others)
