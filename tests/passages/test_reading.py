"""Paging, outlines, sections, chunks, diffs and compiling."""

import subprocess
import sys

import pytest

from webpith.content.passages import Budget, chunks, compile_pages, diff, find_section, opening, outline, split, window
from webpith.document import Anchor, Document

FILLER = "The relay waits a little longer before each attempt. " * 4
GUIDE = f"""# Relay

{FILLER}

## 1. Installing

{FILLER}

```sh
# not a heading
relay install
```

### Examples

On Linux.

## Retry limits

{FILLER}

### Examples

Five attempts.

## Café & C#

`Job.wait(timeout=None)`

Blocks until the job ends.

`Job.cancel()`

Stops the job.

Closing words.
"""


def defined(name, first, last):
    return Anchor(name, GUIDE.index(first), GUIDE.index(last) + len(last))


NATIVE = Document(markdown=GUIDE)
EXTRACTED = Document(
    markdown=GUIDE,
    anchors=[
        Anchor("sec-2", GUIDE.index("## Retry")),
        Anchor("five", GUIDE.index("Five attempts")),
        defined("relay.Job.wait", "`Job.wait", "job ends."),
        defined("relay.Job.cancel", "`Job.cancel", "Stops the job."),
    ],
)


def section(document, name, exact=False):
    found = find_section(document, name, exact)
    return found if isinstance(found, list) else document.markdown[slice(*found)].strip()


def test_a_cut_falls_between_blocks_and_keeps_a_heading_with_its_text():
    view = window(NATIVE, 0, Budget(300))
    assert view.next_offset == GUIDE.index("## 1. Installing")
    assert view.notes == [f"{len(GUIDE) - view.next_offset:,} more characters: go on with offset={view.next_offset}."]


@pytest.mark.parametrize(("margin", "fence"), [("", "```"), ("", "~~~~"), ("  ", "```"), ("> ", "```")])
def test_cut_code_is_closed_and_opened_again(margin, fence):
    lines = [f"{fence}py", *(f"x = {number}" for number in range(40)), fence]
    document = Document(markdown="\n".join(margin + line for line in lines))
    first = window(document, 0, Budget(100))
    second = window(document, first.next_offset, Budget(100))
    assert first.content.endswith(f"\n{margin}{fence}")
    assert second.content.startswith(f"{margin}{fence}py\n{margin}x = ")


def test_a_shorter_fence_inside_code_closes_nothing():
    document = Document(markdown="# A\n\n````md\n```\n# Inside\n```\n````\n\n# B\n")
    assert outline(document, Budget()).content == "- A (35)\n- B (4)"


def test_an_offset_past_the_end_says_so():
    view = window(NATIVE, 99_999, Budget(100))
    assert (view.content, view.next_offset) == ("", None)
    assert str(len(GUIDE)) in view.notes[0]


def test_a_long_page_opens_with_an_outline_of_the_rest():
    view = opening(NATIVE, Budget(520))
    start, _, rest = view.content.partition("\n\n[Outline")
    assert start == GUIDE[: view.next_offset].rstrip()
    assert "- Retry limits (" in rest
    assert "- Relay" not in rest
    assert len(view.notes) == 1
    assert opening(NATIVE, Budget(len(GUIDE))).content == GUIDE


def test_a_tight_outline_is_shallower():
    text = "".join(f"# Part {n}\n\n## Detail {n}\n\ntext\n\n" for n in range(10))
    view = outline(Document(markdown=text), Budget(200))
    assert "Part 9" in view.content
    assert "Detail" not in view.content
    assert "10 more" in view.notes[0]


@pytest.mark.parametrize(
    "name",
    ["Retry limits", "## retry LIMITS ", "#sec-2", "retry-limits", "retry limit", "retry", "Retyr limits", "limits"],
)
def test_an_inexact_name_finds_the_nearest_heading(name):
    found = section(EXTRACTED, name)
    assert found.startswith("## Retry limits")
    assert found.endswith("Five attempts.")


@pytest.mark.parametrize("name", ["relay.Job.wait", "Job.wait", "wait()", "#relay.Job.wait"])
def test_an_api_definition_is_found_alone(name):
    assert section(EXTRACTED, name) == "`Job.wait(timeout=None)`\n\nBlocks until the job ends."


def test_an_ambiguous_name_lists_candidates_that_each_work():
    candidates = section(NATIVE, "Examples")
    assert [section(NATIVE, name).split("\n")[-1] for name in candidates] == ["On Linux.", "Five attempts."]
    assert section(NATIVE, "Retry limits > Examples").endswith("Five attempts.")
    assert section(NATIVE, "zebra") == []


@pytest.mark.parametrize(
    ("document", "fragment", "first_line"),
    [
        (NATIVE, "1-installing", "## 1. Installing"),
        (NATIVE, "caf%C3%A9--c", "## Café & C#"),
        (NATIVE, "user-content-retry-limits", "## Retry limits"),
        (EXTRACTED, "five", "Five attempts."),
        (EXTRACTED, "sec-2:~:text=relay", "## Retry limits"),
        (Document(markdown="a\nb\nc\n", verbatim=True), "L2-L3", "b"),
        (NATIVE, "L5-L7", "## 1. Installing"),
        (Document(markdown="# One {#first}\n"), "first", "# One {#first}"),
    ],
)
def test_fragments(document, fragment, first_line):
    assert section(document, fragment, exact=True).split("\n")[0] == first_line


@pytest.mark.parametrize("fragment", ["retry", "/route/retry-limits", "not-a-heading", ""])
def test_a_fragment_is_never_guessed(fragment):
    assert section(EXTRACTED, fragment, exact=True) == []


def test_markdown_as_people_save_it():
    text = "\ufeff---\ntitle: x\n---\n\nTop\n===\n\none\n\n---\n\nSub\n---\n\n```\n# no\n```\n\n### Closed ###\n"
    for document in (Document(markdown=text), Document(markdown=text.replace("\n", "\r\n"))):
        assert split(document)[-1].headings == ("Top", "Sub", "Closed")


def test_text_after_a_definition_belongs_to_the_heading_again():
    *_, definition, closing = split(EXTRACTED)
    assert (definition.headings[-1], definition.anchor) == ("relay.Job.cancel", "relay.Job.cancel")
    assert (closing.headings, closing.text.strip()) == (("Relay", "Café & C#"), "Closing words.")


def test_a_bold_name_under_its_own_anchor_is_a_definition():
    text = "# Keywords\n\n**retry on**\n\n**no retry on**\n\nTries again.\n\n**spool** \\<dir>\n\nKeeps them.\n\n# End"
    anchors = [Anchor(name, text.index(f"**{name}")) for name in ("retry on", "no retry on", "spool")]
    document = Document(markdown=text, anchors=anchors)
    assert section(document, "retry on") == "**retry on**\n\n**no retry on**\n\nTries again."
    assert section(document, "no retry on").endswith("Tries again.")
    assert section(document, "spool").endswith("Keeps them.")
    assert split(document)[-2].anchor == "spool"


def test_source_has_no_headings():
    document = Document(markdown="# comment\n\ncode\n", verbatim=True)
    assert [passage.headings for passage in split(document)] == [()]
    assert outline(document, Budget()).content == document.markdown


def test_chunks_overlap_and_carry_their_headings():
    found = chunks(NATIVE, tokens=90, overlap=20)
    assert found[1].headings == ["Relay", "1. Installing"]
    assert found[1].start < found[0].end
    with pytest.raises(ValueError, match="overlap"):
        chunks(NATIVE, tokens=50, overlap=50)


def test_a_diff_names_sections_and_shows_only_changed_lines():
    edited = GUIDE.replace("Five", "Seven").replace("### Examples\n\nOn Linux.\n\n", "") + "\n## News\n\nA release.\n"
    report = diff(NATIVE, Document(markdown=edited))
    assert report.startswith("Sections: 1 added, 1 removed, 1 changed.")
    assert "## Changed: Relay > Retry limits > Examples\n\n```diff\n-Five attempts.\n+Seven attempts.\n```" in report
    assert "## Removed: Relay > 1. Installing > Examples" in report
    assert "longer" not in report


def test_a_new_title_does_not_change_every_section():
    report = diff(NATIVE, Document(markdown=GUIDE.replace("# Relay", "# Relay 2")))
    assert "Retry" not in report
    assert "longer" not in report


def test_a_diff_of_a_huge_section():
    lines = [f"row {number}" for number in range(20_000)]
    old, new = (Document(markdown="\n".join(rows)) for rows in (lines, [*lines[:9000], "new", *lines[9001:]]))
    assert "```diff\n-row 9000\n+new\n```" in diff(old, new)


def test_compiled_pages_have_contents_sources_and_fair_shares():
    pages = [
        ("https://example.com/long", Document(markdown=GUIDE * 5, title="Relay")),
        ("https://example.com/a.py", Document(markdown="# comment\n", verbatim=True)),
    ]
    text = compile_pages(pages, Budget(900))
    assert text.startswith("# Contents\n\n1. Relay\n2. https://example.com/a.py\n")
    assert "Source: https://example.com/long" in text
    assert "fetch the source with offset=" in text
    assert text.endswith("```\n# comment\n```")
    assert "more pages did not fit" in compile_pages(pages * 20, Budget(900))


def test_importing_is_light():
    code = "import sys, webpith.content.passages; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
