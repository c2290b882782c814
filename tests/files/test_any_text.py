"""Whatever text a file holds, it is read without an exception, and its parts lie within it."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from webpith.content.data.reader import open_data
from webpith.content.data.views import data_view
from webpith.content.files import UnreadableError, convert
from webpith.content.files.office import read_office
from webpith.content.files.sniff import sniff
from webpith.content.passages import Budget, Question
from webpith.content.source_maps import read_source_map

seeded = settings(derandomize=True, max_examples=200, deadline=None)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=16).map("".join)


def read(name, text):
    body, url = text.encode(), f"https://site.example/{name}"
    return convert(body, sniff(body, "text/plain", None, url), None, url)


JSON = texts("{", "}", "[", "]", '"a"', '"a":', ",", "1", "\n", '{"a":1}', "[[],{}]", '{"\\ud800":[1]}', '"é😀"', "NaN")
YAML = texts(
    *("a: ", "- ", "\n", "\r\n", "  ", "&x ", "*x ", "<<: ", "? ", "[", "]", "{", "}", ",", "|\n ", "---\n", "# c"),
    *("!t ", "é😀", '"\\0"', "\ufeff", "\x85", "a: [b: c]\n", "a:\n  - 1\n", "openapi: 3\npaths:\n  /a:\n    get: "),
)
CSV = texts("a", "b", ",", ";", "\t", '"', '""', "\n", "\r\n", "\r", " ", "é😀")
NAMES = texts("a", "/", ".", "0", "[", "]", "-1", '"', "~1", "%", "#", "$", ",", "row=", "2", "-*")


@settings(seeded, max_examples=600)
@given(
    st.tuples(st.just("a.json"), JSON) | st.tuples(st.just("a.yaml"), YAML) | st.tuples(st.just("a.csv"), CSV),
    NAMES,
    st.integers(1, 99),
)
@example(("a.json", '{"openapi": "3", "paths": {}, "x": 1e9999999999999999999}'), "x", 50)
@example(("a.json", json.dumps({"\ud800": ["long enough to be a passage of its own, with its key"]})), "", 99)
def test_data(file, name, size):
    document = read(*file)
    assert document.markdown == file[1].removeprefix("\ufeff")
    for question, as_outline in ((None, False), (None, True), (Question("a 1"), False)):
        view = data_view(document, Budget(size), question=question, name=name, offset=0, as_outline=as_outline)
        assert not view or len(view.content.encode().decode()) <= size
    if not document.spec_json and (reader := open_data(document)):
        for passage in reader.passages():
            assert passage.text == document.markdown[passage.start : passage.end]
            assert "\ud800" not in passage.anchor


@seeded
@given(
    texts("Title\n", "====\n", "--\n", "\n", "\r\n", "  ", ".. _a:\n", ".. class:: A\n", ".. method:: b(", "`a`", "*")
)
def test_restructured_text(text):
    document = read("a.rst", text)
    assert document.markdown == text
    assert all(0 <= part.start <= len(text) >= part.end for part in (*document.headings, *document.anchors))


@seeded
@given(
    texts(
        *("<channel>", "<item>", "</item>", "<entry>", "<title>", "</title>", "<link>", '<link href="//["/>', "<a:b>"),
        *('<content type="xhtml">', '<content mode="base64">', "<![CDATA[", "]]>", "&", "&x;", "&#0;", "<?p?>", "é"),
    ),
    st.sampled_from(["<rss>", "<rss><channel>", "<feed>", '<feed xml:base="//[">', "<rdf:RDF "]),
)
def test_feeds(text, root):
    assert read("feed", root + text).markdown.encode()


_outputs = st.fixed_dictionaries(
    {},
    optional={
        "text": st.sampled_from(["a\r", ["```"], None]),
        "traceback": st.just(["\x1b[31m"]),
        "data": st.dictionaries(
            st.sampled_from(["text/plain", "text/html", "text/markdown", "application/json", "image/png"]),
            st.sampled_from([None, 1, "<b>", [1, "a"], {}]),
        ),
    },
)


@seeded
@given(st.sampled_from(["code", "markdown", "heading", "raw"]), st.lists(_outputs, max_size=3), st.integers(-1, 9))
def test_notebooks(kind, outputs, level):
    cell = {"cell_type": kind, "source": "tide()", "outputs": outputs, "level": level}
    assert "tide()" in read("a.ipynb", json.dumps({"cells": [cell], "metadata": {"kernelspec": None}})).markdown


@seeded
@given(
    texts(
        *("{", "}", "a ", "\\par ", "\\f1 ", "\\super ", "\\v ", "\\u-10179?", "\\'e9", "\\header ", "\\*", "\\tab "),
        *("\\annotation ", "\\footnote ", "\\li9 ", "\\cell ", "\\line ", "\\up ", "\\"),
    )
)
def test_rtf(text):
    try:
        markdown = read_office(rf"{{\rtf1{{\fonttbl{{\f1\fmodern Courier;}}}}Tide\par {text}}}".encode()).markdown
    except UnreadableError as error:
        assert "can't be converted" in str(error)
    else:
        assert b"Tide" in markdown.encode() and "\ufdd0" not in markdown


@seeded
@given(
    st.binary(max_size=12), st.sampled_from([None, "utf-8", "utf-16", "latin1", "shift_jis", "iso-2022-jp", "x", "\0"])
)
def test_bytes_in_any_encoding(noise, charset):
    assert convert(b"tide " + noise, "text/plain", charset, "").markdown.encode()


@seeded
@given(texts("A", "C", "D", "g", "/", ",", ";", "AAAA", "!"), st.integers(0, 2), st.integers(0, 9))
def test_source_maps(mappings, line, column):
    source_map = read_source_map(json.dumps({"mappings": mappings, "sources": ["a.ts"], "sourcesContent": ["x"]}))
    found = source_map.original(line, column)
    assert not found or (found.source == "a.ts" and min(found.line, found.column) >= 0)


@pytest.mark.parametrize(
    ("text", "title"),
    [("# Using C#\r\n", "Using C#"), ('# Say "hi" ##', 'Say "hi"'), ("---\ntitle: 'F#'\n---\n", "F#")],
)
def test_a_markdown_file_s_title(text, title):
    assert read("a.md", text).title == title


@pytest.mark.parametrize(("name", "count"), [("NEWS", 3), ("CHANGES.txt", 3), ("build.log", 0)])
def test_underlined_headings_in_plain_text(name, count):
    text = "".join(f"Version 1.{minor} (May)\n-----------------\n\nMends.\n\n" for minor in range(3))
    document = read(name, text)
    assert (document.markdown, len(document.headings)) == (text, count)
