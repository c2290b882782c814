"""Google and Reddit, in a real browser."""

import pytest
from search.mock_engines import BLOCKED, asked, page, query_of, reply, rows, serve
from servers import Answer, redirect

ENGINES_SETTING = ""
THREADS = [(f"Thread {n}", f"https://www.reddit.com/r/python/comments/a{n}/thread/", "retry limit") for n in range(9)]


@pytest.fixture
def with_browser(web):
    if not web._runtime.browser.available():
        pytest.skip("no browser is installed")
    return web


async def test_google_pages_by_start_and_keeps_what_it_has(internet, with_browser):
    serve(internet, google=lambda r: BLOCKED["google"] if r.query.get("start") == "20" else reply("google", r))
    found = await with_browser.search("retry limit", provider="google", limit=30)
    assert (len(found.results), found.engines) == (20, {"google": "partial"})
    assert "later page" in found.notes[0]
    assert (await with_browser.search("more", provider="google")).engines == {"google": "resting"}


async def test_google_links_are_unwrapped(internet, with_browser):
    links = ["/url?q=https://a.example/&sa=U", "/goto?url=one", "/goto?url=two", "/goto?url=lost"]
    serve(internet, google=[("Title", link, "Words") for link in links])
    internet["www.google.com/goto?url=one"] = redirect("https://b.example/")
    internet["www.google.com/goto?url=two"] = '<script>location.replace("https:\\/\\/c.example/")</script>'
    found = await with_browser.search("retry limit", provider="google")
    assert [result.url for result in found.results] == [f"https://{name}.example/" for name in "abc"]
    assert found.engines == {"google": "partial"}
    assert not internet.to("b.example")


async def test_google_answers_when_the_others_are_blocked(internet, with_browser):
    serve(internet, **BLOCKED | {"google": 0})
    found = await with_browser.search("retry limit")
    assert (found.engines["google"], found.results[0].engines) == ("ok", ["google"])


async def test_google_is_not_asked_while_another_engine_answers(internet, with_browser):
    serve(internet, **BLOCKED | {"google": 0, "exa": 2})
    assert "google" not in (await with_browser.search("retry limit")).engines


async def test_reddit_has_a_share_of_the_page(internet, with_browser):
    serve(internet, brave=0, mojeek=0, reddit=THREADS)
    found = await with_browser.search("retry limit", engines=["brave", "mojeek"], reddit=True)
    assert found.engines["reddit"] == "ok"
    assert [result.source_type for result in found.results] == ["web"] * 6 + ["forum"] * 2


def on_reddit(request):
    query = query_of(request)
    return Answer(page("brave", THREADS if "site:reddit.com" in query else rows(query)))


async def test_a_blocked_reddit_is_searched_through_an_engine(internet, with_browser):
    serve(internet, brave=on_reddit, reddit=BLOCKED["reddit"])
    found = await with_browser.search("retry limit", provider="reddit")
    assert (found.engines, len(found.results)) == ({"reddit": "ok"}, 8)
    assert "site:reddit.com" in found.notes[0]


async def test_without_the_browser(internet, web):
    serve(internet, brave=on_reddit)
    found = await web.search("retry limit", engines="brave,google,reddit", browser=False)
    assert found.engines == {"google": "error", "brave": "ok", "reddit": "ok"}
    assert not asked(internet, "reddit")


async def test_a_check_that_redirects_without_end_is_a_block(internet, with_browser):
    serve(internet, google="<script>location.replace(location.href + '&again')</script>")
    assert (await with_browser.search("retry limit", provider="google")).engines == {"google": "blocked"}
