import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.operations.check.draft import find_quotations

A, B = "https://a.example/x", "https://b.example/y_(z)"
Q, R = "the relay retries five times", "it never retries at all"


def found(draft):
    return [(quotation.text, quotation.sources) for quotation in find_quotations(draft)]


@pytest.mark.parametrize(
    "draft",
    [
        f'It says "{Q}" ([docs]({A})).',
        f'It says “{Q}” ([docs]({A} "The title of this link")).',
        f"It says ‘{Q}’ <{A}>.",
        f"It says '{Q}' (see {A}).",
        f"Es heißt „{Q}“ [dort]({A}).",
        f'According to [the docs]({A}), "{Q}". [Another]({B}) disagrees.',
        f'[Another]({B}) disagrees. It says "{Q}", as [the docs]({A}) show.',
        f'[The docs]({A}) are clear. They say "{Q}".',
        f'["{Q}"]({A})',
        f'"{Q}" <a href="{A}">the docs of the relay</a>',
        f'It says "{Q}"[^n].\n\n[^n]: The manual, {A}.',
        f'It says "{Q}" [2].\n\n## Sources\n\n1. {B}\n2. [Manual]({A})',
        f'It says "{Q}" [2].\n\n[1] {B}\n[2] Manual. {A}',
        f'It says "{Q}" [in the docs][D].\n\n[d]: {A} "A title of four words"',
        f'\ufeffIt says "the relay retries\r\nfive times" [1].\r\n\r\n[1]: <{A}>\r\n',
        f'- "{Q}" — [docs]({A})\n- See also [more]({B})',
        f'| Claim | Source |\n|---|---|\n| "{Q}" | {A} |\n| none | {B} |',
        f"> {Q}\n>\n> — [docs]({A})",
        f"> {Q} [1]\n\n[1]: {A}",
        f"> {Q} ([docs]({A}))",
        f'> "{Q}" — The team, [docs]({A})',
        f"> {Q}\n\nSource: {A}",
        f"See [more]({B}).\n\n> {Q}\n— [docs]({A})",
        f"[The docs]({A}) say:\n\n> {Q}\n\nBut [others]({B}) differ.",
        f'It says " {Q} " ({A}).',
        f'It says "{Q}” ({A}).',
        f'It says "{Q} ({A}).',
        f'{A} says "{Q}',
        f"It says &ldquo;{Q}&rdquo; ({A}).",
        f'<blockquote cite="{A}">{Q}</blockquote>',
        f'---\n\nAn <!-- open comment says "{Q}" ({A}).\n\n---\n',
        f'It says "{Q}".¹\n\n¹ {A}',
        f'It says "{Q}"<sup>1</sup>.\n\n[1] The manual\n{A}',
        f'It says "{Q}"【2】.\n\nSources: [1] {B} [2] {A}',
        f'It says "{Q}" [1, p. 4].\n\n| # | Source |\n|--|--|\n| 1 | {A} |',
        f'It says "{Q}" [Smith2020].\n\n- [Smith2020] {A}',
        f'According to [the docs]({A}):\n\n- a point\n- "{Q}"',
        f'### [The docs]({A})\n\n"{Q}"',
        f'"{Q}"\n\nSource: {A}',
        f"> **Note:** see\n\n> {Q}\n> — [docs]({A})",
        f'|"{Q}"|{A}|yes|',
        f"文档说“{Q}”（{A}）。",
        f'> [!NOTE]\n> It says "{Q}" ({A}).',
    ],
)
def test_ways_to_cite(draft):
    assert found(draft) == [(Q, [A])]


@pytest.mark.parametrize(
    "draft",
    [
        f'[One]({A}) says "{Q}" while [two]({B}) says "{R}".',
        f'One says "{Q}" [1], two says "{R}" [2].\n\n1. {A}\n2. {B}',
        f'[One]({A}) says "{Q}". [Two]({B}) says "{R}".',
        f"[One]({A}):\n\n> {Q}\n\n[Two]({B}):\n\n> {R}",
        f'> "{Q}" [1]\n> "{R}" [2]\n\n[1]: {A}\n[2]: {B}',
        f"> {Q} [1]\n>\n> {R} [2]\n\n[1]: {A}\n[2]: {B}",
        f'- "{Q}"\n  - Source: {A}\n- "{R}"\n  - Source: {B}',
        f'On a 12" disk "{Q}" ({A}), and on a 3.5" one "{R}" ({B}).',
        f"> {Q}\n\n— {A}\n\n> {R}\n\n— {B}",
    ],
)
def test_each_quotation_gets_its_own_source(draft):
    assert found(draft) == [(Q, [A]), (R, [B])]


def test_several_sources_bundle_numbers_and_none():
    assert found(f'"{Q}" [1][2]\n\n"{R}" [3, 5-6]\n\n"{Q}"\n\n[1]: {A}\n[2]: {B}') == [
        (Q, [A, B]),
        (R, ["[3]", "[5]", "[6]"]),
        (Q, []),
    ]


@pytest.mark.parametrize("step", ["Call torch.compile", "Edit src/main.rs", "Open [the file](main.rs)"])
def test_a_name_in_a_numbered_list_is_no_host(step):
    assert found(f'1. {step} as "{Q}" [1]') == [(Q, ["[1]"])]


def test_a_source_without_its_scheme_ends_before_the_full_stop():
    assert found(f'"{Q}" [1]\n\n1. The manual (docs.example.com/a.html).') == [(Q, ["docs.example.com/a.html"])]


def test_what_is_no_quotation():
    draft = (
        f'---\ntitle: "{Q}"\n---\n```\nprint("{Q}")\n```\nRun `echo "{Q}"` on a "warm" 12" disk, as it\'s the users\'.'
    )
    assert found(f'{draft}\n\n<img src="a.png" alt="{Q}">\n<!-- "{Q}" -->') == []


def test_code_and_quote_marks_inside_a_quotation():
    inner = 'set `mode="a"` or the "fast" flag'
    assert found(f"“{inner}” {A}") == found(f'"{inner}" {A}') == [(inner, [A])]


@pytest.mark.parametrize(
    "inner",
    [
        'the "fast" flag and the "slow" one',
        'use "fast"',
        '"fast" is it',
        'a 12" disk will do',
        "gone",
        "so " * 3000 + "on",
    ],
    ids=lambda inner: inner[:20],
)
def test_straight_marks_around_anything(inner):
    assert found(f'It says "{inner}" ({A}).') == [(inner, [A])]


def test_code_in_a_block_quote_is_checked_too():
    assert found(f"[Docs]({A}):\n\n> {Q}\n>\n> ```\n> n = 5\n> ```") == [(f"{Q}\n\n```\nn = 5\n```", [A])]
    assert found("```\n>>> print(one, two, three)\n```") == []


def test_short_long_and_single_quoted_ones():
    assert found(f'[The docs]({A}) say "never retries" there. So it is "quite safe".') == [("never retries", [A])]
    for second in ('"', ""):
        assert found(f'It says "{Q}.\n\n{second}{R}" ({A})') == [(f"{Q}. {R}", [A])]
    assert found(f"It says 'the users' files aren't kept' ({A})") == [("the users' files aren't kept", [A])]
    assert found("In the '90s it was all the users' choice.") == []


@pytest.mark.parametrize("words", ['"fast" (the default) is always safe', f"{Q}\nand never fails"])
def test_no_words_of_a_block_quote_go_unchecked(words):
    assert found(f"> {words}\n\n— {A}") == [(words, [A])]


PIECES = ['"', "“", "”", "'", "> ", "\n", "\n\n", "[", "]", "(", ")", "[1]", "`", "```", A, Q, " ", "— ", "<", ": "]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_draft_parses(draft):
    for quotation in find_quotations(draft):
        assert quotation.text.strip() and 1 <= quotation.line <= draft.count("\n") + 1
