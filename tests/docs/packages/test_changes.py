"""`since`: changelogs in their layouts, and signatures compared."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from registries import install_npm, install_python, text_of
from servers import Answer, article

from webpith import WebpithError
from webpith.content.changelog import parse_changelog, version_in_name

HEADINGS = [
    "## [{0}] - 2024-01-02",
    "# [{0}](https://example.com/compare/v0.1.0...v{0}) (2024-01-02)",
    "### v{0}",
    "## relay@{0}",
    "Version {0}\n-------------\n\nReleased 2024-01-02",
    "{0} / 2024-01-02\n==================",
    "=============\n`{0}`_ (2024)\n=============",
    "* {0} (June 1, 2020)",
    "{0}",
    ".. changelog::\n    :version: {0}\n    :released: June 1, 2020",
]
LOG = """# Changelog
## Unreleased
- Add rockets.
## 2.1.0
### Fixed
- Mend a leak in the pool.
### Added
- Add `timeout` to `send`.
## 2.0.0
- Deprecate `post`; it will be removed in 3.0.
- **BREAKING:** `connect` is now async.
## 1.0.0
- Add `send`.
"""


@pytest.mark.parametrize("heading", HEADINGS)
def test_layouts(heading):
    items = "    - Drop Python 3.7.\n      Really.\n    - Mend it."
    text = f"{heading.format('2.0.0')}\n\n{items}\n\n{heading.format('1.9')}\n\n- Old.\n"
    found = [(change.version, change.text, change.impact) for change in parse_changelog(text)]
    assert found == [
        ("2.0.0", "- Drop Python 3.7.\n  Really.", "breaking"),
        ("2.0.0", "- Mend it.", "other"),
        ("1.9", "- Old.", "other"),
    ]


@pytest.mark.parametrize(
    "entry", ["Add a Dropdown.", "Add drag and drop.", "A drop-in client.", "A non breaking space."]
)
def test_words_that_only_look_like_a_breaking_change(entry):
    assert parse_changelog(f"## 2.0.0\n- {entry}")[0].impact != "breaking"


def test_numbers_in_other_headings_and_in_code_open_no_release():
    text = "## 2.0.0\n### Support for Python 3.12\n- One.\n### Removed in 3.0\n```sh\n# 1.0.0\n```\n- Two.\n"
    assert {change.version for change in parse_changelog(text)} == {"2.0.0"}
    assert [version_in_name(f"docs/{name}") for name in ("4.2.txt", "v2.1.0.rst", "2.0.0-notes.rst")] == [
        "4.2",
        "2.1.0",
        "2.0.0",
    ]


LINES = st.sampled_from([*(heading.format("1.2") for heading in HEADINGS), *LOG.split("\n"), "", "```", "---", "  x"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(LINES | st.text(max_size=12), max_size=25))
def test_every_entry_is_the_changelogs_own_text_at_its_line(pieces):
    lines = "\n".join(pieces).split("\n")
    for change in parse_changelog("\n".join(lines)):
        assert change.version and change.text.split("\n")[0].strip() == lines[change.line - 1].strip()


async def test_breaking_changes_come_first_and_only_those_in_the_range(web):
    install_npm("relay", "2.1.0", {"CHANGELOG.md": LOG, "index.d.ts": ""})
    text = text_of(await web.docs("relay", since="v1.0"))
    places = [text.index(words) for words in ("is now async", "Deprecate `post`", "Add `timeout`", "Mend a leak")]
    assert places == sorted(places)
    assert "rockets" not in text and "Add `send`" not in text
    assert (
        text_of(await web.docs("relay", since="1.0.0", query="pool leaks"))
        == "2.1.0 > Fixed\n- Mend a leak in the pool."
    )


async def test_a_symbols_signature_is_compared(web, registries):
    new = {"relay.py": "def send(message, *, timeout=5): ...\n"}
    registries.publish_python("relay", "1.0.0", {"relay.py": "def send(message): ...\ndef post_all(body): ...\n"})
    registries.publish_python("relay", "2.1.0", new, guides={"CHANGES.md": LOG})
    install_python("relay", "2.1.0", new)
    text = text_of(await web.docs("relay", since="1.0", query="send"))
    assert "In 1.0.0:\n```python\ndef send(message)\n```\nIn 2.1.0:\n```python\ndef send(message, *, timeout=5)" in text
    assert "Add `timeout` to `send`." in text
    assert "Found in 1.0.0, but not in 2.1.0" in text_of(await web.docs("relay", since="1.0", query="post_all"))


async def test_without_a_changelog_the_whole_api_is_compared(web, registries):
    registries.publish_npm("relay", "1.0.0", {"index.d.ts": "export function a(): void\nexport function b(): void"})
    install_npm("relay", "2.0.0", {"index.d.ts": "export function b(x: number): void\nexport function c(): void"})
    docs = await web.docs("relay", since="1.0.0")
    assert docs.results[0].text == "Removed names: relay.a\n\nChanged names: relay.b\n\nAdded names: relay.c"
    assert "No changelog was found that covers these versions." in docs.notes


async def test_the_repositorys_releases(web, internet):
    install_npm("relay", "2.0.0", {"index.d.ts": ""}, repository="github:acme/relay")
    tags = {
        "v3.0.0": "- Too new.",
        "other@2.0.0": "- Another package.",
        "relay@2.0.0": "- Drop callbacks.",
        "v1.0.0": "- Old.",
    }
    releases = [{"tag_name": tag, "html_url": f"https://example.com/{tag}", "body": body} for tag, body in tags.items()]
    internet["api.github.com/repos/acme/relay/releases"] = releases
    assert text_of(await web.docs("relay", since="1.0.0")) == "2.0.0\n- Drop callbacks."


async def test_the_changelog_in_the_repository(web, internet):
    install_npm("relay", "2.0.0", {"index.d.ts": ""}, repository="acme/relay")
    internet["raw.githubusercontent.com/acme/relay/HEAD/CHANGELOG.md"] = Answer(LOG, type="text/plain")
    text = text_of(await web.docs("relay", since="1.0.0"))
    assert "is now async" in text and "Mend a leak" not in text


async def test_whats_new_in_python(web, internet):
    internet["docs.python.org/3/whatsnew/3.41.html"] = article(
        "What's New In Python 3.41", "<h2>Removed</h2>", "The mailbox."
    )
    assert text_of(await web.docs("python@3.41", since="3.40")) == "3.41 > Removed\nThe mailbox."


@pytest.mark.parametrize("since", ["yesterday", "2.1.0", "3"])
async def test_a_wrong_since_is_refused(web, since):
    install_npm("relay", "2.1.0", {"CHANGELOG.md": LOG})
    with pytest.raises(WebpithError, match="`since` is"):
        await web.docs("relay", since=since)


async def test_a_removed_name_gets_its_removal_not_its_arrival(web):
    log = "## 2.0\n- Remove `on_start`.\n## 1.5\n- Deprecate `Relay.on_start`.\n## 1.0\n- Add `Relay.on_start`."
    install_python("relay", "2.0", {"relay/__init__.py": "class Relay: 'Sends.'", "relay/CHANGELOG.md": log})
    docs = await web.docs("relay", query="Relay.on_start")
    assert text_of(docs) == "Changes in 2.0\n- Remove `on_start`.\nChanges in 1.5\n- Deprecate `Relay.on_start`."
    assert "No definition of `Relay.on_start`" in docs.notes[-1]


async def test_a_long_list_of_removals_is_not_cut_for_lesser_changes(web):
    removals = "".join(f"\n  - The `option{number}` setting of the client." for number in range(30))
    log = f"## 2.0\n- Remove deprecated code:{removals}\n- Mend a typo."
    install_python("relay", "2.0", {"relay/CHANGELOG.md": log})
    assert "`option29`" in text_of(await web.docs("relay", since="1.0"))
