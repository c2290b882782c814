"""Terms, ranking, and the passages that answer a query."""

import pytest

from webpith.content.passages import Budget, Question, answer, coverage, find_section, rank, split, terms
from webpith.content.passages.definitions import defined_name
from webpith.document import Anchor, Document

WORDS = ("depth", "width", "height")
PADDING = "\n\n".join(f"Paragraph {number} tells of the harbour and its boats at some length." for number in range(30))


def page(*sections):
    return Document(markdown="# Relay\n\n" + "\n\n".join(sections), title="Relay")


def best(query, *texts):
    passages = split(page(*(f"## Part\n\n{text}" for text in texts)))
    ranked = list(rank(passages, Question(query)).scores)
    return passages[ranked[0]].text.removeprefix("## Part\n\n") if ranked else None


def ask(document, query, chars=700, **options):
    [view] = answer([("https://example.com/", document)], query, Budget(chars), **options)
    return view


@pytest.mark.parametrize("spelling", ["maxRetries", "MaxRetries", "MAX_RETRIES", "--max-retries", r"max\_retries"])
def test_spellings_of_an_identifier_are_the_same_terms(spelling):
    assert terms(spelling) == terms("max_retries")


def test_link_addresses_are_not_terms():
    assert terms("[guide](https://example.com/secret_(x))") == terms("guide")


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("retrying deliveries", "A failed delivery is retried.", "A failed login is logged."),
        ("max retries", "Set `maxRetries` to three.", "Set `maxSize` to three."),
        ("os.path.join", "Call os.path.join here.", "Join the path that the os gives."),
        ("--force", "Pass --force to go on.", "You may force it to go on."),
        ("-C", "Use -C for this.", "Use -c for this."),
        ("->>", "The ->> operator gives text.", "The -> operator gives JSON."),
        ("the ?. operator", "The ?. operator stops early.", "The + operator stops early."),
        ("C++", "Bindings for C++ exist.", "Bindings for C exist."),
        ("with", "Open it with care.", "Open it carefully."),
        ("CAFE", "Le café ouvre.", "Le port ouvre."),
        ("如何设置重试次数", "可以在配置中设置重试次数。", "可以在配置中选择日志级别。"),
        ("猫", "我家有一只猫", "我家有一只狗"),
        ("タイムアウト", "接続のタイムアウトは五秒です。", "接続のログは残ります。"),
        ("재시도", "재시도는 다섯 번입니다.", "로그는 남습니다."),
        ("ПОВТОР", "Один повтор за раз.", "Один журнал за раз."),
        ("How do I erase a folder?", "Call purge to delete a directory.", "Call greet to print a welcome."),
    ],
)
def test_the_right_passage_comes_first(query, right, wrong):
    assert best(query, wrong, right, "Boats lie in the harbour.") == right


@pytest.mark.parametrize("query", ["zebra", "xyzzy_plugh", "banana smoothie recipe", "", "  ", "?!"])
def test_an_unrelated_query_matches_nothing(query):
    assert best(query, "A failed delivery is retried.", "Logs are kept for a week.") is None


def test_coverage_counts_meaningful_terms():
    assert coverage("what is the retry limit", "It retries.") == 0.5
    assert coverage("重试", "设置重试次数") == 1
    assert coverage("", "text") == 0


def test_passages_come_in_page_order_under_their_headings_with_gaps_marked():
    document = page("## Sending\n\nA timeout is rare.", "## Harbour", PADDING, "### Timeout\n\nThe timeout is 5 s.")
    assert ask(document, "timeout").content == (
        "## Sending (#sending)\n\nA timeout is rare.\n\n[…]\n\n## Harbour > Timeout (#timeout)\n\nThe timeout is 5 s."
    )


def test_rows_keep_their_header():
    rows = "\n".join(f"|option{number}|Sets thing {number} of many.|" for number in range(200))
    content = ask(page(f"|Name|Effect|\n|-|-|\n{rows}"), "option150").content
    assert content.index("|Name|Effect|\n|-|-|\n|option") < content.index("|option150|")


def test_code_keeps_its_lead_in_and_a_term_its_description():
    document = page(PADDING, "Start it like this.", "```\nrelay --daemon\n```", "**--depth**", "Cuts it short. " * 30)
    assert "Start it like this.\n\n```\nrelay --daemon\n```" in ask(document, "daemon").content
    assert "**--depth**\n\nCuts it short." in ask(document, "--depth", 1000).content


def test_a_later_part_of_a_definition_keeps_its_signature():
    text = f"# Relay\n\n`Job.wait(limit=None)`\n\n{PADDING}\n\nIt can deadlock."
    document = Document(markdown=text, anchors=[Anchor("relay.Job.wait", text.index("`"), len(text))])
    content = ask(document, "deadlock").content
    assert content.startswith("## Relay (#relay.Job.wait)\n\n`Job.wait(limit=None)` […]")
    assert content.endswith("It can deadlock.")


@pytest.mark.parametrize("chars", [150, 300, 1000])
def test_the_answer_is_found_inside_one_huge_paragraph(chars):
    text = PADDING.replace("\n\n", " ")
    assert "quorum is three" in ask(page(f"{text} The quorum is three. {text}"), "quorum", chars).content


def test_wrapped_text_is_cut_between_sentences_and_fields():
    field = ":param {0}: Sets the {0} of the relay, e.g. 3. It is\n    read once, at the start of\n    each run.\n"
    prose = "The relay waits for a\nlittle while, and then it\ngoes on. " * 30
    for text, start in (("".join(map(field.format, "abcdefghijklmnop")), ":param"), (prose, "The relay")):
        passages = split(Document(markdown=text, verbatim=True), 200)
        assert len(passages) > 3 and all(passage.text.startswith(start) for passage in passages)


def test_a_table_of_contents_is_no_answer():
    contents = "\n".join(f"7.{number} Retry limits and retry pauses … {number}" for number in range(5))
    assert best("retry limits", contents, "The limit is five retries.") == "The limit is five retries."


def test_a_heading_is_cited_by_the_anchor_that_is_named_after_it():
    text = "# Options\n\nSome.\n\n[Up](#top)\n\n## 2.4 History\n\nIt is shared."
    anchors = [Anchor("History", text.index("[Up]")), Anchor("index-sharing", text.index("## 2.4"))]
    assert split(Document(markdown=text, anchors=anchors))[-1].anchor == "History"


def test_source_is_cited_by_line():
    source = "x = 1\n" * 300 + "\n# the quorum\nQUORUM = 3\n"
    content = ask(Document(markdown=source, verbatim=True), "quorum").content
    assert "(#L" in content
    assert "# the quorum\nQUORUM = 3" in content


def test_no_match_says_so_and_gives_the_outline():
    view = ask(page("## Harbour", PADDING), "xyzzy")
    assert view.notes[0] == "No passage matches the query."
    assert "  - Harbour (" in view.content


def test_a_span_limits_the_search():
    document = page("## One\n\nThe quorum is one.", "## Two\n\nThe quorum is two.")
    view = ask(document, "quorum", span=(document.markdown.index("## Two"), len(document.markdown)))
    assert view.content == "## Two (#two)\n\nThe quorum is two."


def test_pages_compete_for_a_shared_budget():
    weak = page("## Notes\n\nThere is no limit to the boats that the harbour holds.")
    strong = page("## Retry limit\n\nThe retry limit is five.")
    pages = [("weak", weak), ("strong", strong)]
    assert all(view.content for view in answer(pages, "retry limit", Budget()))
    left_out, shown = answer(pages, "retry limit", Budget(), Budget(bytes=80))
    assert "is five" in shown.content
    assert not left_out.content
    assert "fetch this page alone" in left_out.notes[0]


def test_another_phrasing_finds_what_the_question_does_not():
    document = page("## Harbour", PADDING, "## Backoff\n\nSet `jitter` to spread attempts.", "## Boats", PADDING)
    question = "Why do all my clients come back to the harbour at the same moment?"
    alone, rephrased = ask(document, question), ask(document, question, also=["backoff jitter"])
    assert "`jitter`" not in alone.content and "also=" in alone.notes[-1]
    assert "`jitter`" in rephrased.content


def test_wrong_guesses_do_not_push_out_the_questions_own_passage():
    parts = [f"## Colour {number}\n\nThe colour of the flag is set by `paint{number}`." for number in range(20)]
    document = page(*parts, "## Quorum\n\nA vote needs three members.")
    assert "three members" in ask(document, "vote members", 250, also=["flag colour paint3", "colour of flag"]).content


def test_a_reply_stops_where_the_rest_is_weaker_and_points_to_it():
    document = page("## Retry limit\n\nThe retry limit is five.", "## Harbour", PADDING, "There is no limit to boats.")
    content = ask(document, "retry limit", 5000).content
    assert content == "## Retry limit (#retry-limit)\n\nThe retry limit is five.\n\nNext best:\n- Harbour (#harbour)"


QUEUE = Document(
    markdown="# Class Queue\n\nUse drop to drop jobs.\n\n## Methods\n\n"
    "### dropAll\n\n`void dropAll()`\n\nCalls drop, then drop.\n\n### drop\n\n`void drop()`\n\nForgets one.\n\n"
    "### drop\n\n`void drop(int n)`\n\nForgets many.\n\n#### Examples\n\nAs above.\n\n### clear\n\nEmpties it.\n"
)


@pytest.mark.parametrize("query", ["drop", "drop()", "Queue.drop", "queue#DROP", " `Queue::drop` signature"])
def test_a_symbol_gives_its_overloads_alone(query):
    shown = ask(QUEUE, query, 4000).content.partition("Next best")[0]
    assert "Forgets one" in shown and "Forgets many" in shown and "As above" in shown
    assert "dropAll" not in shown and "Empties" not in shown


@pytest.mark.parametrize("name", ["drop", "Queue.drop", "drop()"])
def test_a_section_has_all_overloads(name):
    text = QUEUE.markdown
    assert find_section(QUEUE, name, exact=False) == (text.index("### drop\n"), text.index("### clear"))


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("c.PyList_New", "PyList_New"),
        ("Interface Map<K,V>", "Map"),
        ("drop() [1/2]", "drop"),
        ("relay::Queue Class Reference", "relay.Queue"),
        ("pub fn retain<F>(&mut self, f: F) where F: FnMut(&T) -> bool,", "retain"),
        ("fs.readFile(path[, options], callback)", "fs.readFile"),
        ("work_mem (integer)", "work_mem"),
        ("ProxyTimeout Directive", "ProxyTimeout"),
        ("How to drop a job", ""),
    ],
)
def test_the_name_that_a_heading_defines(heading, name):
    assert ".".join(defined_name(heading)) == name


@pytest.mark.parametrize("name", ["```\n--{}=<number>\n```", "`--{}`", ".. option:: --{}", "{} Default: 3"])
def test_an_option_stays_with_its_own_description(name):
    options = [f"{name.format(word)}\n\nSets the {word}. {'It is read at the start. ' * 9}" for word in WORDS]
    passages = split(page(*map(str.strip, options)), 350)
    assert [passage.text.removeprefix("# Relay\n\n") for passage in passages] == [each.strip() for each in options]
