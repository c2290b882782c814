"""PDF to markdown. The files in pdfs/ were made from the sources beside them by the program that each is named for."""

import re
from functools import cache
from pathlib import Path
from random import Random

import documents
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.content.files import UnreadableError
from webpith.content.files.pdf import read_pdf

FILES = Path(__file__).with_name("pdfs")
PROSE = "The gauge records the water level every six minutes and sends the readings to the office"
FONTS = {"roman": "F1", "code": "F2", "bold": "F3"}


@cache
def converted(producer):
    return read_pdf((FILES / f"{producer}.pdf").read_bytes())


def put(text, x, y, font="roman", size=10):
    """Drawing commands for `text`, `y` points from the top."""
    text = re.sub(r"[()\\]", r"\\\g<0>", text)
    return f"BT /{FONTS[font]} {size} Tf {x} {792 - y} Td ({text}) Tj ET\n"


def lines(texts, x=72, y=100, **style):
    return "".join(put(text, x, y + 12 * index, **style) for index, text in enumerate(texts))


def markdown(*pages):
    return read_pdf(documents.drawn_pdf(*pages)).markdown


@pytest.mark.parametrize("producer", ["chromium", "libreoffice"])
@pytest.mark.parametrize(
    "expected",
    [
        "keeps 10^6 readings, each good to 10^−3 m. It runs on H₂O and the mask 101_2.",
        "`gauge --dry-run`, which is **safe**, and read [the list of flags](https://docs.example/flags) before",
        "boats are tied up overnight.\n    - Use steel bolts.\n- Connect the cable.\n",
        "1. Switch it on.\n2. Wait for the light.",
        "```\ndef drain(queue):\n    # take each job in turn\n    for job in queue:\n        if job.ready:\n"
        "            job.run(retries=3)\n\n    return len(queue)\n```",
        "| Setting | Default | Meaning |\n| --- | --- | --- |\n| interval | 360 | Seconds between two readings,",
        "whatever the link does |\n| port |  | Where to send them |\n| retries | 7 | Tries for each job |",
        "| Station | Low | High |\n| --- | --- | --- |\n| North pier | 0.4 | 5.1 |\n| Ferry steps | 0.6 | 4.8 |",
        "המד רושם את גובה המים (בסנטימטרים) כל 360 שניות, ושולח אותם אל Harbour Office בכל שעה.",
        "يسجل المقياس مستوى الماء كل ساعة",
        "The word שלום עולם is on the lid.",
        "☑ Needs shore power\n\n☐ Carries fuel",
    ],
)
def test_a_printed_manual(producer, expected):
    assert expected in converted(producer).markdown


def test_bookmarks_give_the_headings_and_their_levels():
    document = converted("chromium")
    assert re.findall(r"(?m)^#+ [A-Z].*", document.markdown) == [
        "# Setting up",
        "## The loop",
        "# Retries",
        "# Storage",
    ]
    assert (document.title, document.links) == ("Tide gauge manual", ["https://docs.example/flags"])


def test_a_paper_in_two_columns():
    text = converted("typst").markdown
    order = ["# 1 Method\n\nWe measured", "10⁶ readings", "| Ferry steps | 9 | 0.71 |", "are steadier.", "# 2 Results"]
    order += ["```\nfor level in levels:\n    if level > limit:\n        yield level\n```", "## 2.1 Errors"]
    assert sorted(order, key=text.index) == order
    assert "Journal of Tides" not in text and not re.search(r"(?m)^\d$|\w-\s", text)


def test_only_a_page_with_a_large_figure_is_noted():
    (note,) = converted("typst").notes
    assert "#page=3" in note and "format=screenshot" in note
    assert not converted("chromium").notes


def test_a_filled_form():
    text = converted("reportlab").markdown
    for expected in ("[ ] Sail [x] Motor", "Name: Ada Boat", "| Insured | [x] |\n| Pets | [ ] |", "Quay West"):
        assert expected in text
    assert "✔ done" in text and "> Comment: Check this" in text


def test_without_bookmarks_size_and_weight_make_headings():
    page = put("Guide", 72, 100, "bold", 20) + put("1.2 Queues", 72, 140, "bold") + lines([PROSE] * 3, y=160)
    assert re.findall(r"(?m)^#.*", markdown(page)) == ["# Guide", "## 1.2 Queues"]


def test_columns_that_were_drawn_line_by_line():
    left = ["The gauge records the water level every", "six minutes and sends the readings to", "the office."]
    left += ["harbour masters read them every morning", "and file them away with the others."]
    right = ["Readings that differ from the forecast", "by more than half a metre are held", "back until somebody has"]
    right += ["looked at them, because weed gives the", "same signal as a surge of the tide."]
    rows = enumerate(zip(left, right, strict=True))
    text = markdown("".join(put(a, 72, 100 + 12 * row) + put(b, 300, 100 + 12 * row) for row, (a, b) in rows))
    assert text.split()[4:] == " ".join(left + right).split()


def test_pairs_that_were_drawn_column_by_column():
    text = markdown(lines(["timeout", "retries", "proxy"]) + lines(["how long", "how often", "which way"], x=250))
    assert "| timeout | how long |\n| retries | how often |\n| proxy | which way |" in text


@pytest.mark.parametrize("drop", [0, 6, 12])
def test_a_name_stays_with_a_description_that_wraps(drop):
    rows = [("timeout", "how long to wait for", "the office"), ("proxy", "which way to go to", "the harbour")]
    drawn = (put(a, 72, 100 + 30 * n + drop) + lines(rest, 200, 100 + 30 * n) for n, (a, *rest) in enumerate(rows))
    expected = "| timeout | how long to wait for the office |\n| proxy | which way to go to the harbour |"
    assert expected in markdown("".join(drawn))


def test_the_letter_that_word_uses_as_a_bullet():
    drawn = (put("o", 90, y, "code") + put(item, 108, y) for y, item in ((100, "Bolts"), (114, "Nuts")))
    assert "- Bolts\n- Nuts" in markdown("".join(drawn))


def test_a_long_table_keeps_its_rows_and_header_but_not_the_running_lines():
    def page(number):
        rows = range(54 * number - 54, 54 * number)
        cells = "".join(put(f"CH {n}", 72, 84 + n % 54 * 12) + put(f"{n}25", 200, 84 + n % 54 * 12) for n in rows)
        header = put("Channel", 72, 72, "bold") + put("kHz", 200, 72, "bold") if number == 1 else ""
        return put("Radio handbook", 72, 36) + header + cells + put(f"Page {number} of 4", 280, 765)

    text = markdown(*map(page, range(1, 5)))
    assert all(f"| CH {n} | {n}25 |" in text for n in range(216)) and text.count("| Channel | kHz |") == 4
    assert "handbook" not in text and "Page" not in text


def test_lines_that_differ_at_the_edges_of_pages_stay():
    edges = ["Turn off the power.", "Open the lid.", "Lift the float."]
    text = markdown(*(put(edge, 72, 30) + lines([PROSE] * 3) + put(f"Total {len(edge)}0", 72, 770) for edge in edges))
    assert all(edge in text and f"Total {len(edge)}0" in text for edge in edges)


def test_a_title_that_counts_up_with_the_pages_stays():
    text = markdown(*(put(f"Invoice {1000 + n}", 72, 80) + lines([PROSE] * 3, y=130) for n in range(4)))
    assert all(f"Invoice {1000 + n}" in text for n in range(4))


def test_footnotes_that_count_up_with_the_pages_stay():
    notes = ["Not on Windows.", "See the appendix.", "Measured in spring.", "Only at the pier."]
    feet = (put(str(n), 72, 726, size=6) + put(note, 77, 730, size=8) for n, note in enumerate(notes, 1))
    text = markdown(*(lines([PROSE] * 3) + foot for foot in feet))
    assert all(f"{mark} {note}" in text for mark, note in zip("¹²³⁴", notes, strict=True))


def test_quotes_in_code_are_as_they_were_typed():
    assert "print('a')\nx=`date`" in markdown(lines(["print('a')", "x=`date`"], font="code"))


def test_a_listing_whose_letters_are_spread_out():
    def spread(word, x, y):
        return f"BT /F1 10 Tf {x} {y} Td [{' -150 '.join(f'({letter})' for letter in word)}] TJ ET "

    drawn = spread("while", 72, 600) + spread("running", 108, 600) + spread("measure", 84, 588)
    assert "```\nwhile running\n  measure\n```" in markdown(drawn)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("--dry-", "run", "--dry-run"),
        ("https://docs.example/tide-", "gauge/flags", "tide-gauge/flags"),
        ("read-", "only", "read-only"),
        ("python-", "dateutil", "python-dateutil"),
        ("X-Forwarded-", "For", "X-Forwarded-For"),
        ("ISO-", "8859", "ISO-8859"),
        ("pre-", "and post-tide", "pre- and post-tide"),
        ("configu-", "ration", "configuration"),
        ("min-", "utes", "minutes"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(before, after, expected):
    assert expected in markdown(lines([f"{PROSE} {before}", f"{after} and so on."]))


def test_a_listing_keeps_its_indentation_across_a_page():
    first = lines([PROSE] * 2) + lines(["server:", "  hosts:"], y=700, font="code")
    second = lines(["    - a.example", "  port: 80"], font="code") + lines([PROSE] * 2, y=150)
    assert "```\n    - a.example\n  port: 80\n```" in markdown(first, second)


def test_text_that_looks_like_markdown_stays_text():
    text = markdown(put("# of *all* <b>", 72, 100) + lines(["```", "x"], y=200, font="code"))
    assert "\\# of \\*all\\* \\<b>" in text and "````\n```\nx\n````" in text


def test_a_page_that_lies_on_its_side():
    assert "First line\nSecond line" in markdown("0 1 -1 0 792 0 cm " + lines(["First line", "Second line"], y=300))


def test_words_parted_by_letter_spacing():
    assert "any character" in markdown(
        "BT /F1 10 Tf 72 500 Td (an) Tj 3 Tc (yc) Tj 0 Tc -3 0 Td 26.1 0 Td (haracter) Tj ET"
    )


WORDS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 30), st.sampled_from(list(FONTS)), st.integers(5, 20)))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(WORDS.map(lambda words: {word[:2]: word for word in words}.values()).filter(len))
def test_no_layout_loses_or_repeats_a_word(words):
    names = [f"w{column}x{row}y" for column, row, _, _ in words]
    drawn = (
        put(name, 20 + 58 * c, 130 + 16 * r, font, size) for name, (c, r, font, size) in zip(names, words, strict=True)
    )
    assert sorted(re.findall(r"w\d+x\d+y", markdown("".join(drawn)))) == sorted(names)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers().map(Random))
def test_any_signs_convert(chance):
    signs = chance.choices(["-", "*", "1.", "[x]", "a-", "`", "#", "|", ".", "2", "A", "_"], k=chance.randint(1, 20))
    drawn = (
        put(sign, chance.randint(60, 130), chance.randint(100, 150), chance.choice(list(FONTS)), chance.randint(4, 16))
        for sign in signs
    )
    assert markdown("".join(drawn)).count("\n\n") >= 2


@pytest.mark.parametrize(("body", "reason"), [(b"%PDF-1.4 no", "damaged"), (documents.pdf(""), "format=screenshot")])
def test_a_file_without_text_says_why(body, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_pdf(body)


def test_an_exponent_in_the_size_of_its_line():
    assert "10^-9 a day" in markdown("BT /F1 10 Tf 72 600 Td (It drifts by 10) Tj 4 Ts (-9) Tj 0 Ts ( a day) Tj ET")


@pytest.mark.parametrize(("end", "start", "word"), [("read-", "ings", "readings"), ("--dry-", "run", "--dry-run")])
def test_a_word_that_a_page_splits_is_whole(end, start, word):
    first = lines([PROSE, f"{PROSE} {end}"], y=600) + put("A footnote.", 72, 640, size=8)
    text = markdown(first, put(f"{start} and the rest", 72, 200))
    assert f"office {word}\n" in text and text.endswith("<!-- page 2 -->\n\nand the rest\n\n")


def test_a_listing_keeps_its_indentation_on_a_page_without_prose():
    first = put(PROSE, 72, 560) + lines(["for job in queue:", "  if job.ready:"], y=600, font="code")
    assert "```\n    job.run()\n  job.close()\n```" in markdown(
        first, put("job.run()", 96, 200, "code") + put("job.close()", 84, 212, "code")
    )


def test_a_page_number_close_below_the_last_sentence():
    pages = (put(f"{PROSE} {word}.", 72, 730) + put(n, 300, 760) for n, word in (("1", "first"), ("2", "again")))
    assert not re.search(r"(?m)^\d$", markdown(*pages))


def test_a_file_too_long_for_its_deadline_gives_its_first_pages():
    document = read_pdf(documents.drawn_pdf(*(put(f"Tide {n} rose.", 72, 400) for n in range(60))), deadline=0)
    assert "Tide 49 rose." in document.markdown and "Only 50 of 60 pages" in document.notes[0]


@pytest.mark.parametrize(
    ("state", "mark"), [("/V /On", "[x]"), ("/Ff 49152 /V /b /AS /b", "[x]"), ("/Ff 49152 /V /b /AS /Off", "[ ]")]
)
def test_a_box_without_drawings_of_its_states(state, mark):
    box = f"<< /Type /Annot /Subtype /Widget /FT /Btn /T (a) /Rect [72 590 84 602] {state} >>"
    body = documents.drawn_pdf(put("Insured", 92, 200))
    body = body.replace(b"/Catalog", b"/Catalog /AcroForm << /Fields [] /NeedAppearances true >>")
    assert f"{mark} Insured" in read_pdf(body.replace(b"/Contents", f"/Annots [{box}] /Contents".encode())).markdown


def test_a_definition_with_its_category_at_the_right_edge():
    def definition(name, rest, category, y):
        return put(name, 72, y, "code") + (rest and put(rest, 78 + 6 * len(name), y)) + put(category, 432, y)

    page = lines([PROSE] * 3) + definition("KEY_SIZE", "", "[Constant]", 150) + put("Eight.", 98, 162)
    page += definition("int set_key", "(struct ctx *ctx, const uint8_t", "[Function]", 180) + put("*key)", 117, 192)
    assert markdown(page + put("Sets it.", 98, 204)).split("\n\n")[2:-1] == [
        "`KEY_SIZE` [Constant]",
        "Eight.",
        "`int set_key (struct ctx *ctx, const uint8_t *key)` [Function]",
        "Sets it.",
    ]


def test_options_beside_their_descriptions_are_no_table():
    page = lines(["pipefail", "posix"], font="code") + lines(["Fail with any command.", "Match the standard."], 150)
    assert markdown(page).endswith("\n\n`pipefail` Fail with any command.\n\n`posix` Match the standard.\n\n")


def test_a_numbered_listing_runs_on_over_its_empty_lines():
    numbers = lines(["1", "2", "3"], size=6)
    text = markdown(numbers + put("a = 1;", 84, 100, "code") + put("b = 2;", 84, 124, "code"))
    assert "```\n1 a = 1;\n2\n3 b = 2;\n```" in text


@pytest.mark.parametrize(("end", "start", "name"), [("Con-", "flicts", "Conflicts"), ("read-", "only", "read-only")])
def test_a_name_in_code_that_a_line_splits(end, start, name):
    page = lines([f"{PROSE} configu-", f"ration, Conflicts and readonly. {PROSE}", PROSE])
    page += put(end, 480, 124, "code") + put(start, 72, 136, "code") + put("and so on.", 114, 136)
    assert f"office `{name}` and so on." in markdown(page)


def test_a_title_page_has_one_heading():
    title_page = put("Policy", 72, 200, "bold", 24) + put("The Mailing List", 72, 300, "bold", 16)
    text = markdown(title_page, put("Contents", 72, 150, "bold", 14) + lines([PROSE] * 3, y=180))
    assert re.findall(r"(?m)^#.*", text) == ["# Policy", "## Contents"] and "The Mailing List" in text


def bookmarked(title, page):
    outline = f"/Outlines << /First << /Title ({title}) /Dest [4 0 R /Fit] >> >>"
    return read_pdf(documents.drawn_pdf(page).replace(b"/Catalog", f"/Catalog {outline}".encode())).markdown


def test_a_bookmark_s_title_that_is_not_printed_splits_no_listing():
    text = bookmarked("Color", lines([PROSE] * 3) + lines(["text(", "  color: 'red')"], y=150, font="code"))
    assert text.startswith("<!-- page 1 -->\n\n# Color\n") and "text(\n  color: 'red')" in text


def test_a_chapter_s_number_in_words_is_no_heading():
    top = put("CHAPTER", 400, 150, "bold") + put("TWO", 400, 170, "bold", 14) + put("FILES", 400, 220, "bold", 14)
    assert re.findall(r"(?m)^#.*", bookmarked("Files", top + lines([PROSE] * 3, y=260))) == ["# FILES"]
