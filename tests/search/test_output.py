"""What the command, the tool and the probe give."""

import asyncio

import pytest
from search.mock_engines import BLOCKED, GENERAL, HOSTED, rows, serve
from servers import article, run_command

from webpith import Web, WebpithError
from webpith.call import Call
from webpith.operations.search.health import probe
from webpith.operations.search.options import SearchOptions
from webpith.operations.search.results import Result, SearchResults
from webpith.operations.search.run import search
from webpith.options import parse_options
from webpith.tools.search import TOOL, render_results


async def use_tool(web, **arguments):
    return await TOOL.run(web._runtime, parse_options(SearchOptions, arguments), Call(by_model=True))


async def test_a_reply_takes_about_sixty_tokens_a_result(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, 0))
    reply = await use_tool(web, query="retry limit")
    assert reply.text.startswith("8 results | ")
    assert 8 * 50 < len(reply.text.encode()) / 4 < 8 * 68


async def test_the_id_gives_the_results_back(internet, web):
    serve(internet, brave=0)
    found = await web.search("retry limit", provider="brave")
    (saved,) = await web.fetch(found.id)
    assert all(result.url in saved.content and result.snippet in saved.content for result in found.results)


@pytest.mark.parametrize(("budget", "limit", "top"), [(20000, 8, 3), (20000, 100, 16), (2000, 40, 0), (3000, 8, 5)])
async def test_replies_keep_to_the_budget(budget, limit, top, internet, clock):
    serve(internet, brave=0)
    internet["*"] = article(
        "Long", *(f"Case {n}: the retry limit is five, says the relay's manual." for n in range(400))
    )
    async with Web(reply_bytes=budget) as web:
        reply = await use_tool(web, query="retry limit", provider="brave", limit=limit, fetch_top=top)
    assert len(reply.text.encode()) <= budget
    assert ("relay's manual" in reply.text) == bool(top)
    assert ("Cut to fit" in reply.text) == (limit > 8 or budget < 4000)


@pytest.mark.parametrize("words", [10, 300, 3000])
def test_an_answer_and_its_sources_share_the_budget(words):
    results = [Result(title=title, url=url, snippet=text) for title, url, text in rows("retry limit")]
    text = render_results(SearchResults(query="x", answer="größer " * words, results=results), 3000)
    assert 2000 < len(text.encode()) <= 3000
    assert ("1. retry limit" in text, "größer" in text, "Cut to fit" in text) == (True, True, words > 10)


async def test_a_top_page_that_fails_leaves_the_others(internet, web):
    serve(internet, brave=0)
    internet["site1.example"] = article()
    found = await web.search("failed delivery", provider="brave", fetch_top=2)
    assert (found.pages[0].error.code, "five times" in found.pages[1].content) == ("not_found", True)


async def test_a_failure_names_every_engine(internet, web):
    serve(internet, **BLOCKED)
    reply = await use_tool(web, query="retry limit")
    assert reply.is_error
    assert all(f"{name} blocked" in reply.text for name in GENERAL)


async def test_a_model_names_no_file(web, tmp_path):
    (tmp_path / "rules.json").write_text("[]")
    with pytest.raises(WebpithError, match="no ranking profile"):
        await use_tool(web, query="x", ranking=str(tmp_path / "rules.json"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": " "}, "empty"),
        ({"query": "word " * 500}, "longer than"),
        ({"query": "why is ghp_" + "a1" * 18 + " refused"}, "blocked_secret"),
        ({"provider": "bingo"}, "Did you mean `bing`"),
        ({"language": "German"}, "two-letter"),
        ({"include_domains": "a|b"}, "not a domain"),
    ],
)
async def test_bad_input_sends_nothing(options, message, internet, web):
    with pytest.raises(WebpithError, match=message):
        await web.search(**{"query": "x"} | options)
    assert not internet.requests


async def test_a_wrong_setting_that_only_reddit_needs_is_a_plain_error(internet, clock):
    async with Web(engines=["bingo"]) as web:
        with pytest.raises(WebpithError, match="invalid_setting"):
            await web.search("x", provider="reddit", browser=False)


async def test_results_are_published_as_they_arrive(internet, web):
    serve(internet, brave=rows("x", 2), mojeek=rows("x", 2, site="other"))
    sizes = []
    options = SearchOptions(query="x", engines=["brave", "mojeek"])
    await search(web._runtime, options, Call(), on_results=lambda results: sizes.append(len(results)))
    assert sizes == [2, 4]


async def test_the_command_keeps_content_apart(internet):
    serve(internet, brave=[("Red\x1b[31m title", "https://docs.a.example/", "Words")])
    done = await asyncio.to_thread(run_command, "search", "retry", "limit", "--provider", "brave")
    assert (done.returncode, done.stdout) == (0, "1. Red title [docs]\nhttps://docs.a.example/\nWords\n")
    assert done.stderr.startswith("1 result | brave ok | id w")


async def test_the_probe_tries_everything(internet, web):
    serve(
        internet, duckduckgo=0, brave=BLOCKED["brave"], bing=rows("shoes"), yahoo="<p>New", **dict.fromkeys(HOSTED, 0)
    )
    states = {name: state for name, state, _ in await probe(web._runtime)}
    failing = {"brave": "blocked", "bing": "irrelevant", "yahoo": "unrecognised"}
    off = dict.fromkeys(["perplexity", "brave-api", "searxng"], "off")
    assert states == dict.fromkeys(["duckduckgo", *HOSTED], "ok") | failing | off
