"""Office files. LibreOffice wrote those in office/ from the .fod* there: `soffice --convert-to docx guide.fodt`."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random

import documents
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from webpith.content.files import UnreadableError, convert
from webpith.content.files.office import read_office
from webpith.content.files.office.reading_order import put_in_reading_order
from webpith.content.files.sniff import sniff

FOLDER = Path(__file__).parent / "office"
LISTING = "```\ndef drain(queue):\n    for job in queue:\n\n        job.run(*args)\n```"


def read(source):
    body = source if isinstance(source, bytes) else (FOLDER / source).read_bytes()
    return convert(body, sniff(body, "", None, ""), None, "")


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "epub"])
def test_what_formatting_says_survives(kind):
    text = read(f"guide.{kind}").markdown
    assert "10^6 rows of H₂O levels, to 10^-9 m, since the 3rd release" in text and "2^32 bytes" in text
    assert "Run `gauge --dry_run *.csv` first. See [the manual](https://gauge.example/manual)." in text
    assert "| `max_rows` | 4 m² |" in text
    assert "calibration" not in text and "Nobody" not in text


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf"])
def test_listings_comments_and_headers(kind):
    document = read(f"guide.{kind}")
    assert LISTING in document.markdown and "```\nif ready:\n\tstart()\n```" in document.markdown
    assert "- Draft for firmware 4.2\n- Harbour office, page 1\n" in document.markdown
    assert document.markdown.endswith(": Is this still true?\n")
    assert "6 hidden words" in document.notes[0] and ("1 chart" in document.notes[0] or kind == "rtf")


@pytest.mark.parametrize("kind", ["docx", "odt"])
def test_ticks(kind):
    assert "☒ Encrypted at rest\n\n☐ Shared with partners\n\n☒ Backed up" in read(f"guide.{kind}").markdown


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_sheets(kind):
    document = read(f"parts.{kind}")
    assert document.markdown.replace(" [comment 1]", "").startswith(
        "## Stock 2027\n\n| Part | Count | Notes |\n| --- | --- | --- |\n"
        "| Bolt | 12 | [datasheet](https://parts.example/bolt.pdf) |\n"
        "| Float | 25 | 10^6 cycles |\n"
        "| Total | 37 | [order form](https://parts.example/order) |\n\n## Comments\n\n- Comment 1 (Buyer"
    )
    assert all(f"1 {noun}" in document.notes[0] for noun in ("hidden row", "hidden column", "hidden sheet", "chart"))


def test_the_zero_that_xlsxwriter_stores_is_no_result():
    assert "| `=A2+B2` | [x\\|y](https://x.example/a%20b%281%29) |" in read("xlsxwriter.xlsx").markdown


@pytest.mark.parametrize("kind", ["pptx", "odp"])
def test_slides(kind):
    document = read(f"talk.{kind}")
    assert document.markdown.split("\n\n") == [
        "## Upgrade",
        "Back up 10^6 readings",
        "Write the [new firmware](https://gauge.example/fw)",
        "Restart the gauge",
        "> Mention the battery",
        "## Slide 2",
        "The left column",
        "```\nif ready:\n    start(*args)\n```",
        "## Comments",
        "- Comment 1 (Reviewer, slide 1): Add a picture\n",
    ]
    assert "1 hidden slide" in document.notes[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("guide.doc", "10^6 rows of H₂O levels, to 10^-9 m, since the 3rd release"),
        ("parts.xls", "| Float | 25 | 10^6 cycles |"),
        ("talk.ppt.gz", "Back up 10^6 readings"),
    ],
)
def test_the_old_binary_formats_keep_raised_text(name, words):
    document = read(name)
    assert words in document.markdown and "calibration" not in document.markdown
    assert "old binary format" in document.notes[0]


def test_strings_that_run_on_over_several_records():
    assert len(re.findall(r"row (\d+) .* 10\^\1 end", read("many_strings.xls.gz").markdown)) == 900


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(["guide.doc", "parts.xls"]), st.integers().map(Random))
def test_a_damaged_binary_file_is_read_or_refused(name, chance):
    body = bytearray((FOLDER / name).read_bytes())
    for _ in range(20):
        body[chance.randrange(8, len(body))] = chance.randrange(256)
    with suppress(UnreadableError):
        assert read_office(bytes(body)).markdown


def test_text_that_is_raised_by_hand():
    assert read(documents.docx('10</t></r><r><rPr><position val="8"/></rPr><t>6')).markdown == "10^6\n"


def test_symbol_fonts():
    runs = (
        '5 </t></r><r><rPr><rFonts ascii="Symbol"/></rPr><t>m</t></r><r><t>m </t><sym font="Wingdings" char="F0FE"/><t>'
    )
    assert read(documents.docx(runs)).markdown == "5 μm ☑\n"


@pytest.mark.parametrize(
    "boxes",
    [
        [(0, 0, 9, 1), (0, 1, 9, 6), (10, 0, 9, 1), (10, 1, 9, 6), (0, 9, 19, 1)],  # two columns over a footer
        [(0, 0, 4, 2), (4, 0.1, 4, 2), (0, 5, 4, 2), (4, 4.9, 4, 2)],  # two rows of steps
    ],
)
def test_reading_order(boxes):
    slide = etree.fromstring("<s>" + "".join(f"<a>{n}</a>" for n in reversed(range(len(boxes)))) + "</s>")
    put_in_reading_order(list(slide), lambda shape: boxes[int(shape.text)], lambda _: False)
    assert [int(shape.text) for shape in slide] == list(range(len(boxes)))


def test_a_hyphen_that_does_not_break():
    assert read(documents.docx("Use --dry</t><noBreakHyphen/><t>run")).markdown == "Use --dry-run\n"


def test_code_that_its_paragraphs_indent():
    line = '</t></r></p><p><pPr><ind left="{}"/></pPr><r><rPr><rFonts ascii="Consolas"/></rPr><t>{}'
    body = "".join(line.format(*pair) for pair in ((200, "web:"), (560, "ports:"), (920, "- 80"), (200, "db:")))
    assert "```\nweb:\n    ports:\n        - 80\ndb:\n```" in read(documents.docx(f"Services{body}")).markdown


def test_deleted_and_moved_text_in_rtf():
    assert read(rb"{\rtf1 Costs {\deleted 10}12 for 2{\up8 20} rows\par}").markdown == "Costs 12 for 2^20 rows\n"


def test_an_emoji_in_rtf_s_code():
    assert read(rb"{\rtf1{\fonttbl{\f1\fmodern Courier;}}Say {\f1 \u-10179?\u-8704?}}").markdown == "Say `😀`\n"


def test_a_text_box_on_a_sheet():
    assert "(Sums, text box): Prices exclude tax" in read("text_box.xlsx").markdown


def changed(name, change):
    """The zip with `change` applied to the bytes of each part."""
    with zipfile.ZipFile(FOLDER / name) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)))
    return buffer.getvalue()


def test_a_text_box_that_only_old_programs_show_is_left_out():
    body = changed(
        "text_box.xlsx", lambda xml: re.sub(rb"(?s)<xdr:sp\b.*</xdr:sp>", rb"<Fallback>\g<0></Fallback>", xml)
    )
    assert "Prices exclude tax" not in read(body).markdown


def test_a_link_s_target_in_a_book_is_an_anchor_and_keeps_no_code_from_its_fence():
    added = b"""<p><a href="#conf">See</a></p><p id="conf" style="font-family: monospace">
        if a:<br/>
        \xc2\xa0\xc2\xa0go()</p></body>"""
    document = read(changed("guide.epub", lambda xml: xml.replace(b"</body>", added) if b"max_rows" in xml else xml))
    anchor = document.anchors[-1]
    assert f"[See](#{anchor.id})" in document.markdown
    assert document.markdown[anchor.start :].startswith("```\nif a:\n  go()\n```")


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.sampled_from(["guide.docx", "guide.odt", "guide.epub", "parts.xlsx", "parts.ods", "talk.pptx", "talk.odp"]),
    st.integers().map(Random),
)
def test_a_file_with_odd_or_missing_values_is_read_or_refused(name, chance):
    def odd(value):
        return chance.choice([b'=""', b'="-1"', b'="x"', b'="1e99"', b'="99"']) if chance.random() < 0.03 else value[0]

    def damaged(xml):
        prologue, end, rest = xml.partition(b"?>")
        rest = re.sub(rb'="(?!http|urn)[^"]*"', odd, rest)
        return prologue + end + re.sub(rb"<[^<>]*/>", lambda tag: b"" if chance.random() < 0.03 else tag[0], rest)

    with suppress(UnreadableError):
        assert "\ufdd0" not in read_office(changed(name, damaged)).markdown
