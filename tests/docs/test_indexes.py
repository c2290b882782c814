"""The parsers of sites' indexes take any damage in their stride."""

import base64
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.content.editions import current_version, versions_of
from webpith.content.passages import Question
from webpith.content.passages.choice import release_notes_bias
from webpith.operations.docs.indexes import (
    doxygen,
    javadoc,
    llms,
    mdbook,
    mkdocs,
    rustdoc,
    rustdoc_search,
    sphinx,
    typedoc,
)
from webpith.operations.docs.indexes.contract import MALFORMED
from webpith.operations.docs.leads import Sought
from webpith.operations.docs.manual import version_in

ROOT = "https://example.com/relay/"
SOUGHT = Sought(Question("drop a failed delivery from the queue"))
PARSERS = {
    "sphinx/objects.inv": sphinx.names_in,
    "sphinx/searchindex.js": lambda data, root, sought: sphinx.pages_in(data, root, False, sought),
    "mkdocs/search/search_index.json": mkdocs.sections_in,
    "mdbook/searchindex": mdbook.sections_in,
    "javadoc/member-search-index.js": lambda data, root, sought: javadoc.names_in([b"", b"", data], root, sought),
    "rustdoc/relay/all.html": rustdoc.names_in,
    "doxygen/search/all_1.js": doxygen.names_in,
    "typedoc/assets/search.js": typedoc.names_in,
}
with zipfile.ZipFile(Path(__file__).with_name("sites.zip")) as archive:
    FILES = {start: archive.read(next(n for n in archive.namelist() if n.startswith(start))) for start in PARSERS}


@pytest.mark.parametrize("name", PARSERS)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.floats(0, 1), st.integers(0, 30), st.sampled_from([b"", b"9", b"-1", b'"', b"]", b"{", b"null", b"\xff"]))
def test_a_damaged_index_gives_leads_or_is_known_to_be_malformed(name, place, length, filler):
    data = FILES[name]
    assert PARSERS[name](data, ROOT, SOUGHT)
    at = int(place * len(data))
    with suppress(*MALFORMED):
        leads = PARSERS[name](data[:at] + filler + data[at + length :], ROOT, SOUGHT)
        assert all(lead.url.startswith(ROOT) for lead in leads)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.sampled_from(["# Queue\n", "```\n", "Source: https://example.com/a\n", "URL: <http://[", "drop\n"])))
def test_any_full_copy_is_cut_into_its_own_words(pieces):
    for found in llms.passages_in("".join(pieces), ROOT, SOUGHT):
        assert found.page.startswith("http")
        assert set(found.entry.text.split()) <= {*"".join(pieces).split(), "```"}


@pytest.mark.parametrize("page", ["change_log/index.html", "version_history.html", "whats_new/2.html"])
def test_release_notes_rank_low_unless_asked_for(page):
    assert release_notes_bias(ROOT + page, Question("drop a delivery")) < 0
    assert release_notes_bias(ROOT + page, Question("when was drop added")) == 0


@pytest.mark.parametrize(
    ("bitmap", "rows"),
    [  # as rustdoc wrote them: no rows, a list of rows, and runs of rows
        ("OjAAAAAAAAA=", []),
        ("OjAAAAEAAAAAAAkAEAAAAAYABwAMABAAEwAUABUAGAAZABoA", [6, 7, 12, 16, 19, 20, 21, 24, 25, 26]),
        ("OzAAAAEAABoAAQAAABoA", range(27)),
    ],
)
def test_the_empty_rows_of_rustdocs_index(bitmap, rows):
    assert rustdoc_search.rows_in(base64.b64decode(bitmap)) == sum(1 << row for row in rows)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.sampled_from([b":0\0\0\1\0\0\0", b";0\0\0\1", b'rd_("', b'rb_("']), st.binary(max_size=40))
def test_a_damaged_part_of_rustdocs_index_stays_small_or_is_known_to_be_malformed(start, rest):
    with suppress(*MALFORMED):
        assert rustdoc_search.rows_in(start + rest).bit_length() < 2**21
    with suppress(*MALFORMED):
        assert len(rustdoc_search.cells_in(start + rest + b'")')) <= len(rest)


def test_of_a_long_copy_with_one_heading_only_the_likely_parts_are_cut_up():
    full = "# Relay\n\n" + "Boats lie in the harbour.\n\n" * 30_000 + "Drop a delivery."
    found = llms.passages_in(full, ROOT, SOUGHT)
    assert found[-1].entry.text.endswith("Drop a delivery.") and len(found) < 50


def test_a_page_may_be_about_another_history():
    assert release_notes_bias(f"{ROOT}history.html", Question("share history between sessions")) == 0


def test_a_full_copy_that_names_no_pages_is_cited_itself():
    [found] = llms.passages_in("# Boats\n\nThey float.\n\n# Queue\n\nDrop a delivery.", ROOT, SOUGHT)
    assert found.source == f"{ROOT}llms-full.txt#queue"


@pytest.mark.parametrize(
    ("title", "path", "version"),
    [
        ("3.11.2 Documentation", "3/", "3.11.2"),
        ("Overview (Apache Commons Lang 3.12.0 API)", "", "3.12.0"),
        ("Relay - v2.0.0-beta.1", "", "2.0.0-beta.1"),
        ("5.4. Constraints", "docs/15/a.html", "15"),
        ("5.4. Constraints", "latest/a.html", None),
    ],
)
def test_the_version_that_a_page_states(title, path, version):
    assert version_in(title, f"https://example.com/{path}") == version


def test_which_version_is_current():
    assert current_version(["2.9", "next", "2.10", "3.0-rc1"]) == "2.10"
    assert current_version(["latest", "stable", "9.0"]) == "stable"
    assert not versions_of([f"{ROOT}1/intro", f"{ROOT}2/loops"], "")
