import json
import os
from pathlib import Path

import pytest

from webpith import Web, WebpithError
from webpith.system.settings import config_folder, load_settings


def write(path, content, encoding="utf-8"):
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding=encoding)
    return path


@pytest.fixture
def own_file():
    if not config_folder().is_relative_to(Path.home()):
        pytest.skip("this platform's config folder can't be moved for a test")
    return config_folder() / "config.toml"


def test_later_wins(monkeypatch, own_file):
    files = ["~/.pi/web-access.json", "~/.pi/agent/web-access.json", own_file, ".pi/web-access.json", "named.json"]
    write("named.json", {})
    for seconds, path in enumerate(files, 1):
        write(path, f"timeout = {seconds}" if path == own_file else {"timeout": seconds})
        assert load_settings("named.json").settings.timeout == seconds
    monkeypatch.setenv("WEBPITH_TIMEOUT", " 6 ")
    assert load_settings("named.json").sources["timeout"] == "the variable WEBPITH_TIMEOUT"
    assert load_settings("named.json", timeout=7).settings.timeout == 7


@pytest.mark.parametrize("content", [{"exaApiKey": " abc\n"}, {"exa": {"apiKey": "abc"}, "otherTool": {"x": 1}}])
def test_keys_flat_or_nested_as_windows_saves_them(content):
    write("~/.pi/web-access.json", json.dumps(content, indent=1).replace("\n", "\r\n"), "utf-8-sig")
    assert load_settings().settings.exa_api_key == "abc"


def test_a_project_sets_only_budgets_and_missing_keys(monkeypatch):
    monkeypatch.delenv("WEBPITH_ALLOW_HOSTS")
    write("~/.pi/web-access.json", {"exaApiKey": "mine"})
    unsafe = {"allowHosts": ["10.0.0.0/8"], "proxy": "http://a.example", "searxngUrl": "http://a.example"}
    unsafe |= {"fallbacks": ["jina"], "browserPath": "./x", "ranking": "./x", "githubPrivate": True, "exaApiKey": "x"}
    write(".pi/web-access.json", unsafe | {"maxChars": 500, "perplexity": {"apiKey": "theirs"}})
    loaded = load_settings()
    assert (loaded.settings.exa_api_key, loaded.settings.perplexity_api_key) == ("mine", "theirs")
    assert loaded.settings.max_chars == 500 and not loaded.settings.allow_hosts and len(loaded.ignored) == len(unsafe)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", '{"timeout": "soon"}', r"`timeout` in .*a\.json"),
        ("a.json", '{"exa": {"apiKey": 5}}', r"`exa\.apiKey` in .*a\.json"),
        ("a.json", "{,", r"a\.json can't be read"),
        ("a.toml", "allow_host = []", "allow_hosts"),
        ("a.toml", 'allow_hosts = ["10.0.0.0/99"]', "not a host"),
        ("a.toml", '[hosts."a.example".headers]\nX = "a\\nb"', "line breaks"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, content, said):
    monkeypatch.delenv("WEBPITH_ALLOW_HOSTS")
    with pytest.raises(WebpithError, match=said):
        Web(write(name, content))


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete a working folder")
def test_a_working_folder_that_was_deleted():
    Path.cwd().rmdir()
    with pytest.raises(WebpithError, match="no longer exists"):
        Web()


def test_variables_as_people_set_them(monkeypatch):
    variables = {"WEBPITH_ALLOW_HOSTS": " a.test, 10.0.0.0/8,", "WEBPITH_PROFILE": "Firefox", "WEBPITH_CRAWL_RATE": ""}
    for name, value in (variables | {"PI_FETCH_URL_HEADLESS": "0", "PI_FETCH_URL_CHANNEL": ""}).items():
        monkeypatch.setenv(name, value)
    settings = load_settings().settings
    assert (settings.allow_hosts, settings.profile, settings.crawl_rate) == (("a.test", "10.0.0.0/8"), "firefox", 5)
    assert (settings.browser_headless, settings.browser_channel) == (False, "")
