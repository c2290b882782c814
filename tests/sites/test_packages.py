"""Details of the readers of package registries."""

from servers import Answer
from sites.replies import CASES
from sites.replies.case import README, encoded, text
from sites.replies.code_hosts import API, GITHUB
from sites.replies.packages import GO_PROXY


async def test_a_go_module_deep_in_a_repository_is_not_taken_for_its_parent(fetch):
    inner = "sdk/manager/compute/machines/v5"
    routes = CASES["go"].routes | {
        f"{GO_PROXY}/{inner}/@latest": {"Version": "v5.1.0"},
        f"{GO_PROXY}/{inner}/@v/v5.1.0.mod": text(f"module github.com/Acme/relay/{inner}\n"),
    }
    page = await fetch(f"{CASES['go'].url}/{inner}", routes)
    assert page.title == f"github.com/Acme/relay/{inner} v5.1.0" and "Deprecated" not in page.content


async def test_a_readme_under_another_name_from_the_default_branch_is_said_to_be(fetch):
    case = CASES["nuget"]
    routes = {key: reply for key, reply in case.routes.items() if not key.endswith("/readme")}
    routes[f"{API}/readme"] = lambda seen: Answer("", 404) if seen.query else encoded("README.rst", README)
    page = await fetch(case.url, routes)
    assert "Relay retries." in page.content and "default branch" in page.notes[0]


async def test_packagist_s_latest_is_no_release_candidate(fetch):
    versions = {number: {"version": number} for number in ("1.9.0", "2.0.0RC1")}
    routes = {"packagist.org": {"package": {"name": "acme/relay", "versions": versions}}}
    assert (await fetch(CASES["packagist"].url, routes)).title == "acme/relay 1.9.0"


async def test_python_metadata_as_projects_write_it(fetch):
    info = {
        "name": "relay",
        "version": "1.0",
        "license": "UNKNOWN",
        "classifiers": ["License :: OSI Approved :: MIT License"],
        "project_urls": {"Funding": "https://github.com/sponsors/ana", "Home": GITHUB},
        "requires_dist": ["backoff", "pytest; extra=='test'"],
    }
    release = {"info": info, "vulnerabilities": [{"id": "V-1", "withdrawn": "2022-06-28T16:39:06Z"}, {"id": "V-2"}]}
    page = await fetch(CASES["pypi"].url, {"pypi.example": release})
    lines = ["> **Vulnerable**: V-2", "- Licence: MIT License", f"- Repository: {GITHUB}", "- Dependencies: backoff"]
    assert set(lines) <= set(page.content.splitlines())
