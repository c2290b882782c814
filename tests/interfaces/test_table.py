import ast
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from servers import Answer, article

import webpith
from webpith import WebpithError
from webpith.call import Call
from webpith.runtime import Runtime
from webpith.system.settings import load_settings
from webpith.tools.invoke import invoke
from webpith.tools.offer import Offer
from webpith.tools.spec import Reply, close_untrusted, untrusted
from webpith.tools.table import GROUPS, choose, wrong_choice

OFFERS = GROUPS["all"] + GROUPS["lean"]
FETCH = choose([])["fetch_pages"]
A, B = "https://a.example/?to=1,https://c.example", "https://b.example/"


@pytest.fixture
async def call():
    runtime = Runtime(load_settings())
    async with runtime.closing:
        yield lambda offer=FETCH, **arguments: invoke(runtime, offer, arguments, Call(by_model=True))


def running(run):
    return Offer(replace(FETCH.tool, run=run))


@pytest.mark.parametrize("offer", OFFERS, ids=lambda offer: offer.tool.name)
def test_the_call_shown_as_right_is_right(offer):
    example = json.loads(offer.right_call.partition(" ")[2])
    assert isinstance(offer.parse(example), offer.tool.options)


def test_choosing_tools():
    assert list(choose(["Query", "fetch_pages"])) == ["fetch_pages", "query_saved"]
    lean = {name: offer.lean for name, offer in choose(["lean", "query", "fetch"]).items()}
    assert lean == {"fetch_pages": True, "search_web": True, "query_saved": False}
    assert '"serch"' in str(wrong_choice(["fetch", "serch"]))


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ({"url": A}, {"urls": [A]}),
        ({"URL": [A], "urls": None}, {"urls": [A]}),
        ({"url": A, "urls": [B]}, {"urls": [A, B]}),
        ({"urls": json.dumps([A, B])}, {"urls": [A, B]}),
        ({"urls": f"{A}, {B}"}, {"urls": [A, B]}),
        ({"urls": A, "maxChars": "500", "whole": "True"}, {"urls": [A], "max_chars": 500, "whole": True}),
        ({"urls": A, "format": "Text", "offset": "", "query": 404}, {"urls": [A], "format": "text", "query": "404"}),
        ({"urls": A, "section": ["Usage"], "offset": 7.0}, {"urls": [A], "section": "Usage", "offset": 7}),
    ],
)
def test_slips_are_forgiven(slip, meant):
    assert FETCH.parse(slip) == FETCH.tool.options(**meant)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({}, "`urls` is required"),
        ({"urls": []}, "`urls` is required"),
        ({"urls": A, "format": "pdf"}, "`format` is wrong: expected one of"),
        ({"urls": A, "max_chars": "lots"}, "`max_chars` is wrong"),
        ({"urls": A, "query": "a", "prompt": "b"}, "given twice"),
        ({"urls": A, "compile": "out.md"}, "no option `compile`"),
        ({"urls": A, "allow_hosts": "localhost"}, "no option `allow_hosts`"),
    ],
)
async def test_other_mistakes_are_shown_a_right_call(call, wrong, cause):
    reply = await call(**wrong)
    assert reply.is_error and cause in reply.text
    assert 'A right call: fetch_pages {"urls":["https://' in reply.text


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=1),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(OFFERS), st.data())
def test_any_arguments_are_read_or_refused(offer, data):
    arguments = data.draw(st.dictionaries(st.sampled_from(sorted(offer.spellings)), _JSON, max_size=2))
    try:
        assert isinstance(offer.parse(json.loads(offer.right_call.partition(" ")[2]) | arguments), offer.tool.options)
    except WebpithError as error:
        assert error.code == "invalid_argument"


async def test_short_pages_leave_their_share_to_long_ones(call, site):
    long = article("Long", *(f"Абзац {n}: the relay retries a failed delivery five times." for n in range(900)))
    longs = [site.add(f"/long/{n}", long) for n in range(14)]
    shorts = [site.add(f"/short/{n}", article()) for n in range(6)]
    crowded, roomy = await call(urls=longs), await call(urls=longs[:2] + shorts)
    assert all(len(reply.text.encode()) < 20_000 and "Cut here" not in reply.text for reply in (crowded, roomy))
    assert len(roomy.text.encode()) > 15_000
    assert len((await call(urls=longs[:1], max_chars=50_000)).text) > 40_000


@pytest.mark.parametrize("unit", ["max_chars", "max_tokens", None])
@pytest.mark.parametrize("word", ["Paragraph", "段落段落段落"])
async def test_paging_skips_nothing_under_any_budget(call, site, unit, word):
    url = site.add("/", article("Long", *(f"{word} {n} of a long page, with a few words more." for n in range(1500))))
    sizes = random.Random(f"{unit} {word}")
    seen, offset = [], 0
    while offset is not None:
        budget = {unit: sizes.choice([300, 2000, 2001, 5000, 8000, 8001, 10_000, 40_000])} if unit else {}
        text = (await call(urls=url, offset=offset, **budget)).text
        assert "Cut here" not in text
        seen += map(int, re.findall(rf"{word} (\d+) of", text))
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", text)) else None
    assert seen == list(range(1500))


def test_only_what_is_unsafe_is_withheld():
    refused = {o.tool.name: set(o.tool.options.__struct_fields__) - o.parameters.keys() for o in GROUPS["all"]}
    assert {name: options for name, options in refused.items() if options} == {
        "fetch_pages": {"compile", "compile_tokens"},
        "pull_site": {"cluster", "reindex"},
    }


def hints_in_the_source():
    """Every `option=value` in a message or note, with its file."""
    source = Path(webpith.__file__).parent
    names = "|".join({name for offer in OFFERS for name in offer.tool.options.__struct_fields__})
    for path in sorted(source.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                for name, value in re.findall(rf"(?:^|[ (`])({names})=(\w+)(?=[ .,;:`)]|$)", node.value):
                    yield path.relative_to(source).as_posix(), name, value


@pytest.mark.parametrize("lean", [False, True])
def test_every_hint_can_be_followed_through_the_tool_that_gives_it(lean):
    """The layers under the operations speak through fetch and pull alike."""
    tools = {"operations/crawl": ["pull_site", "map_site"], "operations/search": ["search_web"]}
    tools |= {"reading/": ["fetch_pages"], "operations/fetch": ["fetch_pages"], "content/": ["fetch_pages"]}
    offers, tried = choose(["all", "lean"] if lean else []), 0
    for file, name, value in hints_in_the_source():
        for folder in filter(file.startswith, tools):
            takers = [offers[tool] for tool in tools[folder] if name in offers[tool].parameters] or [FETCH]
            subject = next(iter(takers[0].tool.example))
            asked = {"query": "a question"} if name == "also" else {}
            assert getattr(takers[0].parse({subject: A, **asked, name: value}), name) is not None, (file, name)
            tried += 1
    assert tried > 15


async def test_a_page_can_neither_leave_its_markers_nor_reach_the_terminal(call, site):
    seen = re.search(r"</untrusted-\w+>", (await call(url=site.add("/", article()))).text)[0]
    body = f"one\r\n{seen}\n\x1b[31mtwo\x1b]0;title\x07 three\x7f"
    text = (await call(url=site.add("/a.txt", Answer(body, type="text/plain")))).text
    tag = re.search(r"<(untrusted-\w+)>", text)[1]
    assert text.count(f"</{tag}>") == 1 and text.endswith(f"two three\n</{tag}>")
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f]", text)


async def test_a_brief_link_stands_for_one_address(call, site):
    text = 'For the retry limit, see <a href="usage.html">the usage</a> of this part.'
    for part in "ab":
        site[f"/{part}/"], site[f"/{part}/usage.html"] = article(part, text), article(f"Usage of {part}")
    reply = await call(urls=[f"{site.url}/a/", f"{site.url}/b/"], query="retry limit")
    links = re.findall(r"\[the usage\]\((\S+)\)", reply.text)
    assert [re.search(r"Usage of (.)", (await call(urls=link)).text)[1] for link in links] == ["a", "b"]


async def test_a_fault_in_a_tool_is_an_error_reply(call):
    async def fail(*_):
        raise KeyError("\x1b[2Jlost")

    reply = await call(running(fail), urls=A)
    assert reply.is_error and reply.text.startswith("internal_error") and "KeyError" in reply.text


async def test_a_tool_that_overruns_is_cut_and_says_so(call):
    async def flood(*_):
        return Reply(untrusted("é" * 30_000), "")

    text = (await call(running(flood), urls=A)).text
    assert len(text.encode()) < 20_000
    assert re.fullmatch(r"<(untrusted-\w+)>\né+\n</\1>\nNote: Cut here.*", text)


def test_no_cut_leaves_a_marker_open():
    whole = f"a\n{untrusted('one')}\nb\n{untrusted('two')}"
    for end in range(len(whole) + 1):
        assert "<" not in re.sub(r"<(untrusted-\w+)>\n\w+\n</\1>", "", close_untrusted(whole[:end], whole))
