"""Who is asked, when a search ends, and what is remembered. Time is virtual, unless a test says otherwise."""

import asyncio
import json
import sqlite3
import time
from contextlib import closing

import pytest
from search.mock_engines import BLOCKED, EMPTY, GENERAL, HANG, HOSTED, asked, rows, serve
from servers import Answer, run_command


async def timed(search):
    started = time.monotonic()
    found = await search
    return found, pytest.approx(time.monotonic() - started, abs=0.01)


def having(status, found):
    return [name for name in found.engines if found.engines[name] == status]


async def test_one_good_answer_is_enough(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, 1.2))
    found, seconds = await timed(web.search("retry limit"))
    assert (found.engines, len(found.results), len(internet.requests)) == ({"duckduckgo": "ok"}, 8, 1)
    assert seconds == 1.2


async def test_a_slow_engine_is_joined_by_the_next_and_then_goes_last(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, 1) | {"duckduckgo": HANG})
    found, seconds = await timed(web.search("retry limit"))
    assert (found.engines, seconds) == ({"duckduckgo": "late", "yahoo": "ok"}, 2.5)
    await asyncio.sleep(60)
    assert (await web.search("other words")).engines == {"yahoo": "ok"}
    await asyncio.sleep(300)
    assert "duckduckgo" in (await web.search("more words")).engines


async def test_a_slow_answer_still_counts(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, HANG) | {"duckduckgo": 2})
    found, seconds = await timed(web.search("retry limit"))
    assert (found.engines, seconds) == ({"duckduckgo": "ok", "yahoo": "late"}, 2)


async def test_failed_engines_are_replaced_at_once(internet, web):
    serve(internet, duckduckgo=BLOCKED["duckduckgo"], yahoo=Answer("", 502), brave="<p>New", parallel=0.2, exa=0)
    found, seconds = await timed(web.search("retry limit"))
    states = {"duckduckgo": "blocked", "yahoo": "error", "brave": "unrecognised", "parallel": "ok"}
    assert (found.engines, seconds) == (states, 0.2)


async def test_too_few_results_bring_in_one_more_engine(internet, web):
    serve(internet, **{name: rows("retry limit", 2, site=name) for name in GENERAL})
    found = await web.search("retry limit")
    assert (found.engines, len(found.results)) == ({"duckduckgo": "ok", "yahoo": "ok"}, 4)


async def test_too_few_results_are_not_held_up_for_long(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, HANG) | {"duckduckgo": rows("retry limit", 2)})
    found, seconds = await timed(web.search("retry limit"))
    assert (len(found.results), seconds) == (2, 2.5)


async def test_nothing_found_is_no_error_and_costs_two_requests(internet, web):
    serve(internet, **EMPTY, exa=0)
    found = await web.search("zxqv")
    assert (found.results, found.error, found.engines) == ([], None, {"duckduckgo": "empty", "yahoo": "empty"})


@pytest.mark.parametrize("hosted", HOSTED)
async def test_a_late_hosted_answer_is_waited_for_while_there_is_nothing_else(hosted, internet, web):
    serve(internet, **BLOCKED | {hosted: 12})
    found, seconds = await timed(web.search("retry limit"))
    assert (having("ok", found), len(found.results), seconds) == ([hosted], 8, 12)


async def test_when_most_hang_several_are_tried_at_once(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, HANG) | {"exa": 1})
    found, seconds = await timed(web.search("retry limit"))
    assert (having("ok", found), seconds) == (["exa"], 5.5)


async def test_when_all_hang_the_call_ends(internet, web):
    internet["*"] = Answer(delay=HANG)
    found, seconds = await timed(web.search("retry limit"))
    assert (found.engines, found.error.code, seconds) == (dict.fromkeys(GENERAL, "late"), "timeout", 20)


async def test_errors_earn_no_rest(internet, web):
    internet["*"] = lambda _: None
    assert set((await web.search("retry limit")).engines.values()) == {"error"}
    serve(internet, brave=0)
    await asyncio.sleep(1)
    assert (await web.search("retry limit")).engines["brave"] == "ok"


async def test_named_engines_start_together_and_get_a_short_grace(internet, web):
    serve(internet, duckduckgo=1, brave=1.3, mojeek=3)
    found, seconds = await timed(web.search("retry limit", engines="duckduckgo,brave,mojeek"))
    assert (found.engines, seconds) == ({"duckduckgo": "ok", "brave": "ok", "mojeek": "late"}, 1.8)


async def test_cancelling_keeps_what_has_arrived(internet, web):
    serve(internet, duckduckgo=rows("retry limit", 2), yahoo=HANG)
    asyncio.get_running_loop().call_later(1, (cancel := asyncio.Event()).set)
    found, seconds = await timed(web.search("retry limit", cancel=cancel))
    assert (len(found.results), found.engines["yahoo"], seconds) == (2, "late", 1)
    assert "Cancelled" in found.notes[0]


async def test_duckduckgo_gets_ten_requests_in_ten_minutes_even_if_named(internet, web):
    serve(internet, duckduckgo=0)
    states = [(await web.search(f"retry {n}", provider="duckduckgo")).engines["duckduckgo"] for n in range(12)]
    assert states == ["ok"] * 10 + ["resting"] * 2
    await asyncio.sleep(600)
    assert (await web.search("retry", provider="duckduckgo")).results


async def test_later_pages_count_against_the_budget(internet, web):
    serve(internet, duckduckgo=0)
    for number in range(8):
        await web.search(f"retry {number}", provider="duckduckgo")
    found = await web.search("retry", provider="duckduckgo", limit=40)
    assert (found.engines, len(found.results), len(internet.requests)) == ({"duckduckgo": "partial"}, 20, 10)


async def test_a_blocked_duckduckgo_is_left_alone_for_longer_each_time(internet, web):
    serve(internet, duckduckgo=BLOCKED["duckduckgo"], lite=0)
    states = []
    for minutes in (0, 29, 2, 59, 2):
        await asyncio.sleep(minutes * 60)
        states.append((await web.search("retry limit", provider="duckduckgo")).engines["duckduckgo"])
    assert (states, asked(internet, "lite")) == (["blocked", "resting", "blocked", "resting", "blocked"], [])
    serve(internet, duckduckgo=0)
    await asyncio.sleep(119 * 60)
    assert (await web.search("retry limit", provider="duckduckgo")).engines == {"duckduckgo": "resting"}
    await asyncio.sleep(2 * 60)
    assert (await web.search("retry limit", provider="duckduckgo")).engines == {"duckduckgo": "ok"}


async def test_exa_gets_fifty_requests_a_day(internet, web):
    serve(internet, exa=0)
    for number in range(51):
        found = await web.search(f"retry {number}", provider="exa")
    assert (found.error.code, len(internet.requests)) == ("rate_limited", 50)


async def test_an_api_rests_for_as_long_as_it_asks(internet, web):
    serve(internet, exa=Answer("", 429, {"Retry-After": 5 * 3600}))
    await web.search("retry", provider="exa")
    serve(internet, exa=0)
    for hours, state in ((4.9, "resting"), (0.2, "ok")):
        await asyncio.sleep(hours * 3600)
        assert (await web.search("retry", provider="exa")).engines == {"exa": state}


async def test_decoys_earn_a_rest(internet, web):
    serve(internet, bing=rows("Retry, the game"))
    assert (await web.search("retry limit", provider="bing")).engines == {"bing": "irrelevant"}
    await asyncio.sleep(300)
    assert (await web.search("retry limit", provider="bing")).engines == {"bing": "resting"}


async def test_searches_at_once_are_spread_over_the_engines(internet, web):
    serve(internet, **dict.fromkeys(GENERAL, 1))
    together = await asyncio.gather(*(web.search(f"retry limit {number}") for number in range(7)))
    assert all(found.results for found in together)
    assert [len(asked(internet, name)) for name in GENERAL] == [1, 1, 1, 4, 0, 0, 0]


async def test_the_sparing_pace_gives_way_when_no_other_engine_is_left(internet, web):
    serve(internet, **BLOCKED | {"brave": 0.5})
    together = await asyncio.gather(*(web.search(f"retry limit {number}") for number in range(5)))
    assert [having("ok", found) for found in together] == [["brave"]] * 5


async def test_results_are_cached_for_ten_minutes(internet, web):
    serve(internet, brave=0)
    first = await web.search("retry limit", provider="brave")
    await asyncio.sleep(590)
    again = await web.search(" Retry  limit", provider="brave")
    assert (again.cached, again.results, len(internet.requests)) == (True, first.results, 1)
    assert not (await web.search("retry limit", provider="brave", region="de")).cached
    await asyncio.sleep(20)
    assert not (await web.search("retry limit", provider="brave")).cached
    assert not (await web.search("retry limit", provider="brave", cache="refresh")).cached


async def test_without_fallbacks_a_search_is_one_request(internet, web):
    serve(internet, duckduckgo=BLOCKED["duckduckgo"], lite=0, yahoo=0)
    first = await web.search("retry limit", fallbacks=False, limit=20)
    assert (first.engines, "Call again" in first.error.hint) == ({"duckduckgo": "blocked"}, True)
    second = await web.search("retry limit", fallbacks=False, limit=20)
    assert (second.engines, len(second.results)) == ({"yahoo": "ok", "duckduckgo": "resting"}, 7)
    assert len(internet.requests) == 2


async def test_a_rest_holds_for_other_processes(internet, web):
    serve(internet, brave=BLOCKED["brave"])
    await web.search("one", provider="brave")
    done = await asyncio.to_thread(run_command, "search", "two", "--provider", "brave", "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["results"], printed["engines"]) == (1, [], {"brave": "resting"})
    assert len(asked(internet, "brave")) == 1


async def test_a_store_that_is_held_does_not_stop_a_search(internet, real_time_web, home):
    serve(internet, brave=0)
    await real_time_web.search("first", provider="brave")
    with closing(sqlite3.connect(home / "store.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        found = await real_time_web.search("second", provider="brave")
    assert (len(found.results), found.id) == (8, None)
