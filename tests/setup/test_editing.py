"""Edits of JSON with comments and of TOML, judged by the standard parsers and by what undoing them leaves."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.operations.setup import json_text, toml_text

KEYS = ("servers", "webpith")
FIELDS = {"command": 'C:\\Program Files\\"é😀"\\webpith.exe', "args": ["mcp"], "limit": 30}

TEXTS = st.text(st.sampled_from('ab/*"\\,{}[]#\n é'), max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner)
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // a "note", }\n', "/* a note, { */"])


@st.composite
def commented_objects(draw, members):
    parts = [
        f"{draw(GAPS)}{json.dumps(key)}{draw(GAPS)}:{draw(GAPS)}{text}{draw(GAPS)}" for key, text in members.items()
    ]
    trailing = draw(st.sampled_from(["", ","])) if parts else ""
    return "{" + ",".join(parts) + trailing + draw(GAPS) + "}"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data(), st.dictionaries(TEXTS, VALUES, max_size=3), st.none() | st.integers(0, 3))
def test_json_keeps_values_and_comments(data, others, old_place):
    members = [(key, json.dumps(value)) for key, value in others.items()]
    if old_place is not None:
        members.insert(old_place, ("webpith", '{"command": "old"}'))
    inner = data.draw(commented_objects(dict(members)))
    text = data.draw(GAPS) + data.draw(commented_objects({"first": "1", "servers": inner}))
    added = json_text.put(text, KEYS, FIELDS)
    removed = json_text.remove(added, KEYS)
    assert json_text.parse(added) == {"first": 1, "servers": others | {"webpith": FIELDS}}
    assert json_text.parse(removed) == {"first": 1, "servers": others}
    assert added.count("note") == text.count("note")
    assert old_place is not None or removed.count("note") == text.count("note")


@pytest.mark.parametrize(
    "text",
    [
        '{"servers": {}}',
        '{"servers":{"a":{}}}',
        '{\n    "servers": {\n        "a": {}\n    }\n}\n',
        '{\n\t"servers": {\n\t\t"a": {}, // mine\n\t},\n}',
        '{\n  "servers": {\n    "a": {} // mine\n    // "b": {}\n  }\n}',
    ],
)
def test_json_is_restored_exactly(text):
    assert json_text.remove(json_text.put(text, KEYS, FIELDS), KEYS) == text


def test_a_new_variable_leaves_the_comments_on_the_others():
    text = '{"servers": {"webpith": {"env": {"A": "1" /* mine */}}}}'
    assert '"A": "1", /* mine */ "B": "2"' in json_text.put(text, KEYS, {"env": {"A": "1", "B": "2"}})


def test_plain_json_stays_plain_and_follows_its_indentation():
    text = json.dumps({"theme": "dark"}, indent=4)
    expected = {"theme": "dark", "servers": {"webpith": FIELDS}}
    assert json_text.put(text, KEYS, FIELDS) == json.dumps(expected, indent=4, ensure_ascii=False)


@pytest.mark.parametrize("text", ['{"a": 1} /* open', '{"a": "open}', "{'a': 1}", '{"a": 1 "b": 2}'])
def test_broken_json_is_refused(text):
    with pytest.raises(ValueError):
        json_text.parse(text)


TOML = '''# mine
prompt = """
[servers.webpith]
"""

[servers."webpith"] # ours
args = [
  "old",
]
enabled = false

[servers.webpith.env]
A = "1"

# about the next one
[servers.other]
command = "x"
'''


def test_toml_is_edited_in_place():
    before, after = tomllib.loads(TOML), toml_text.put(TOML, KEYS, FIELDS)
    before["servers"]["webpith"] |= FIELDS
    assert tomllib.loads(after) == before and "# ours" in after
    assert toml_text.remove(after, KEYS) == TOML[: TOML.index('\n[servers."')] + TOML[TOML.index("\n# about") :]


@pytest.mark.parametrize("text", ["", 'model = "x" # mine\n', "[servers.other]\na = 1\n\n# next\n[tui]\nb = 2\n\n"])
def test_toml_is_restored_exactly(text):
    added = toml_text.put(text, KEYS, FIELDS)
    assert tomllib.loads(added)["servers"]["webpith"] == FIELDS
    assert toml_text.remove(added, KEYS) == text
