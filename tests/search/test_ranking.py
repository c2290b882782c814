"""Fusion, filters and profiles."""

import json
from datetime import date, timedelta

import pytest
from search.mock_engines import asked, rows, serve
from servers import Answer

from webpith import WebpithError
from webpith.operations.search.dates import split_date
from webpith.operations.search.sources import source_type
from webpith.operations.search.variants import url_key


def at(*urls):
    return [("Retry limit", url if "://" in url else f"https://{url}", "On the retry limit") for url in urls]


def places(found):
    return [result.url.partition("://")[2].rstrip("/") for result in found.results]


async def test_only_independent_indexes_agree(internet, web):
    serve(
        internet,
        duckduckgo=at("echo.example", "agreed.example"),
        bing=at("echo.example"),
        yahoo=at("echo.example"),
        brave=at("lone.example", "other.example", "http://www.agreed.example/?utm_source=x"),
    )
    found = await web.search("retry limit", engines="duckduckgo, Bing,yahoo,brave")
    assert places(found) == ["agreed.example", "echo.example", "lone.example", "other.example"]
    assert found.results[0].engines == ["duckduckgo", "brave"]


async def test_letter_case_merges_only_with_matching_titles(internet, web):
    serve(
        internet,
        brave=[("Guide", "https://a.example/js/", ""), ("Red", "https://b.example/Red", "")],
        mojeek=[("Guide - A", "https://a.example/Js/", ""), ("RED", "https://b.example/RED", "")],
    )
    assert len((await web.search("x", engines=["brave", "mojeek"])).results) == 3


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://a.example/x/", "http://www.a.example/x#part", True),
        ("https://a.example/x?b=2&a=1", "https://m.a.example/x?a=1&b=2&gclid=7", True),
        ("https://en.m.wikipedia.org/wiki/A_(b)", "https://en.wikipedia.org/wiki/A_%28b%29", True),
        ("https://stackoverflow.com/questions/12/a-slug", "https://stackoverflow.com/questions/12", True),
        ("https://a.example/index.html", "https://a.example", True),
        ("https://a.example/?id=1", "https://a.example/?id=2", False),
        ("https://a.example/#/one", "https://a.example/#/two", False),
        ("https://amp.dev/", "https://m.dev/", False),
    ],
)
def test_variants(one, other, same):
    assert (url_key(one) == url_key(other)) == same


def test_source_types():
    kinds = {
        "https://docs.python.org/3/library/re.html": "docs",
        "https://www.postgresql.org/docs/15/sql-vacuum.html": "docs",
        "https://github.com/encode/httpx/tree/master/docs": "code",
        "https://news.ycombinator.com/item?id=1": "forum",
        "https://www.reuters.com/world/": "news",
        "https://arxiv.org/abs/1707.08567": "paper",
        "https://registry.example/package/left-pad": "package",
        "https://notgithub.com/": "web",
    }
    assert {url: source_type(url) for url in kinds} == kinds


async def test_one_site_does_not_fill_the_page(internet, web):
    serve(internet, brave=at(*(f"big.example/{n}" for n in range(8))) + rows("retry limit"))
    assert sum("big" in place for place in places(await web.search("retry limit", provider="brave"))) == 3
    assert len((await web.search("retry limit", provider="brave", include_domains="big.example")).results) == 8


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"include_domains": [" HTTPS://www.A.example/ "]}, ["a.example/x", "docs.a.example/y"]),
        ({"include_domains": "a.example/x, nota.example"}, ["a.example/x", "nota.example"]),
        ({"exclude_domains": ["*.a.example"]}, ["nota.example"]),
        ({"query": "retry site:a.example -site:docs.a.example"}, ["a.example/x"]),
        ({"query": "retry -site:A.example/x/"}, ["docs.a.example/y", "nota.example"]),
    ],
)
async def test_domains_are_enforced(options, kept, internet, web):
    serve(internet, brave=at("a.example/x", "docs.a.example/y", "nota.example"))
    assert places(await web.search(**{"query": "retry", "provider": "brave"} | options)) == kept
    assert "site:" in asked(internet, "brave")[0].query["q"]


async def test_recency_is_enforced_and_the_undated_are_flagged(internet, web):
    days = {"old": f"{date.today() - timedelta(40):%b %d, %Y} · ", "undated": "", "new": "2 days ago · "}
    serve(internet, bing=[("Retry limit", f"https://{name}.example/", f"{day}Text") for name, day in days.items()])
    found = await web.search("retry limit", provider="bing", recency="month")
    assert places(found) == ["new.example", "undated.example"]
    assert "may be older" in found.notes[0]


def test_dates_are_taken_off_snippets():
    assert split_date("22 April 2021 - Text - more") == ("2021-04-22", "Text - more")
    assert split_date("Feb 30, 2021 · Text") == ("", "Feb 30, 2021 · Text")


@pytest.mark.parametrize("language", ["en", "de", "ru", "ja"])
async def test_language_is_enforced(language, internet, web):
    texts = {
        "en": "This guide shows how you can sort a list in Python, and what the key argument is for.",
        "de": "Diese Anleitung zeigt, wie man eine Liste in Python sortiert und wozu das Argument dient.",
        "ru": "Сортировка списка в Python: sort, sorted, key и другие способы, которые стоит знать",
        "ja": "Pythonのリストをソートする方法 sort, sorted, reverse, key, lambda",
    }
    serve(internet, brave=[("Python", f"https://{code}.example/", text) for code, text in texts.items()])
    assert places(await web.search("python", provider="brave", language=language)) == [f"{language}.example"]


@pytest.mark.parametrize(
    ("ranking", "first"),
    [
        ("", "medium.com/a"),
        ("docs-first", "docs.a.example"),
        ("Research", "arxiv.org/abs/1"),
        ("news-balanced", "apnews.com/a"),
    ],
)
async def test_profiles(ranking, first, internet, web):
    serve(internet, brave=at("medium.com/a", "docs.a.example", "arxiv.org/abs/1", "apnews.com/a"))
    assert places(await web.search("retry limit", provider="brave", ranking=ranking))[0] == first


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + json.dumps({"name": "Mine", "rules": [{"label": "Seven", "urlMarkers": ["SITE7"], "weight": 1}]}),
        '[[rules]]\r\ndomains = ["https://Site7.example/"]\r\nweight = 1\r\n',
    ],
)
async def test_own_rules(content, internet, web, tmp_path):
    serve(internet, brave=0)
    (tmp_path / "rules").write_bytes(content.encode())
    assert places(await web.search("x", provider="brave", ranking=tmp_path / "rules"))[0] == "site7.example/guide"


@pytest.mark.parametrize(
    "content",
    [None, "", "{", '{"rules": 1}', '[{"weight": 1}]', '[{"domain": ["a"], "weight": 1}]', '[{"domains": ["a"]}]'],
)
async def test_a_bad_file_is_an_error(content, internet, web, tmp_path):
    if content is not None:
        (tmp_path / "rules.json").write_text(content)
    with pytest.raises(WebpithError, match=r"invalid_argument.*rules\.json"):
        await web.search("x", ranking=tmp_path / "rules.json")
    assert not internet.requests


@pytest.mark.parametrize(
    ("region", "code"), [("UK", "uk-en"), ("en-GB", "uk-en"), ("us-en", "us-en"), ("fr_CH", "ch-de")]
)
async def test_regions_as_people_write_them(region, code, internet, web):
    serve(internet, duckduckgo=Answer("", 500))
    await web.search("x", provider="duckduckgo", region=region)
    assert asked(internet, "duckduckgo")[0].form["kl"] == code
