"""Asking a site: its own index, a walk, the limits on requests, reuse, versions and languages."""

import json
import mimetypes
import re
import zipfile
from pathlib import Path

import pytest
from servers import Answer, article, redirect, run_command

from webpith import Web
from webpith.call import Call
from webpith.operations.docs.options import DocsOptions
from webpith.operations.docs.results import DocsPassage
from webpith.operations.fetch.options import FetchOptions
from webpith.operations.query.results import Pointer
from webpith.tools import docs as docs_tool
from webpith.tools import fetch as fetch_tool

# As build_sites.py has them.
RETRIES = "A failed delivery is retried five times, with a longer pause before each attempt."
DROP, DROP_COUNT = "Throws away the oldest message that is waiting.", "Throws away as many messages as asked."
QUESTION = "how often is a failed delivery retried"


@pytest.fixture
def builds(site):
    """Each generator's real output, under its name."""
    with zipfile.ZipFile(Path(__file__).with_name("sites.zip")) as archive:
        for name in archive.namelist():
            answer = Answer(archive.read(name), type=mimetypes.guess_type(name)[0])
            site[f"/{name}"] = site[f"/{name.removesuffix('index.html')}"] = answer
    return site


def links(*pairs):
    return "<ul>" + "".join(f"<li><a href='{address}'>{words}</a></li>" for address, words in pairs) + "</ul>"


def manual(site, folder="/docs/", sentence=RETRIES, pages=60):
    """A site with no index, whose answer is two links away."""
    topics = [(f"{folder}topic{number}.html", f"Harbour topic {number}") for number in range(pages)]
    for address, title in topics:
        site[address] = article(title, f"Boats of class {title} lie in the harbour.")
    site[f"{folder}toc.html"] = article("Contents", links(*topics, (f"{folder}again.html", "Retrying deliveries")))
    site[f"{folder}again.html"] = article("Retrying deliveries", sentence)
    return site.add(
        folder, article("Relay", "Relay sends messages.", links((f"{folder}toc.html", "Contents"), *topics[:4]))
    )


def text(docs):
    assert not docs.error, docs.error
    return "\n".join(passage.text for passage in docs.results)


def paths(site):
    return [request.path for request in site.requests]


@pytest.mark.parametrize(
    ("generator", "start", "page"),
    [("Sphinx", "storage.html", "retries.html"), ("MkDocs", "storage/", "retries/"), ("mdBook", "", "retries.html")],
)
async def test_a_generators_index_leads_to_the_section(web, builds, generator, start, page):
    root = f"{builds.url}/{generator.lower()}/"
    docs = await web.docs(root + start, query="longer pause before each attempt")
    assert (docs.results[0].source, RETRIES in docs.results[0].text) == (f"{root}{page}#limits", True)
    assert f"{generator} index" in docs.notes[0]


@pytest.mark.parametrize(
    ("start", "symbol", "version"),
    [
        ("sphinx/", "Queue.drop", "2.4.1"),
        ("javadoc/", "drop() signature", None),
        ("javadoc/relay/net/Link.html", "relay.Queue#drop", None),
        ("rustdoc/relay/", "Queue::drop", "2.4.1"),
        ("rustdoc/relay/", "drop()", "2.4.1"),
        ("doxygen/", "relay::Queue::drop", "2.4.1"),
        ("typedoc/", "`queue.drop`", None),
    ],
)
async def test_a_symbol_gives_its_definition_with_all_overloads(web, builds, start, symbol, version):
    docs = await web.docs(f"{builds.url}/{start}", query=symbol)
    assert DROP in text(docs) and DROP_COUNT in text(docs) and "Empties it" not in text(docs)
    assert docs.version == version
    assert "Read 2 of" in docs.notes[0] and " index" in docs.notes[0]


async def test_an_ambiguous_name_lists_its_candidates(web, builds):
    docs = await web.docs(f"{builds.url}/javadoc/", query="clear()")
    assert {pointer.heading for pointer in docs.pointers} == {"Queue.clear", "Link.clear"}
    assert "has 2 definitions" in docs.notes[-1]
    assert "Empties" not in text(await web.docs(f"{builds.url}/javadoc/", query="Link.clear"))


async def test_an_old_sphinx_index_has_bare_keys(web, builds):
    script = builds.routes["/sphinx/searchindex.js"].body
    builds["/sphinx/searchindex.js"] = re.sub(rb'(?<=[{,])"(\w+)":', rb"\1:", script)
    builds["/sphinx/objects.inv"] = Answer("", 404)
    assert "Sphinx index" in (await web.docs(f"{builds.url}/sphinx/", query=QUESTION)).notes[0]


@pytest.mark.parametrize("damaged", [b"", b"Search.setIndex({", b'{"docnames": 3}', b"{" * 50_000 + b"}"], ids=len)
async def test_a_damaged_index_leaves_the_links(web, builds, damaged):
    builds["/sphinx/searchindex.js"] = damaged
    assert RETRIES in text(await web.docs(f"{builds.url}/sphinx/", query=QUESTION))


async def test_a_walk_stops_when_the_answer_is_good_and_a_second_question_reuses_it(web, site):
    url = manual(site)
    assert RETRIES in text(await web.docs(url, query="failed delivery retried"))
    assert len(site.requests) < 25
    site.requests.clear()
    async with Web() as later:
        assert RETRIES in text(await later.docs(url, query="retried delivery"))
    assert not site.requests


async def test_a_page_that_may_not_be_cached_is_read_again(web, site):
    url = manual(site, pages=4)
    for sentence in (RETRIES, "A failed delivery is retried twice."):
        site["/docs/again.html"] = Answer(article("Retrying", sentence), headers={"Cache-Control": "no-cache"})
        assert sentence in text(await web.docs(url, query=QUESTION))


async def test_at_most_32_requests_with_redirects_counted(web, site):
    url = manual(site)
    for number in range(0, 60, 2):
        site[f"/docs/topic{number}.html"] = redirect(f"/docs/topic{number + 1}.html")
    docs = await web.docs(url, query="quantum marmalade recipes for the harbour")
    assert len(site.requests) == 32
    assert re.match(r"Read \d+ of 63 known pages", docs.notes[0])
    assert "also=" in docs.notes[-1]


async def test_robots_txt_is_obeyed_and_its_delay_leaves_a_partial_answer(site):
    url = manual(site, pages=4)
    site["/robots.txt"] = "User-agent: *\nDisallow: /docs/again.html\nDisallow: /closed/"
    async with Web() as web:
        docs = await web.docs(url, query=QUESTION)
        assert "/docs/again.html" not in paths(site) and "robots_denied" in " ".join(docs.notes)
        assert (await web.docs(f"{site.url}/closed/", query=QUESTION)).error.code == "robots_denied"
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 600"
    site.requests.clear()
    async with Web(home="other", timeout=1) as web:
        docs = await web.docs(url, query=QUESTION)
    assert paths(site) == ["/robots.txt", "/docs/"]
    assert "Crawl-delay" in " ".join(docs.notes) and "stopped early" in " ".join(docs.notes)


async def test_a_pulled_site_needs_no_request_unless_the_pull_lacks_the_answer(site):
    url = manual(site, pages=4)
    async with Web(crawl_rate=0) as web:
        await web.pull(url, out="part", max_pages=1)
        assert RETRIES in text(await web.docs(url, query=QUESTION))
        await web.pull(url, out="whole")
        site.requests.clear()
        assert RETRIES in text(await web.docs(url, query=QUESTION))
        assert "pulled pages" in (await web.docs(url, query="marmalade")).notes[0]
    assert not site.requests


async def test_llms_txt_and_the_sitemap_name_pages_that_no_link_does(web, site):
    for folder in ("a", "b", "c"):
        site[f"/{folder}/"] = article("Relay", "Relay sends messages.")
    site["/a/llms.txt"] = Answer("# Relay\n\n- [Again](/a/x.md): when a delivery fails\n", type="text/plain")
    site["/a/x.md"] = Answer(f"# Again\n\n{RETRIES}", type="text/markdown")
    site["/b/sitemap.xml"] = f"<urlset><url><loc>{site.url}/b/retries</loc></url></urlset>"
    site["/b/retries"] = article("Again", RETRIES)
    site["/c/llms-full.txt"] = (
        f"# Again\nSource: {site.url}/c/again\n\n```sh\n# no heading\n```\n\n{RETRIES}\n\n"
        "# End\nSource: http://[\n\nA delivery failed.\n"
    )
    for folder, page in (("a", "x.md"), ("b", "retries"), ("c", "again")):
        [found] = (await web.docs(f"{site.url}/{folder}/", query=QUESTION)).results
        assert RETRIES in found.text and found.source.startswith(f"{site.url}/{folder}/{page}")


async def test_other_versions_and_languages_are_left_alone(web, site):
    old = manual(site, "/docs/1.0/", "A failed delivery is retried twice.", pages=4)
    manual(site, "/docs/fr/", "A failed delivery is retried thrice.", pages=4)
    url = manual(site, pages=4)
    site["/docs/"] = site.routes["/docs/"] + links(("1.0/", "Retry deliveries in 1.0"), ("fr/", "Delivery retried"))
    assert RETRIES in text(await web.docs(url, query=QUESTION))
    assert not [path for path in paths(site) if "/1.0/" in path or "/fr/" in path]
    docs = await web.docs(old, query=QUESTION)
    assert (docs.version, "twice" in text(docs), RETRIES in text(docs)) == ("1.0", True, False)


async def test_a_page_that_only_offers_versions_leads_to_the_current_one(web, site):
    for version in ("2.9", "2.10", "next"):
        manual(site, f"/docs/{version}/", f"A failed delivery is retried in {version}.", pages=4)
    url = site.add("/docs/", article("Relay", "Choose.", links(*((f"{v}/", v) for v in ("next", "2.9", "2.10")))))
    docs = await web.docs(url, query=QUESTION)
    assert docs.notes[0].startswith("Version 2.10.") and "retried in 2.10" in text(docs)


@pytest.mark.parametrize(("start", "times"), [("/", "five"), ("/docs/intro/", "five"), ("/docs/1.0/intro/", "two")])
async def test_a_menu_of_versions_on_every_page_does_not_lead_away(web, site, start, times):
    """As in Docusaurus, where the current version has no folder and each page has one."""
    menu = f"<nav>{links(('/docs/next/intro/', 'Next'), ('/docs/intro/', '2.0'), ('/docs/1.0/intro/', '1.0'))}</nav>"
    site["/"] = article("Relay", "Relay sends messages.", menu)
    for folder, count in (("/docs/", "five"), ("/docs/1.0/", "two"), ("/docs/next/", "nine")):
        site[f"{folder}intro/"] = article("Intro", "Relay sends messages.", menu, links((f"{folder}again/", "Next")))
        site[f"{folder}again/"] = article("Retries", f"A failed delivery is retried {count} times.", menu)
    assert re.findall(r"retried (\w+) times", text(await web.docs(site.url + start, query=QUESTION))) == [times]


async def test_a_repository_at_a_ref(web, internet):
    files = ["README.md", "src/notes.md", "docs/retries.md", "docs/fr/retries.md", "docs/storage.rst"]
    internet["api.github.com/repos/acme/relay/git/trees/v2"] = {"tree": [{"path": p, "type": "blob"} for p in files]}
    internet["raw.githubusercontent.com"] = lambda request: Answer(
        f"# Page\n\n{RETRIES if 'retries' in request.path else 'Relay sends messages.'}", type="text/plain"
    )
    docs = await web.docs("https://github.com/acme/relay/tree/v2", query=QUESTION)
    assert (docs.version, docs.results[0].source) == (
        "v2",
        "https://github.com/acme/relay/blob/v2/docs/retries.md#page",
    )
    read = {request.path.removeprefix("/acme/relay/v2/") for request in internet.to("raw.githubusercontent.com")}
    assert read == {"README.md", "docs/retries.md", "docs/storage.rst"}
    assert (await web.docs("github:acme/relay@v3", query=QUESTION)).error.code == "not_found"


async def test_a_tools_links_are_brief_and_can_be_fetched_as_they_are(web, site):
    sentence = f"{RETRIES} See <a href='topic1.html'>boats</a>, <a href='/x/y'>y</a>, <a href='https://e.com/'>e</a>."
    options = DocsOptions(source=manual(site, sentence=sentence, pages=4), query=QUESTION)
    reply = await docs_tool.TOOL.run(web._runtime, options, Call(by_model=True))
    assert "[boats](topic1.html), [y](/x/y), [e](https://e.com/)" in reply.text
    fetched = await fetch_tool.TOOL.run(web._runtime, FetchOptions(urls=["topic1.html"]), Call(by_model=True))
    assert fetched.text.startswith(f"{site.url}/docs/topic1.html | 200")


def test_the_command(site):
    url = manual(site, pages=4)
    done = run_command("docs", url, "what", "if", "it", "bounces", "--also", "failed delivery retried", "--json")
    assert RETRIES in json.loads(done.stdout)["results"][0]["text"]
    assert run_command("docs", url).returncode == 2


async def test_a_page_of_a_pulled_site_stands_for_its_manual(builds):
    async with Web(crawl_rate=0) as web:
        await web.pull(f"{builds.url}/mkdocs/", out="out")
        builds.requests.clear()
        assert RETRIES in text(await web.docs(f"{builds.url}/mkdocs/storage/", query=QUESTION))
    assert not builds.requests


async def test_doxygen_without_a_search_box_is_walked_from_its_menu(web, builds):
    builds["/doxygen/search/searchdata.js"] = builds["/doxygen/doxygen_crawl.html"] = Answer("", 404)
    builds["/doxygen/menudata.js"] = (
        'var menudata={children:[\n{text:"Class List",url:"annotated.html"},\n'
        '{text:"d",url:"functions.html#index_d"},\n{text:"z",url:"functions_z.html#index_z"}]}'
    )
    assert DROP in text(await web.docs(f"{builds.url}/doxygen/", query="Queue::drop"))
    assert "/doxygen/functions_z.html" not in paths(builds)


async def test_a_method_on_a_rustdoc_site_with_another_kind_of_search_index(web, builds):
    builds["/rustdoc/search.index/root.js"] = Answer("", 404)
    assert DROP in text(await web.docs(f"{builds.url}/rustdoc/relay/", query="drop()"))
    docs = await web.docs(f"{builds.url}/rustdoc/relay/", query="drop_oldest")
    assert "query=Type::method" in " ".join(docs.notes)


async def test_a_page_that_has_gone_is_not_quoted(web, site):
    url = manual(site, pages=4)
    site["/docs/again.html"] = Answer(article("Retrying", RETRIES), headers={"Cache-Control": "no-cache"})
    assert RETRIES in text(await web.docs(url, query=QUESTION))
    site["/docs/again.html"] = Answer("", 404)
    assert RETRIES not in text(await web.docs(url, query=QUESTION))


async def test_a_sections_passages_stand_in_page_order_under_one_label(web, site):
    filler = "Boats lie in the harbour. " * 30
    body = f"<h2 id='r'>The <code>retry</code> rule</h2><p>A delivery is retried. {filler}</p><p>{RETRIES} {filler}</p>"
    options = DocsOptions(source=site.add("/", article("Relay", body)), query="delivery retried")
    reply = (await docs_tool.TOOL.run(web._runtime, options, Call(by_model=True))).text
    assert reply.count(" rule") == 1
    assert reply.index("A delivery is retried.") < reply.index(RETRIES)


def test_a_qualified_name_is_written_once():
    passage = DocsPassage("Drops.", "API > relay.Queue > relay.Queue.drop", "https://e.com/#relay.Queue.drop")
    pointer = Pointer("API > relay.Queue > relay.Queue.clear", "https://e.com/#relay.Queue.clear")
    assert docs_tool.render_answer([passage], [pointer]) == (
        "## API > relay.Queue.drop\nhttps://e.com/#relay.Queue.drop\n\nDrops.\n\n"
        "Next best:\n- https://e.com/#relay.Queue.clear"
    )
