import asyncio
import hashlib
import json
from pathlib import Path
from urllib.parse import unquote

import pytest
from search.virtual_clock import virtual_clock
from servers import Answer, article, run_command

from webpith import Web, WebpithError
from webpith.call import Call
from webpith.operations.research.evidence import scrolling_link
from webpith.operations.research.options import ResearchOptions
from webpith.system.net.client import Client
from webpith.tools.research import TOOL

FACTS = {
    "retry": "The relay's retry limit is five attempts, and every retry waits twice as long as the one before it.",
    "queue": "The relay queue holds ten thousand messages on disk, and a full queue refuses new ones.",
    "signing": "Relay signing keys rotate each week, and the old signing key stays valid for one more day.",
}


def page(name, topic):
    filler = (f"{name} remark {n} adds {name}{n} words of its own to {name} so the text differs." for n in range(6))
    return article(f"{topic} at {name}", *filler, f"<h2 id=facts>Facts</h2><p>{FACTS[topic][:-1]}, says {name}.</p>")


@pytest.fixture
def world(internet, monkeypatch):
    """A SearXNG that lists five sites for each topic in a query."""
    monkeypatch.setenv("WEBPITH_SEARXNG_URL", "https://search.example")
    monkeypatch.setenv("WEBPITH_ENGINES", "mojeek")

    def results(request):
        topics = [topic for topic in FACTS if topic in request.query["q"]]
        urls = [f"https://{topic}{n}.example/" for n in range(5) for topic in topics]
        return {"results": [{"url": url, "title": request.query["q"], "content": url} for url in urls]}

    internet["search.example"] = results
    for topic in FACTS:
        for n in range(5):
            internet[f"{topic}{n}.example"] = page(f"{topic[0]}site{n}", topic)
    return internet


@pytest.fixture
async def web(world):
    with virtual_clock(world, Client):
        async with Web() as opened:
            yield opened


def read_json(folder, name):
    return json.loads((Path(folder) / "data" / name).read_text(encoding="utf-8"))


async def test_evidence_stands_at_its_offsets(world, web):
    queries = ["relay retry limit", "relay queue messages", "zebra migration"]
    result = await web.research("How does the relay behave?", queries=queries, out="notes")
    assert "five attempts" in result.evidence[0].quote and "zebra migration" in [gap.query for gap in result.gaps]
    assert any("ten thousand" in item.quote and queries[1] in item.queries for item in result.evidence)
    assert "#facts:~:text=The relay's retry limit" in unquote(result.evidence[0].link)
    assert [item["number"] for item in read_json("notes", "evidence.json")] == list(range(1, len(result.evidence) + 1))
    for item in read_json("notes", "evidence.json"):
        assert Path("notes", item["file"]).read_text(encoding="utf-8")[item["start"] : item["end"]] == item["quote"]
    sources = read_json("notes", "sources.json")
    assert len(sources) == 6
    assert all(hashlib.sha256(Path("notes", s["file"]).read_bytes()).hexdigest() == s["hash"] for s in sources)
    assert "zebra" in Path("notes/reports/GAPS.md").read_text() and Path("notes/STATUS.md").is_file()
    own_report = await web.check(Path("notes/reports/EVIDENCE.md").read_text(encoding="utf-8"))
    assert [quote.verdict for quote in own_report.quotes] == ["exact"] * len(result.evidence)


async def test_dead_sources_and_copies_are_replaced(world, web):
    world["retry0.example"] = Answer("", 404)
    world["retry2.example"] = world.routes["retry1.example"]
    result = await web.research("relay retry limit", max_sources=3, bundle=False)
    assert sorted(source.outcome for source in result.sources) == ["duplicate", "failed", "read", "read", "read"]
    assert result.bundle is None


async def test_reading_starts_before_the_last_search_ends(world, web):
    results, steps = world.routes["search.example"], []
    world["search.example"] = lambda request: Answer(results(request), delay=2 if "queue" in request.query["q"] else 0)
    await web.research("relay retry limit", queries=["relay queue messages"], bundle=False, progress=steps.append)
    steps = [(step.item, step.state) for step in steps]
    assert steps.index(("https://retry0.example/", "read")) < steps.index(("relay queue messages", "searched"))


async def test_the_deadline_keeps_what_has_arrived(world, web):
    for n in range(1, 5):
        world[f"retry{n}.example"] = Answer("", delay=60)
    result = await web.research("relay retry limit", timeout=3, out="notes")
    assert len(result.evidence) == 1 and "Time ran out" in result.notes[0]
    assert f"out={result.bundle}" in result.notes[1]
    assert [source["outcome"] for source in read_json("notes", "sources.json")].count("unfinished") == 4


async def test_a_second_call_adds_and_leaves_the_users_work(world, web):
    first = await web.research("relay retry limit", max_sources=3, out="notes")
    claim = 'It tries "five attempts, and every retry waits" [1], not "nine attempts, and every retry waits" [1].'
    Path("notes/reports/CLAIMS.md").write_text(claim)
    Path("notes/reports/GAPS.md").write_text("My own gaps")
    second, third = await asyncio.gather(
        *(web.research(f"relay {topic}", max_sources=3, out="notes") for topic in ("queue messages", "signing keys"))
    )
    numbers = [item.number for result in (first, second, third) for item in result.evidence]
    assert sorted(numbers) == [item["number"] for item in read_json("notes", "evidence.json")]
    assert Path("notes/reports/CLAIMS.md").read_text() == claim and "GAPS.md was left" in second.notes[0]
    assert Path("notes/reports/GAPS.md").read_text() == "My own gaps"
    assert [quote.verdict for quote in (await web.check(claim)).quotes] == ["exact", "altered"]
    done = await asyncio.to_thread(run_command, "check", "notes/reports/CLAIMS.md")
    assert done.returncode == 1 and "1 exact, 1 altered" in done.stderr


async def test_foreign_files_and_places_are_refused_before_any_request(world, web):
    Path("mine/data").mkdir(parents=True)
    Path("mine/data/sources.json").write_text("[]")
    for out in ("mine", "../outside"):
        with pytest.raises(WebpithError, match="invalid_argument"):
            await TOOL.run(web._runtime, ResearchOptions(question="relay retry", out=out), Call(by_model=True))
    assert not world.requests


async def test_the_tools_reply(world, web, home):
    reply = await TOOL.run(web._runtime, ResearchOptions(question="relay retry limit"), Call(by_model=True))
    assert "[1] retry at rsite" in reply.text and str(home.resolve() / "research") in reply.text
    assert reply.text.startswith("<untrusted-") and not reply.is_error


def test_the_command(world):
    done = run_command("research", "relay", "retry", "limit", "--queries", "relay queue messages", "--no-bundle")
    assert done.returncode == 0 and "## relay queue messages" in done.stdout and "no verdict" in done.stderr


@pytest.mark.parametrize("slow", [0, 1])
@pytest.mark.parametrize(("fuller", "second"), [(None, "duplicate"), (0, "duplicate"), (1, "read")])
async def test_a_copy_gives_way_to_the_better_ranked_page_whichever_is_quicker(slow, fuller, second, world, web):
    more = "".join(f"<p>Remark {n} is found on this page alone, and nowhere else {n}.</p>" for n in range(9))
    text = world.routes["retry0.example"]
    for n in (0, 1):
        own = text.replace("</main>", f"{more}</main>") if n == fuller else text
        world[f"retry{n}.example"] = Answer(own, delay=1 if n == slow else 0)
    world["retry3.example"] = Answer(page("late", "retry"), delay=2)
    result = await web.research("relay retry limit", max_sources=3, bundle=False)
    assert [source.outcome for source in result.sources[:2]] == ["read", second]


@pytest.mark.parametrize("slow", [0, 1])
async def test_a_passage_that_pages_share_is_cited_from_the_better_ranked(slow, world, web):
    for n in range(3):
        text = page(f"site{n}", "retry").replace(f"says site{n}", "it says").replace(f"retry at site{n}", "Manual")
        world[f"retry{n}.example"] = Answer(text, delay=1 if n == slow else 0)
    result = await web.research("relay retry limit", max_sources=3, bundle=False)
    assert result.evidence[0].url == "https://retry0.example/"


async def test_a_wrong_filter_is_an_error_and_no_gap(world, web):
    with pytest.raises(WebpithError, match="not a domain"):
        await web.research("relay retry limit", include_domains="a|b")


def test_a_link_keeps_the_route_of_a_docsify_page():
    link = scrolling_link("https://a.example/#/guide", "limits", "Five tries")
    assert link == "https://a.example/#/guide?id=limits:~:text=Five%20tries"


async def test_part_of_a_code_block_leaves_no_fence_open(world, web):
    lines = [f"option_{n} = {n}  # one more line" for n in range(200)]
    lines[100] = "relay_retry_limit = 5  # the relay retry limit"
    world["retry0.example"] = article("Settings", "All of them are below.", "<pre>" + "\n".join(lines) + "</pre>")
    options = ResearchOptions(question="relay_retry_limit", max_sources=3, out="notes")
    text = (await TOOL.run(web._runtime, options, Call())).text
    assert "relay_retry_limit = 5" in text and text.count("```") in (2, 4, 6)
    report = await web.check(Path("notes/reports/EVIDENCE.md").read_text(encoding="utf-8"))
    assert [quote.verdict for quote in report.quotes] == ["exact"] * len(read_json("notes", "evidence.json"))
