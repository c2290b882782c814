"""What is particular to each reader, and the rules that they share."""

import asyncio
import json
import threading
import time
from functools import partial
from pathlib import Path

import documents
import pytest
from servers import Answer, article
from sites.replies import CASES
from sites.replies.case import README, text
from sites.replies.code_hosts import API, GITLAB_ISSUE, NOTES, PROJECT, RAW, REPO
from sites.replies.others import ABSTRACT_PAGE, FEED, PLAYER, deepwiki
from sites.replies.packages import MANIFEST, PACKUMENT
from sites.replies.threads import STACK, stack_post

from webpith.reading.readers import reader_context
from webpith.request import Schedule
from webpith.sites.catalog import BUILT_IN
from webpith.sites.health import probe

NPM = "https://www.npmjs.example/package/@acme/relay"
VIDEO = CASES["youtube"]
PLAYER_ROUTE = next(iter(VIDEO.routes))


async def test_a_slow_api_leaves_time_for_the_page(fetch):
    routes = {"hn.algolia.com": Answer({}, delay=30), "news.ycombinator.com": article("The page itself")}
    page = await fetch(CASES["hackernews"].url, routes, timeout=3)
    assert page.title == "The page itself"
    assert "did not answer in time" in page.notes[0]


async def test_a_slow_secondary_request_is_given_up(fetch):
    case = CASES["devto"]
    page = await fetch(case.url, case.routes | {"dev.to/api/comments?a_id=7": Answer([], delay=30)}, timeout=3)
    assert "Caps help." in page.content
    assert page.notes == ["The comments could not be read: The API did not answer in time."]
    assert "Nice" in (await fetch(case.url, case.routes)).content, "the incomplete copy is not served again"


async def test_when_the_page_fails_too_the_rate_limit_is_told(fetch):
    page = await fetch(CASES["hackernews"].url, {"hn.algolia.com": Answer("", 429)})
    assert "rate limit" in page.error.message


async def test_independent_requests_run_together(fetch, internet):
    case = CASES["github pull request"]
    internet[API] = REPO  # with a token, no request waits to learn whether it is needed
    everyone = threading.Barrier(len(case.routes), timeout=5)
    routes = {key: lambda _, reply=reply: (everyone.wait(), reply)[1] for key, reply in case.routes.items()}
    page = await fetch(case.url, routes, {"github_token": "t0ken-of-the-user"})
    assert (page.via, page.notes) == ("github", [])


async def test_pacing_holds_between_separate_clients(fetch):
    times = []
    routes = {"openlibrary.org": lambda _: (times.append(time.monotonic()), {"title": "The Relay"})[1]}
    await asyncio.gather(*(fetch(f"https://openlibrary.org/works/OL{number}W", routes) for number in (1, 2)))
    assert times[1] - times[0] > 0.5


@pytest.mark.parametrize("options", [{"whole": True}, {"selector": "main"}, {"via": "http"}, {"reader": "none"}])
async def test_ways_to_read_the_page_instead(options, fetch, internet):
    page = await fetch(CASES["hackernews"].url, {"news.ycombinator.com": article("The page itself")}, **options)
    assert (page.title, len(internet.requests)) == ("The page itself", 1)


async def test_an_unknown_reader_is_refused(fetch):
    page = await fetch("https://blog.example/", reader="gitub")
    assert page.error.code == "invalid_argument"
    assert "github" in page.error.hint


@pytest.mark.parametrize("path", ["project/relay/", "t/a-topic/7"])
@pytest.mark.parametrize("answer", [Answer("", 404), article("Anything")], ids=["404", "html"])
async def test_a_path_that_is_only_alike_gives_the_page_without_a_note(path, answer, fetch):
    page = await fetch(f"https://studio.example/{path}", {f"studio.example/{path}": article("Work"), "*": answer})
    assert (page.title, page.notes) == ("Work", [])


@pytest.mark.parametrize("name", ["pypi", "discourse"])
async def test_software_is_known_by_its_path_on_any_host(name, fetch):
    case = CASES[name]
    host = case.url.split("/")[2]
    routes = {key.replace(host, "any.example"): reply for key, reply in case.routes.items()}
    assert (await fetch(case.url.replace(host, "any.example"), routes)).via == name


async def test_npm_asks_the_user_s_registry_and_not_the_project_s(fetch, internet):
    (Path.home() / ".npmrc").write_bytes(
        b'\xef\xbb\xbfregistry=https://all.example\r\n@acme:registry = "https://registry.example/npm/"\r\n'
    )
    Path(".npmrc").write_text("@acme:registry=https://project.example/\n")
    routes = {"registry.example/npm/@acme%2Frelay": PACKUMENT}
    assert "The newest words" in (await fetch(NPM, routes)).content
    old = await fetch(f"{NPM}/v/1.0.0")
    assert "**Deprecated**: Use 2" in old.content
    assert old.notes == ["The README of 1.0.0 could not be read, so this is that of 2.0.0."]
    exact = await fetch(f"{NPM}/v/1.0.0", CASES["npm"].routes, cache="refresh")
    assert "Relay retries." in exact.content
    assert "2.0.0, 1.0.0" in (await fetch(f"{NPM}/v/3.0.0")).error.hint
    assert not internet.to("project.example") + internet.to("all.example")


async def test_npm_goes_on_to_jsdelivr_when_the_registry_fails(fetch, monkeypatch):
    monkeypatch.setenv("npm_config_registry", "https://registry.example")
    page = await fetch(CASES["npm"].url, CASES["npm"].routes | {"registry.example": Answer("", 401)})
    assert "backoff ^2" in page.content
    assert "401" in page.notes[0]


@pytest.mark.parametrize("resolved", [{"version": "2.0.0"}, Answer("", 503)], ids=["resolved", "API down"])
async def test_npm_s_latest_is_not_the_one_that_the_cdn_has_kept(resolved, fetch):
    routes = {
        "data.jsdelivr.com/v1/packages/npm/@acme/relay/resolved?specifier=latest": resolved,
        "cdn.jsdelivr.net/npm/@acme/relay@latest/package.json": MANIFEST | {"version": "1.0.0"},
        "cdn.jsdelivr.net/npm/@acme/relay@2.0.0/package.json": MANIFEST | {"version": "2.0.0"},
    }
    page = await fetch(NPM, routes)
    is_stale = isinstance(resolved, Answer)
    assert page.title == ("@acme/relay 1.0.0" if is_stale else "@acme/relay 2.0.0")
    assert any("a week ago" in note for note in page.notes) == is_stale


async def test_packagist_names_a_version_in_the_fragment(fetch):
    case = CASES["packagist"]
    assert (await fetch(case.url, case.routes)).title == "acme/relay v1.10.0"
    page = await fetch(f"{case.url}#v1.9.0", {f"{RAW}/HEAD/README.md": text(README)})
    assert page.title == "acme/relay v1.9.0"


async def test_a_readme_from_the_default_branch_is_said_to_be(fetch):
    case = CASES["rubygems"]
    routes = {key.replace("/v1.0.0/", "/HEAD/"): reply for key, reply in case.routes.items()}
    page = await fetch(case.url, routes)
    assert "Relay retries." in page.content
    assert "default branch" in page.notes[0]


async def test_a_go_package_inside_a_retracted_version(fetch):
    case = CASES["go"]
    old = {"proxy.golang.org/github.com/!acme/relay/@v/v1.0.3.mod": text("module github.com/Acme/relay\n")}
    page = await fetch(f"{case.url}/codec@v1.0.3", case.routes | old)
    assert page.title == "github.com/Acme/relay/codec v1.0.3"
    assert "**Retracted**: Loses messages" in page.content
    assert (await fetch(f"{case.url}#Send")).content.startswith("#### func Send")


async def test_gitlab_files_and_a_self_hosted_instance(fetch, site):
    routes = {f"{PROJECT}/repository/files/a%2Fb.py/raw?ref=fix%2Fx&lfs=true": text("one\ntwo\nthree\n")}
    page = await fetch("https://gitlab.com/acme/tools/relay/-/blob/fix/x/a/b.py#L2-3", routes)
    assert page.content == "two\nthree\n"
    path = "/api/v4/projects/acme%2Frelay/issues/7"
    site[path] = GITLAB_ISSUE
    site[f"{path}/notes"] = lambda seen: NOTES if "page" in seen.query else Answer([], headers={"X-Next-Page": 2})
    page = await fetch(f"{site.url}/acme/relay/-/issues/7#note_2", settings={"gitlab_hosts": [site.url]})
    assert (page.via, page.content.split()[-2:]) == ("gitlab", ["Same", "here"])


async def test_gitlab_s_comments_without_a_token_are_paged_by_a_cursor(fetch):
    def discussions(seen):
        number = int(seen.query.get("cursor", "1=").rstrip("="))
        more = {"X-Next-Page-Cursor": f"{number + 1}="} if number < 3 else {}
        return Answer([{"notes": [{"id": str(number), "note": f"Comment {number}."}]}], headers=more)

    issue = "gitlab.com/acme/tools/relay/-/issues/7"
    routes = {f"{PROJECT}/issues/7": GITLAB_ISSUE, f"{PROJECT}/issues/7/notes": Answer({}, 401)}
    page = await fetch(f"https://{issue}", routes | {f"{issue}/discussions.json": discussions})
    assert page.content.count("Comment ") == 3 and not page.notes


async def test_a_folder_under_gitlab_s_blob_address_and_one_that_is_not_there(fetch):
    def tree(seen):
        is_there = (seen.query["ref"], seen.query.get("path")) == ("main", "docs")
        return [{"name": "guide.md", "path": "docs/guide.md", "type": "blob"}] if is_there else []

    page = await fetch("https://gitlab.com/acme/tools/relay/-/blob/main/docs", {f"{PROJECT}/repository/tree": tree})
    assert page.via == "gitlab" and "guide.md" in page.content
    assert (await fetch("https://gitlab.com/acme/tools/relay/-/tree/main/dogs")).error.code == "not_found"


async def test_a_topic_that_lost_some_posts_is_read_again(fetch):
    case = CASES["discourse"]
    page = await fetch(f"{case.url}/4", dict.fromkeys(case.routes, Answer("", 503)) | dict([*case.routes.items()][:1]))
    assert "Only 2 of 4 posts" in page.notes[-1]
    page = await fetch(f"{case.url}/4", case.routes)
    assert "That works" in page.content and 'section="#post_4"' in page.notes[0]


async def test_an_author_s_honour_is_not_her_name(fetch):
    routes = {"openlibrary.org": {"name": "Ana A", "title": "OBE"}}
    assert (await fetch("https://openlibrary.org/authors/OL8A", routes)).title == "Ana A"


async def test_a_file_in_gitlab_s_lfs(fetch):
    def raw(seen):
        return text("The data\n" if seen.query.get("lfs") == "true" else "version https://git-lfs.github.com/spec/v1")

    url = "https://gitlab.com/acme/tools/relay/-/raw/main/data.txt"
    assert (await fetch(url, {f"{PROJECT}/repository/files/data.txt/raw": raw})).content == "The data\n"


async def test_stack_exchange_pages_waits_and_finds_an_answer_s_question(fetch, internet):
    times = []

    def answers(seen):
        times.append(time.monotonic())
        number = int(seen.query.get("page", 1))
        post = stack_post("Bo", f"<p>Answer {number}</p>", 1, answer_id=number, is_accepted=number == 2)
        return {"items": [post], "has_more": number == 1, "backoff": 1 if number == 1 else 0}

    routes = {f"{STACK}/answers/1": {"items": [{"question_id": 7}]}, f"{STACK}/questions/7/answers": answers}
    page = await fetch("https://unix.stackexchange.com/a/1/55", CASES["stackexchange"].routes | routes)
    assert page.content.index("Answer 2") < page.content.index("Answer 1")
    assert times[1] - times[0] >= 0.9
    assert {request.query["site"] for request in internet.requests} == {"unix"}
    assert (await fetch("https://unix.stackexchange.com/a/1/55#1")).content.split()[-2:] == ["Answer", "1"]


async def test_stack_exchange_s_own_ways_to_refuse(fetch):
    url = CASES["stackexchange"].url
    page = await fetch(url, {"api.stackexchange.com": {"items": []}, "stackoverflow.com": Answer("", 403)})
    assert page.error.code == "not_found"
    throttled = Answer({"error_id": 502, "error_name": "throttle_violation"}, 400)
    page = await fetch(url, {"api.stackexchange.com": throttled, "stackoverflow.com": article()})
    assert "rate_limited" in page.notes[0]


@pytest.mark.parametrize(("language", "words", "noted"), [("DE", "Ein Vortrag.", False), ("fr", "short talk", True)])
async def test_a_transcript_s_language(language, words, noted, fetch):
    page = await fetch(VIDEO.url, VIDEO.routes, language=language)
    assert words in page.content
    assert any("de-DE, en" in note for note in page.notes) == noted


async def test_youtube_s_consent_form_and_automatic_chapters(fetch):
    form = '<form action="https://consent.youtube.com/s"><input name="v" value="cb.1"></form>'
    watch = (
        '"INNERTUBE_API_KEY":"K1" "chapterRenderer":{"title":{"simpleText":"Q \\u0026 A"},"timeRangeStartMillis":40000'
    )
    routes = {"www.youtube.com/watch": lambda seen: watch if "CONSENT=YES+cb.1" in str(seen.headers) else form}
    page = await fetch("https://m.youtube.com/watch?t=5&v=abcdefghijk", VIDEO.routes | routes)
    assert "### Q & A\n\n[0:40] Later on." in page.content


@pytest.mark.parametrize(
    ("status", "reason", "code"),
    [
        ("ERROR", "This video is unavailable", "not_found"),
        ("LOGIN_REQUIRED", "Sign in to confirm you're not a bot", "bot_challenge"),
        ("LOGIN_REQUIRED", "This video is private", "auth_required"),
    ],
)
async def test_youtube_s_refusals(status, reason, code, fetch):
    page = await fetch(
        VIDEO.url, VIDEO.routes | {PLAYER_ROUTE: {"playabilityStatus": {"status": status, "reason": reason}}}
    )
    assert page.error.code == code
    assert reason in page.error.message


OUTDATED = {"playabilityStatus": {"status": "ERROR", "reason": "YouTube is no longer supported in this application."}}


@pytest.mark.parametrize("refusal", [OUTDATED, Answer({}, 400)])
async def test_an_app_that_youtube_has_retired_gives_way_to_the_next(refusal, fetch):
    def player(seen):
        return refusal if seen.json["context"]["client"]["clientName"] == "ANDROID" else PLAYER

    assert "short talk" in (await fetch(VIDEO.url, VIDEO.routes | {PLAYER_ROUTE: player})).content


async def test_a_refusal_of_every_app_is_not_taken_for_a_missing_video(fetch):
    routes = VIDEO.routes | {PLAYER_ROUTE: OUTDATED, "youtu.be": article("The page itself")}
    page = await fetch(VIDEO.url, routes)
    assert page.title == "The page itself" and "no longer supported" in page.notes[0]

    embedded = json.dumps(PLAYER).replace("lang=en", "exp=xpv&lang=en")
    watch = f'"INNERTUBE_API_KEY":"K1";var ytInitialPlayerResponse = {embedded};var other = {{}};'
    page = await fetch(VIDEO.url, {"www.youtube.com/watch": watch}, cache="refresh")
    assert page.title == "On retries" and "proof token" in page.notes[0]


async def test_a_video_without_captions(fetch):
    page = await fetch(VIDEO.url, VIDEO.routes | {PLAYER_ROUTE: PLAYER | {"captions": None}})
    assert "A talk." in page.content
    assert "no captions" in page.notes[0]


@pytest.mark.parametrize("chapters", ["", "0:00 Intro\n1:30 Caps\n"])
async def test_a_time_in_a_description_that_is_no_chapter_stays(chapters, fetch):
    corrections = "Corrections:\n0:20 Five tries\n0:50 Not six"
    details = PLAYER["videoDetails"] | {"shortDescription": chapters + corrections}
    page = await fetch(VIDEO.url, VIDEO.routes | {PLAYER_ROUTE: PLAYER | {"videoDetails": details}})
    assert page.content.endswith(f"## Description\n\n{corrections}\n") and "### Five" not in page.content
    assert ("### Caps" in page.content) == bool(chapters)


def small_pdf(words):
    return text(documents.pdf(words), "application/pdf")


@pytest.mark.parametrize(
    ("kind", "route", "reply", "words"),
    [
        (
            "html",
            "html",
            article("Bounded Retries", "<h2 id=S1>Proof</h2>", "It follows by induction."),
            "by induction",
        ),
        ("pdf", "pdf", small_pdf("It follows by induction on the number of tries."), "by induction"),
        ("html", "pdf", small_pdf("It follows by induction on the number of tries."), "by induction"),
        ("pdf", "pdf", Answer("", 403), "We bound"),
    ],
    ids=["html", "pdf", "no html version", "only the abstract"],
)
async def test_a_paper_s_full_text(kind, route, reply, words, fetch):
    routes = {"arxiv.org/abs/2603.00007v2": ABSTRACT_PAGE, f"arxiv.org/{route}/2603.00007v2": reply}
    page = await fetch(f"https://arxiv.org/{kind}/2603.00007v2", routes)
    assert "Ana A, Bo B" in page.content
    assert words in page.content
    assert bool(page.notes) == (kind != route or words == "We bound")


async def test_a_paper_in_hand_does_not_wait_for_its_metadata(fetch):
    routes = {"arxiv.org/html/2603.00007": article("Bounded Retries"), "*": Answer(ABSTRACT_PAGE, delay=600)}
    page = await fetch("https://arxiv.org/html/2603.00007", routes, timeout=5)
    assert (page.via, page.title, page.notes) == ("arxiv", "Bounded Retries", [])


async def test_arxiv_s_export_api_stands_in_for_the_page_until_it_refuses(fetch, internet):
    routes = {"arxiv.org": Answer("", 403), "export.arxiv.org/api/query?id_list=2603.00007": text(FEED)}
    page = await fetch(CASES["arxiv"].url, routes | {"export.arxiv.org": Answer("", 406)})
    assert "Ana A, Bo B" in page.content and "cs.DC" in page.content
    for number in (8, 9):
        assert (await fetch(f"https://arxiv.org/abs/2603.0000{number}")).error.code == "forbidden"
    assert len(internet.to("export.arxiv.org")) == 2


async def test_wikipedia_s_fragments_furniture_and_contact(fetch, internet):
    case = CASES["wikipedia"]
    page = await fetch(f"{case.url}#In_use", case.routes, {"contact": "ana@acme.example"})
    assert page.content.startswith("## In use")
    assert "Other topics" not in page.content
    assert "ana@acme.example" in internet.requests[0].headers["User-Agent"]


async def test_context7_follows_a_moved_library_and_tells_when_it_is_not_ready(fetch):
    def context(seen):
        return (
            text("Snippets") if seen.query["libraryId"] == "/acme/post" else Answer({"redirectUrl": "/acme/post"}, 301)
        )

    assert (await fetch("https://context7.com/acme/relay", {"context7.com/api/v2/context": context})).title.startswith(
        "acme/post"
    )
    page = await fetch(
        "https://context7.com/acme/new", {"context7.com/api/v2/context": Answer({}, 202), "context7.com": article()}
    )
    assert "still indexing" in page.notes[0]


@pytest.mark.parametrize(
    ("rest", "shown"), [("/2.1-retry-policy", "Five tries."), ("?q=When+does+it+stop", "It stops after five.")]
)
async def test_one_page_of_a_deepwiki_or_an_answer(rest, shown, fetch):
    case = CASES["deepwiki"]
    page = await fetch(case.url + rest, case.routes)
    assert shown in page.content
    assert "Relay delivers." not in page.content


async def test_deepwiki_pages_that_share_a_title_are_all_given(fetch):
    wiki = "# Page: Setup\n\nOf the client.\n\n# Page: Caps\n\nFive.\n\n# Page: Setup\n\nOf the server."
    page = await fetch("https://deepwiki.com/acme/relay/3.1-setup", {"mcp.deepwiki.com": partial(deepwiki, wiki=wiki)})
    assert "Of the server." in page.content and "Five." not in page.content


async def test_context7_s_separators_go_and_dashes_in_code_stay(fetch):
    code = f"```\n{'-' * 70}\nRan 3 tests\n```"
    page = await fetch("https://context7.com/acme/relay", {"context7.com": text(f"{code}\n\n{'-' * 32}\n\nMore")})
    assert code in page.content and page.content.count("-" * 32) == 2


async def test_sonarcloud_says_what_it_left(fetch):
    reply = {"paging": {"total": 900}, "hotspots": [{"message": "Check this"}] * 100}
    page = await fetch(
        "https://sonarcloud.io/project/security_hotspots?id=relay&cwe=79", {"sonarcloud.io/api/hotspots/search": reply}
    )
    assert page.content.count("Check this") == 500
    assert page.notes[0] == "The list is not filtered by cwe." and "500 of 900" in page.notes[1]


async def test_the_live_probe_tries_every_reader(runtime, internet, fetch):
    internet["hn.algolia.com"] = next(iter(CASES["hackernews"].routes.values()))
    internet["*"] = Answer("", 429)
    states = {name: state for name, state, _ in await probe(reader_context(runtime, Schedule(time.monotonic() + 20)))}
    assert states == {reader.name: "rate_limited" for reader in BUILT_IN} | {"hackernews": "ok", "pypi": "skipped"}
    await fetch(CASES["pypi"].url, CASES["pypi"].routes)
    assert ("pypi", "rate_limited") in [
        row[:2] for row in await probe(reader_context(runtime, Schedule(time.monotonic() + 20)))
    ]
