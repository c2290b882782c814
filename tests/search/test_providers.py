"""Providers that need a key or an address."""

import pytest
from search.mock_engines import GENERAL, HANG, serve
from servers import Answer

from webpith import Web

EXA, PERPLEXITY = "api.exa.ai", "api.perplexity.ai"
LINKS = {"results": [{"title": "A", "url": "https://a.example/", "highlights": ["Words"], "snippet": "Words"}]}


def answer(text, sources=3, **rest):
    results = [{"id": n, "title": f"Source {n}", "url": f"https://s{n}.example/"} for n in range(1, sources + 1)]
    output = [{"type": "search_results", "results": results}, {"type": "message", "content": [{"text": text}]}]
    return {"status": "completed", "error": None, "output": output} | rest


async def test_resources_go_to_exa_alone(internet, keyed):
    internet[EXA] = LINKS
    found = await keyed.search("x", include_domains="a.example", recency="week")
    assert (found.engines, found.results[0].snippet) == ({"exa": "ok"}, "Words")
    (request,) = internet.requests
    assert request.headers["x-api-key"] == "exa-key-0123456789"
    assert (request.json["includeDomains"], "startPublishedDate" in request.json) == (["a.example"], True)


@pytest.mark.parametrize("failure", [Answer("", 429), Answer("", 401), Answer("", 503), Answer("<html>"), None])
async def test_any_failure_falls_through_without_a_second_call(failure, internet, keyed):
    internet[EXA] = internet[PERPLEXITY] = lambda _: failure
    serve(internet, **dict.fromkeys(GENERAL, 0))
    found = await keyed.search("retry limit")
    assert found.results
    assert [request.host for request in internet.requests if request.host in (EXA, PERPLEXITY)] == [EXA, PERPLEXITY]
    assert [note.split()[0] for note in found.notes] == ["exa", "perplexity"]


async def test_hanging_providers_leave_time_for_the_engines(internet, keyed):
    internet[EXA] = internet[PERPLEXITY] = Answer(delay=HANG)
    serve(internet, **dict.fromkeys(GENERAL, 0))
    found = await keyed.search("retry limit")
    assert (found.engines["exa"], found.engines["perplexity"]) == ("late", "late")
    assert len(found.results) >= 6


async def test_a_late_provider_is_waited_for_while_there_is_nothing_else(internet, keyed):
    internet[EXA] = Answer(LINKS, delay=9)
    assert (await keyed.search("x")).engines["exa"] == "ok"
    assert (await keyed.search("y", provider="exa")).engines == {"exa": "ok"}


async def test_named_engines_wait_for_a_named_provider(internet, keyed):
    internet[EXA] = Answer(LINKS, delay=2)
    assert (await keyed.search("x", engines="brave,exa")).engines == {"exa": "ok"}


async def test_a_forced_provider_has_no_fallback_and_shows_retry_after(internet, keyed):
    internet[PERPLEXITY] = Answer("", 429, {"Retry-After": 42})
    found = await keyed.search("x", provider="perplexity")
    assert (found.error.code, "Retry-After 42 s" in found.error.message) == ("rate_limited", True)
    assert (await keyed.search("y", provider="perplexity")).engines == {"perplexity": "resting"}
    assert len(internet.requests) == 1


async def test_a_missing_key_is_named(internet, web):
    assert "PERPLEXITY_API_KEY" in (await web.search("x", provider="perplexity")).error.message
    assert not internet.requests


async def test_an_answer_has_longer_and_keeps_its_citations_true(internet, keyed):
    internet[f"{PERPLEXITY}/v1/responses"] = Answer(answer("Use `a[1]`.[12] Also.[1][2]", 12), delay=40)
    found = await keyed.search("x", mode="answer", limit=2, exclude_domains="s1.example")
    assert found.answer == "Use `a[1]`.[2] Also.[?][1]"
    assert [result.title for result in found.results] == ["Source 2", "Source 12"]


async def test_a_failed_answer_falls_to_exa(internet, keyed):
    internet[PERPLEXITY], internet[EXA] = answer("Half", status="failed", error={"message": "No"}), LINKS
    found = await keyed.search("x", mode="answer")
    assert (found.answer, found.engines) == (None, {"perplexity": "error", "exa": "ok"})
    assert "No written answer" in found.notes[-1]


async def test_brave_api(internet, clock):
    result = {"title": "A &amp; B", "url": "https://a.example/", "description": "Words", "age": "May 3, 2025"}
    internet["api.search.brave.com"] = {"web": {"results": [result]}}
    async with Web(brave_api_key="brave-key-0123456789") as web:
        (found,) = (await web.search("x")).results
    assert (found.title, found.date, found.engines) == ("A & B", "2025-05-03", ["brave-api"])
    assert internet.requests[0].headers["X-Subscription-Token"] == "brave-key-0123456789"


@pytest.mark.parametrize(
    ("options", "sent"),
    [({"region": "ie"}, ("ALL", None)), ({"language": "cs"}, ("ALL", "cs")), ({"language": "ja"}, ("JP", "jp"))],
)
async def test_brave_api_gets_only_countries_and_languages_that_it_knows(options, sent, internet, clock):
    async with Web(brave_api_key="brave-key-0123456789") as web:
        await web.search("x", provider="brave", **options)
    assert tuple(map(internet.requests[0].query.get, ("country", "search_lang"))) == sent


@pytest.mark.parametrize("code", ["SUBSCRIPTION_TOKEN_INVALID", "VALIDATION"])
async def test_brave_api_blames_the_key_only_if_it_is_wrong(code, internet, clock):
    internet["api.search.brave.com"] = Answer({"error": {"code": code}}, 422)
    async with Web(brave_api_key="brave-key-0123456789") as web:
        found = await web.search("x", provider="brave")
    assert ("BRAVE_API_KEY" in found.error.message) == (code != "VALIDATION")


async def test_searxng_may_be_private(site, monkeypatch, clock):
    monkeypatch.delenv("WEBPITH_ALLOW_HOSTS")
    site["/searx/search"] = {"results": [{"title": "A", "url": "https://a.example/", "content": "Words"}]}
    async with Web(searxng_url=f"{site.url}/searx/", no_proxy="127.0.0.1") as web:
        assert (await web.search("x")).engines == {"searxng": "ok"}
        site["/searx/search"] = Answer("", 403)
        assert "json" in (await web.search("y", provider="searxng")).error.message


async def test_without_fallbacks_only_the_first_provider_is_asked(internet, keyed):
    internet[EXA] = Answer("", 503)
    assert (await keyed.search("x", fallbacks=False)).engines == {"exa": "error"}
    assert len(internet.requests) == 1
