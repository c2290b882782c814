"""What must hold for any page and any budget."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.content.passages import (
    Budget,
    Candidate,
    Question,
    answer,
    choose,
    chunks,
    compile_pages,
    diff,
    find_section,
    opening,
    outline,
    prepare_entries,
    share,
    split,
    terms,
    window,
)
from webpith.content.passages.budget import byte_size
from webpith.document import Anchor, Document

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None)

words = st.sampled_from(["retry", "limit", "Popen.wait", "naïve", "重试次数", "🙂", "end.", "x" * 90])
line = st.lists(words, min_size=1, max_size=12).map(" ".join)
lines = st.lists(line, min_size=1, max_size=12)
block = st.one_of(
    lines.map(" ".join),
    st.builds(lambda level, title: "#" * level + " " + title, st.integers(1, 4), line),
    lines.map(lambda code: "```py\n# comment\n" + "\n\n".join(code) + "\n```"),
    lines.map(lambda rows: "|a|b|\n|-|-|\n" + "\n".join(f"|{row}|1|" for row in rows)),
    lines.map(lambda items: "\n".join(f"- {item}" for item in items)),
)
pages = st.lists(block, min_size=1, max_size=12).map(lambda blocks: Document(markdown="\n\n".join(blocks)))
scraps = st.sampled_from(
    [*"\n\n\n #>|-=`é\r\t\ufeff", "```", "~~~", "\n\n", "# ", "- ", "retry", "|a|\n|-|\n", "\ud800"]
)


@st.composite
def rubble(draw):
    text = "".join(draw(st.lists(scraps, max_size=120)))
    offsets = st.integers(0, len(text) + 2)
    anchors = draw(st.lists(st.builds(Anchor, st.sampled_from(["a", "b.c"]), offsets, offsets), max_size=3))
    return Document(markdown=text, anchors=anchors, verbatim=draw(st.integers(0, 5)) == 0)


def budgets(least):
    limit = st.integers(least, 900)
    return st.builds(Budget, limit, st.none() | limit) | st.builds(Budget, st.none(), limit)


def parts_of(document, budget):
    offset = 0
    while offset is not None:
        view = window(document, offset, budget)
        assert view.next_offset is None or view.next_offset > offset
        yield document.markdown[offset : view.next_offset], view.content
        offset = view.next_offset


def fences_are_closed(text):
    return re.fullmatch(r"(```py,```,)*", "".join(f"{fence}," for fence in re.findall(r"(?m)^`.*", text)))


@seeded
@given(pages | rubble(), budgets(4))
def test_paging_yields_each_part_once_within_the_budget(document, budget):
    parts = list(parts_of(document, budget))
    assert "".join(source for source, _ in parts) == document.markdown
    for source, content in parts:
        assert budget.holds(content)
        assert source == content if document.verbatim else source in content


@seeded
@given(pages, budgets(40))
def test_no_view_leaves_a_fence_open(document, budget):
    for _, content in parts_of(document, budget):
        assert fences_are_closed(content)
    assert fences_are_closed(opening(document, budget).content)
    assert fences_are_closed(answer([("u", document)], "retry comment", budget)[0].content)
    assert all(fences_are_closed(passage.readable) for passage in split(document, 100))


@seeded
@given(st.lists(pages | rubble(), min_size=1, max_size=3), budgets(0), budgets(0))
def test_every_view_keeps_its_budget(documents, budget, total):
    named = [("https://example.com/", document) for document in documents]
    views = answer(named, "retry limit", budget, total)
    assert total.holds("".join(view.content for view in views))
    assert all(
        budget.holds(view.content) for view in (*views, opening(documents[0], budget), outline(documents[0], budget))
    )
    assert budget.holds(compile_pages(named, budget))


@seeded
@given(st.lists(pages, min_size=1, max_size=3), st.sampled_from(["retry limit", "Popen.wait"]), st.integers(200, 3000))
def test_a_choice_among_pages_keeps_its_budget_with_its_headings_and_sources(documents, query, max_chars):
    entries = [
        (entry, str(number)) for number, page in enumerate(documents) for entry in prepare_entries(page).passages
    ]
    candidates = [Candidate(entry, page) for entry, page in entries if len(entry.heading + entry.anchor) < 80]
    shown = choose(candidates, Question(query), max_chars).passages
    assert sum(len(found.entry.heading + found.source + found.entry.text) for found in shown) <= max_chars
    assert all(fences_are_closed(found.entry.text) for found in shown)


@seeded
@given(pages | rubble(), st.integers(20, 300))
def test_passages_hold_all_of_the_text_once(document, size):
    passages = split(document, size)
    assert all(passage.text == document.markdown[passage.start : passage.end] for passage in passages)
    squeezed = re.compile(r"[\s\ufeff]")
    assert squeezed.sub("", "".join(passage.text for passage in passages)) == squeezed.sub("", document.markdown)


@seeded
@given(pages | rubble(), st.integers(10, 200), st.integers(0, 9))
def test_chunks_cover_the_page_within_their_size(document, tokens, overlap):
    text, covered = document.markdown, 0
    for chunk in chunks(document, tokens, overlap):
        assert byte_size(chunk.text) <= 4 * tokens
        assert text[chunk.start : chunk.end] in chunk.text
        assert byte_size(text[chunk.start : covered]) <= 4 * overlap
        assert not text[covered : chunk.start].strip()
        assert chunk.end > covered
        covered = chunk.end
    assert not text[covered:].strip()


@seeded
@given(pages)
def test_each_outline_entry_finds_a_section_of_its_own(document):
    starts = [found.start() for found in re.finditer(r"(?m)^#+ (?!comment)", document.markdown)]
    if starts:
        entries = outline(document, Budget()).content.splitlines()
        assert [find_section(document, entry, exact=False)[0] for entry in entries] == starts


@seeded
@given(pages | rubble(), st.text(max_size=30))
def test_any_name_and_any_query_is_answered(document, text):
    for exact in (True, False):
        found = find_section(document, text, exact)
        assert isinstance(found, list) or 0 <= found[0] <= found[1] <= len(document.markdown)
    assert answer([("u", document)], text, Budget(300))[0].notes
    assert not any(set(term) & set('"*() \0') for term in terms(text))


@seeded
@given(pages, pages)
def test_a_diff_is_empty_only_for_the_same_text(old, new):
    assert diff(old, old) == ""
    assert (diff(old, new) == "") == (old.markdown == new.markdown)


@seeded
@given(st.lists(st.integers(0, 500), max_size=8), st.integers(0, 2000))
def test_shares_use_the_total_and_exceed_no_size(sizes, total):
    shares = share(sizes, total)
    assert sum(shares) == min(total, sum(sizes))
    assert all(given <= size for given, size in zip(shares, sizes, strict=True))
