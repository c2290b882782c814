"""What the token may read, where it goes, and the details of GitHub's reader."""

import os
import time

import pytest
from servers import Answer, article, redirect
from sites.replies.case import encoded, text
from sites.replies.code_hosts import ADVISORY, API, GITHUB, GITHUB_CASES, ISSUE, RAW, RELEASE, REPO, comment

from webpith.sites.github.actions import Step, step_log

TOKEN = "ghp_" + "t" * 36
WITH_TOKEN = {"github_token": TOKEN}
ALLOWED = WITH_TOKEN | {"github_private": True}
IN_A_REPOSITORY = {name: case for name, case in GITHUB_CASES.items() if case.url.startswith(GITHUB)}
NOT_FOUND = Answer({"message": "Not Found"}, 404)


def for_the_token(routes):
    """As GitHub serves what is private."""
    guarded = {key: route for key, route in routes.items() if key.startswith("api.")}
    return {key: route for key, route in routes.items() if not key.startswith(RAW)} | {
        key: lambda seen, route=route: route if seen.headers["Authorization"] == f"Bearer {TOKEN}" else NOT_FOUND
        for key, route in guarded.items()
    }


def signed(internet):
    return [request for request in internet.requests if TOKEN in f"{request.headers}{request.url}"]


@pytest.mark.parametrize("case", IN_A_REPOSITORY.values(), ids=IN_A_REPOSITORY)
async def test_a_private_repository_needs_the_setting(case, fetch, internet):
    routes = for_the_token(case.routes | {API: REPO | {"private": True}})
    page = await fetch(case.url, routes, WITH_TOKEN)
    assert (page.error.code, page.content) == ("not_found", "")
    assert "github_private" in page.error.hint
    assert {request.path for request in signed(internet)} == {"/repos/acme/relay"}

    page = await fetch(case.url, routes, ALLOWED)
    assert case.shows[0] in page.content
    assert {request.host for request in signed(internet)} == {"api.github.com"}


@pytest.mark.parametrize(("private", "code"), [(True, "not_cached"), (False, None)])
async def test_only_what_is_private_is_kept_from_other_projects(private, code, fetch, tmp_path):
    await fetch(f"{GITHUB}/issues/7", {API: REPO | {"private": private}, f"{API}/issues/7": ISSUE}, ALLOWED)
    elsewhere = await fetch(f"{GITHUB}/issues/7", settings={"project": str(tmp_path)}, cache="only")
    assert (elsewhere.error and elsewhere.error.code) == code


async def test_the_token_lifts_the_limit_for_a_public_repository(fetch):
    case = GITHUB_CASES["github issue"]
    page = await fetch(case.url, for_the_token(case.routes | {API: REPO}), WITH_TOKEN)
    assert "Same here" in page.content


async def test_a_refused_token_is_done_without(fetch):
    page = await fetch(f"{GITHUB}/issues/7", {API: Answer({}, 401), f"{API}/issues/7": ISSUE}, WITH_TOKEN)
    assert page.via == "github"
    assert "refused the token" in page.notes[0]


@pytest.mark.parametrize(
    "moves",
    [
        {API: REPO, f"{API}/issues/7": redirect("https://api.github.com/repositories/9/issues/7", 301)},
        {API: redirect("https://api.github.com/repositories/9", 301)},
    ],
    ids=["issue transferred", "repository renamed"],
)
async def test_the_token_does_not_follow_a_move_into_a_private_repository(moves, fetch):
    hidden = {
        "api.github.com/repositories/9": REPO | {"private": True},
        "api.github.com/repositories/9/issues/7": ISSUE,
    }
    page = await fetch(f"{GITHUB}/issues/7", moves | for_the_token(hidden), WITH_TOKEN)
    assert page.error.code == "not_found"


async def test_a_transferred_issue_is_named_by_its_new_place(fetch):
    routes = {
        f"{API}/issues/7": redirect("https://api.github.com/repositories/9/issues/31", 301),
        "api.github.com/repositories/9/issues/31": ISSUE
        | {"number": 31, "comments": 0, "repository_url": "https://api.github.com/repos/acme/post"},
    }
    assert "In: acme/post#31" in (await fetch(f"{GITHUB}/issues/7", routes)).content


async def test_a_renamed_public_repository_is_read_under_its_new_name(fetch):
    routes = {
        API: redirect("https://api.github.com/repositories/9", 301),
        "api.github.com/repositories/9": REPO | {"full_name": "acme/post"},
        **for_the_token({"api.github.com/repos/acme/post/issues/7": ISSUE}),
    }
    assert "acme/post#7" in (await fetch(f"{GITHUB}/issues/7", routes, WITH_TOKEN)).content


@pytest.mark.parametrize(
    ("url", "route", "reply"),
    [
        (
            f"https://gist.github.com/{'a' * 32}",
            f"api.github.com/gists/{'a' * 32}",
            {"files": {"a": {"content": "Unsaid"}}},
        ),
        (f"{GITHUB}/releases", f"{API}/releases", [RELEASE | {"draft": True, "body": "Unsaid"}]),
        (
            f"{GITHUB}/security/advisories",
            f"{API}/security-advisories",
            [ADVISORY | {"state": "draft", "summary": "Unsaid"}],
        ),
        (
            f"{GITHUB}/security/dependabot",
            f"{API}/dependabot/alerts",
            [{"number": 1, "state": "open", "security_advisory": ADVISORY | {"summary": "Unsaid"}}],
        ),
        (
            f"{GITHUB}/security/code-scanning/1",
            f"{API}/code-scanning/alerts/1",
            {"number": 1, "state": "open", "rule": {"description": "Unsaid"}},
        ),
        (
            f"{GITHUB}/compare/main...acme:vault:main",
            f"{API}/compare/main...acme:vault:main",
            {"status": "Unsaid", "commits": []},
        ),
    ],
    ids=[
        "secret gist",
        "draft release",
        "draft advisory",
        "dependabot",
        "code scanning",
        "comparison across repositories",
    ],
)
async def test_what_only_the_token_sees_needs_the_setting(url, route, reply, fetch):
    routes = for_the_token({API: REPO, route: reply})
    assert "Unsaid" not in repr(await fetch(url, routes, WITH_TOKEN))
    assert "Unsaid" in (await fetch(url, routes, ALLOWED, cache="refresh")).content


async def test_a_leaked_secret_is_not_repeated(fetch):
    alert = {"number": 1, "state": "open", "secret_type_display_name": "Mail key", "secret": "hunter2-hunter2"}
    page = await fetch(
        f"{GITHUB}/security/secret-scanning", {API: REPO, f"{API}/secret-scanning/alerts": [alert]}, ALLOWED
    )
    assert "Mail key" in page.content
    assert "hunter2" not in page.content


async def test_a_path_cannot_climb_into_another_repository(fetch, internet):
    page = await fetch(f"{GITHUB}/tree/main/..%2F..%2Fvault%2Fcontents", {API: REPO}, WITH_TOKEN)
    assert page.error.code == "invalid_url"
    assert not [request for request in internet.requests if "vault" in request.url]


async def test_the_token_goes_to_no_other_host(fetch, internet):
    elsewhere = {"Link": '<https://api.github.com.example/next>; rel="next"'}
    routes = {API: REPO, f"{API}/issues/7": ISSUE, f"{API}/issues/7/comments": Answer([], headers=elsewhere)}
    await fetch(f"{GITHUB}/issues/7", routes, ALLOWED)
    await fetch("https://git.example/acme/relay", {}, ALLOWED, reader="github")
    page = await fetch(
        "https://code.example/acme/relay/issues/7",
        {"code.example/api/v3/repos/acme/relay/issues/7": ISSUE},
        ALLOWED | {"github_hosts": ["Code.Example"]},
    )
    assert page.via == "github"
    assert internet.to("api.github.com.example") and internet.to("git.example")
    assert {request.host for request in signed(internet)} == {"api.github.com"}


@pytest.mark.parametrize("name", ["relay.py", "notes.md"])
async def test_lines_of_a_file_come_from_the_raw_host(name, fetch, internet):
    source = "".join(f"line {number}\n" for number in range(1, 31))
    page = await fetch(f"{GITHUB}/blob/feature/x/{name}#L10-L12", {f"{RAW}/feature/x/{name}": text(source)})
    assert page.content.split("\n")[:3] == ["line 10", "line 11", "line 12"]
    assert "line 13" not in page.content
    assert not internet.to("api.github.com")


async def test_a_private_raw_address_on_a_branch_with_a_slash(fetch):
    routes = for_the_token(
        {API: REPO | {"private": True}, f"{API}/contents/a.py?ref=feature%2Fx": encoded("a.py", "x = 1\n")}
    )
    assert (await fetch(f"https://{RAW}/feature/x/a.py", routes, WITH_TOKEN)).error.code == "not_found"
    assert (await fetch(f"https://{RAW}/feature/x/a.py", routes, ALLOWED)).content == "x = 1\n"


async def test_comments_are_paged_and_have_the_site_s_anchors(fetch):
    def page_of(seen):
        number = int(seen.query.get("page", 1))
        link = {"Link": f'<https://{API}/issues/7/comments?page={number + 1}>; rel="next"'}
        return (
            Answer([comment(number, "bo", f"Comment {number}.", number)], headers=link)
            if number < 4
            else Answer("", 502)
        )

    page = await fetch(
        f"{GITHUB}/issues/7#issuecomment-3", {f"{API}/issues/7": ISSUE, f"{API}/issues/7/comments": page_of}
    )
    assert page.content.strip() == "## bo · 2026-03-04\n\nComment 3."
    assert [note for note in page.notes if note.startswith("The comments after the first 3 could not be read")]


async def test_an_issue_address_of_a_pull_request_gives_the_diff(fetch):
    routes = GITHUB_CASES["github pull request"].routes | {f"{API}/issues/7": ISSUE | {"pull_request": {}}}
    assert "```diff" in (await fetch(f"{GITHUB}/issues/7", routes)).content


async def test_a_spent_quota_is_not_asked_again(fetch, internet):
    spent = Answer({}, 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 900})
    routes = {"api.github.com": spent, "github.com": "<title>Page</title><main><p>The page itself, in a few words."}
    await fetch(f"{GITHUB}/commit/abc1234", routes)
    page = await fetch(f"{GITHUB}/commit/def5678")
    assert len(internet.to("api.github.com")) == 1
    assert "allows no request for 15 min" in page.notes[0]


async def test_without_a_token_a_failed_run_shows_its_annotations(fetch):
    case = GITHUB_CASES["github run"]
    annotations = {f"{API}/check-runs/2/annotations": [{"message": "Expected 5", "path": "a.py", "start_line": 3}]}
    page = await fetch(case.url, case.routes | annotations | {f"{API}/actions/jobs/2/logs": Answer({}, 403)})
    assert "a.py:3: Expected 5" in page.content
    assert "wants a token" in page.notes[0]


def test_a_log_without_times_is_cut_by_the_runner_s_marks():
    log = "##[group]Run a\nfine\n##[group]Run b\nbroken\n##[error]exit 1\nPost job cleanup."
    assert step_log(log, Step(name="b")) == ["Run b", "broken", "##[error]exit 1"]


@pytest.mark.parametrize("path", ["acme", "orgs/acme", "topics/python", "acme/relay/wiki", "acme/relay/pull/7.diff"])
async def test_other_pages_are_left_alone(path, fetch, internet):
    await fetch(f"https://github.com/{path}")
    assert {request.host for request in internet.requests} == {"github.com"}


@pytest.mark.parametrize(
    ("path", "routes", "spent"),
    [
        ("", {API: REPO, f"{API}/contents": [{"name": "README.md"}], f"{RAW}/HEAD/README.md": text("Retries")}, 2),
        ("/issues/7", {f"{API}/issues/7": ISSUE | {"comments": 0}}, 1),
        ("/pull/7", {f"{API}/pulls/7": ISSUE | {"comments": 0, "review_comments": 0}, "api.github.com": []}, 3),
    ],
    ids=["front page", "issue", "pull request"],
)
async def test_without_a_token_no_request_is_wasted(path, routes, spent, fetch, internet):
    page = await fetch(GITHUB + path, routes)
    assert "Retries" in page.content and not page.notes
    assert len(internet.to("api.github.com")) == spent


async def test_a_readme_that_is_a_link_is_resolved_by_the_api(fetch):
    routes = {
        API: REPO,
        f"{API}/contents": [{"name": "README.md", "type": "symlink"}],
        f"{RAW}/HEAD/README.md": text("docs/README.md"),
        f"{API}/readme": encoded("docs/README.md", "The real words"),
    }
    assert "The real words" in (await fetch(GITHUB, routes)).content


async def test_issues_are_found_behind_many_pull_requests(fetch):
    pulls = [ISSUE | {"title": "Bump", "pull_request": {}}] * 100
    page = await fetch(
        f"{GITHUB}/issues", {f"{API}/issues": lambda seen: pulls if seen.query["page"] == "1" else [ISSUE]}
    )
    assert "#7 Retries never stop" in page.content and "Bump" not in page.content
    page = await fetch(
        f"{GITHUB}/issues", {f"{API}/issues": pulls, "github.com": article("The page itself")}, cache="refresh"
    )
    assert page.title == "The page itself"


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 9\n"
STORED = "media.githubusercontent.com/media/acme/relay/main/data.txt"


async def test_a_file_in_git_lfs(fetch):
    url = f"{GITHUB}/raw/main/data.txt"
    page = await fetch(url, {f"{RAW}/main/data.txt": text(POINTER)})
    assert page.content == POINTER and "LFS pointer" in page.notes[0]
    page = await fetch(url, {STORED: text("The data\n")}, cache="refresh")
    assert (page.content, page.notes) == ("The data\n", [])


async def test_a_private_file_in_git_lfs(fetch):
    entry = encoded("data.txt", POINTER) | {"download_url": f"https://{STORED}?token=ABCDEFGH12"}
    routes = for_the_token({API: REPO | {"private": True}, f"{API}/contents/data.txt": entry})
    page = await fetch(
        f"{GITHUB}/blob/main/data.txt", routes | {f"{STORED}?token=ABCDEFGH12": text("The data\n")}, ALLOWED
    )
    assert page.content == "The data\n"


async def test_replies_that_a_discussion_lacks_are_counted(fetch):
    forum = "api.github.com/repos/community/community/discussions/7"
    routes = {forum: ISSUE, f"{forum}/comments": [comment(51, "bo", "Which version?", 1, child_comment_count=2)]}
    page = await fetch("https://github.com/orgs/community/discussions/7#discussioncomment-51", routes)
    assert page.content.split()[-2:] == ["Which", "version?"]
    assert any("0 of 2 replies" in note for note in page.notes)


async def test_a_renamed_repository_and_a_slashed_branch_without_a_token(fetch):
    moved = "api.github.com/repositories/9/contents/src"
    routes = {
        "api.github.com": NOT_FOUND,
        f"{API}/contents/src": lambda seen: redirect(f"https://{moved}?ref={seen.query['ref']}", 301),
        f"{moved}?ref=fix/x": [{"name": "relay.py"}],
    }
    page = await fetch(f"{GITHUB}/tree/fix/x/src", routes)
    assert "Ref: fix/x" in page.content and "relay.py" in page.content


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a shell script")
async def test_the_login_of_gh_is_used_only_if_the_user_says_so(fetch, internet, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    url, routes = f"{GITHUB}/issues/7", {API: REPO, f"{API}/issues/7": ISSUE | {"comments": 0}, "api.github.com": []}
    assert "not installed" in (await fetch(url, routes, {"github_cli": True})).notes[0]
    (gh := tmp_path / "gh").write_text(f'#!/bin/sh\n[ "$*" = "auth token --hostname github.com" ] && echo {TOKEN}\n')
    gh.chmod(0o755)
    await fetch(url, cache="refresh")
    assert not signed(internet)
    assert not (await fetch(url, {}, {"github_cli": True}, cache="refresh")).notes
    assert {request.path for request in signed(internet)} >= {"/repos/acme/relay", "/repos/acme/relay/issues/7"}
    private = for_the_token({API: REPO | {"private": True}, f"{API}/issues/7": ISSUE})
    assert (await fetch(url, private, {"github_cli": True}, cache="refresh")).error.code == "not_found"
