"""The one policy, as fetch and pull both follow it."""

from email.utils import formatdate
from pathlib import Path

from servers import Answer, article

from webpith import Web


async def test_an_edit_within_the_second_of_a_fetch_is_seen(web, site):
    """Both versions have one date, and so, as from nginx, one ETag."""
    moment, text = formatdate(usegmt=True), ["The OLD wording of the page."]
    headers = {"Last-Modified": moment, "ETag": '"from the date and size"'}

    def answer(request):
        is_asked = "If-None-Match" in request.headers or "If-Modified-Since" in request.headers
        return Answer(status=304) if is_asked else Answer(article("Page", *text), headers=headers)

    url = site.add("/", answer)
    await web.fetch(url)
    text[0] = "The NEW wording of the page."
    assert "NEW" in (await web.fetch(url))[0].content


async def test_a_public_page_that_just_changed_is_not_reused(web, internet):
    now = formatdate(usegmt=True)  # for both headers: a page that is one second old may be reused for a moment
    internet["fresh.example"] = Answer(article(), headers={"Date": now, "Last-Modified": now})
    internet["old.example"] = Answer(article(), headers={"Last-Modified": formatdate(0, usegmt=True)})
    for _ in range(2):
        await web.fetch(["https://fresh.example/", "https://old.example/"])
    assert sorted(request.host for request in internet.requests) == ["fresh.example", "fresh.example", "old.example"]


async def test_a_pull_uses_the_fallbacks_that_fetch_uses(internet):
    internet["docs.example/"] = Answer("Down", 500)
    internet["docs.example/robots.txt"] = Answer("", type="text/plain")
    copy = "Title: Docs\n\nURL Source: https://docs.example/\n\nMarkdown Content:\n# Docs\n\nRead by Jina."
    internet["r.jina.ai"] = Answer(copy, type="text/plain")
    async with Web(fallbacks=["jina"], crawl_rate=0) as web:
        report = await web.pull("https://docs.example/", out="out")
    assert report.pages == 1 and any("Read by Jina." in file.read_text() for file in Path("out").glob("*.md"))


async def test_a_hash_route_is_never_answered_with_the_page_that_all_routes_share(web, site):
    url = site.add("/", article("App", "The landing text, which is sent for every route.") + "<script>go()</script>")
    (page,) = await web.fetch(url + "#/deploy", via="http")
    assert page.error.code == "empty_shell" and not page.content


async def test_a_pointer_into_a_file_is_no_hash_route(web, internet):
    internet["api.example/spec.json"] = {"a": 1, "b": 2}
    for pointer in ("a", "b"):
        (page,) = await web.fetch(f"https://api.example/spec.json#/{pointer}")
        assert not page.error
    assert len(internet.requests) == 1
