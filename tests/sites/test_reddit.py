from base64 import b64encode

import pytest
from servers import Answer

URL = "https://old.reddit.com/r/relay/comments/abc123/retries/"
THREAD = """<shreddit-post post-title="Retries never stop" author="ana" score="12" comment-count="3">
<div slot="text-body"><p>They go on.</p></div></shreddit-post>
<shreddit-comment thingid="t1_a" author="[deleted]" score="4"><shreddit-comment thingid="t1_b" author="cy" score="-2">
<div slot="comment"><p>Set a cap.</p></div></shreddit-comment></shreddit-comment>"""
SCRIPTED = f"<body><script>document.body.innerHTML = atob('{b64encode(THREAD.encode()).decode()}')</script>"
NO_BROWSER = {"browser_path": "no-such-browser"}


@pytest.fixture
def browser(runtime):
    if not runtime.browser.available():
        pytest.skip("no browser is installed")


def check_thread(page):
    assert (page.via, page.title) == ("reddit", "Retries never stop")
    assert page.content.count("Set a cap.") == 1
    assert "### cy · -2 points · reply to [deleted]" in page.content
    assert "2 of 3 comments" in page.notes[0]


async def test_a_thread_in_the_page(fetch):
    check_thread(await fetch(URL, {"www.reddit.com": THREAD}, NO_BROWSER))


async def test_a_thread_that_needs_the_browser(fetch, browser):
    check_thread(await fetch(URL, {"www.reddit.com": SCRIPTED}))


async def test_a_block_page_is_no_content(fetch, browser):
    page = await fetch(
        URL, {"www.reddit.com": "<p>You've been blocked by network security. " + "Log in to go on. " * 9}
    )
    assert page.error.code == "bot_challenge"


async def test_a_thread_through_the_user_s_own_token(fetch, internet):
    def listing(kind, **fields):
        return {"data": {"children": [{"kind": kind, "data": fields}, {"kind": "more", "data": {}}]}}

    replies = listing("t1", author="cy", score=-2, body="Set a cap.", replies="")
    reply = [listing("t3", title="Retries never stop", num_comments=3), listing("t1", replies=replies)]
    hosts = {"hosts": {"oauth.reddit.com": {"headers": {"Authorization": "Bearer 0123456789"}}}}
    check_thread(await fetch(URL, {"oauth.reddit.com/comments/abc123": reply}, hosts))
    check_thread(await fetch(f"{URL}b2/", settings=hosts))
    assert [request.query.get("comment") for request in internet.requests] == [None, "b2"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [(Answer("", 404), "not_found"), (Answer("", 429), "rate_limited"), (SCRIPTED, "bot_challenge")],
    ids=["not found", "rate limit", "changed reply"],
)
async def test_without_a_browser_it_says_why_not(answer, code, fetch):
    page = await fetch(URL, {"www.reddit.com": answer}, NO_BROWSER)
    assert page.error.code == code
    assert "closed its API" in page.error.message
