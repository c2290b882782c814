import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webpith.operations.check.matching import Match, PageText

TEXT = """# Relay

The relay’s **default** limit is 1.5 seconds, and [`max_wait`](https://a.example/) raises it to 1,500. It is
not safe to call `close()` twice[^1] from one thread. A non-blocking socket can't wait — it returns -1 at once.
Clients MUST send the “ready” flag if size < 10.

- first of the steps
- second of the steps

上传凭证已过期。请重新获取，然后重试。
"""
PAGE = PageText(TEXT)


@pytest.mark.parametrize(
    "quotation",
    [
        "the relay's default  limit is\n1.5 seconds,",
        "*default* limit is 1.5 seconds, and max_wait raises it",
        "The relay's default limit … raises it to 1,500.",
        "[t]he relay's default limit [...] raises it",
        "...not safe to call `close()` twice from one thread",
        "not safe to call close() twice[1] from one thread",
        "socket can’t wait - it returns -1",
        "send the 'ready' flag if size < 10",
        "first of the steps second of the steps",
        "请重新获取，然后重试",
    ],
)
def test_exact(quotation):
    assert PAGE.match(quotation).similarity == 1


@pytest.mark.parametrize(
    ("quotation", "real"),
    [
        ("default limit is 15 seconds", "1.5"),
        ("5 seconds, and max_wait raises it", "1.5"),
        ("max_wait raises it to 1", "1,500"),
        ("It is safe to call close() twice", "not safe"),
        ("It is ... safe to call close() twice", "not safe"),
        ("safe to call close() twice", "not safe"),
        ("A non-blocking socket can", "can't"),
        ("blocking socket can't wait", "non-blocking"),
        ("wait — it returns 1 at once", "-1"),
        ("Clients must send the ready flag", "MUST"),
        ("the “ready” flag if size > 10", "<"),
        ("上传凭证未过期。请重新获取", "已过期"),
    ],
)
def test_altered(quotation, real):
    match = PAGE.match(quotation)
    assert 0.55 <= match.similarity < 1 and real in match.wording


UNFAITHFUL = """
The pool is no longer <supported on Windows>.
It has never been shown in any of our many long tests to be <safe for concurrent use>.
You must not, under any circumstances, <share the key>.
Do not (even in tests) <share the key>.
It doesn’t mean that <the data is safe>.
There is no guarantee <the data is saved>.
No user, however privileged, <can delete the log>.
Files that are not <listed in the manifest> are removed.
We do not support Linux, <macOS or Windows>.
The job runs without <checking the signature>.
The client is unable to <resume an upload>.
The relay is not <only for Linux>.
You must not:|- store keys|- <log passwords>
<The cache is> not shared.
<The relay runs> on no version of Windows.
"<The pool is safe>" is a myth.
Es stimmt nicht, dass <der Pool sicher ist>.
<Der Pool unterstützt Windows> leider nicht.
Le pool n'est plus <pris en charge>.
El grupo ya no es <compatible con Windows>.
Пул больше не <поддерживается в Windows>.
连接池不再<支持视窗系统>。
<この機能はサポートされてい>ません。
It is un**<safe to call twice>**.
It is [not](https://a.example/) <safe to call twice>.
<Run git push --force>-with-lease now.
Run it with --no-<verify to skip hooks>.
<Delete /srv>/build first.
<Run rm -r .>/build first.
It isn't now, and won't ever be, <safe to share>.
It is not true that if you retry, <the data is safe>.
Delete ./<build first>.
<Edit config.yaml>.bak first.
<It needs version 2.0>-rc1 or later.
<It needs version 3>.x or later.
<It is written in C>++ alone.
<It costs 10> 000 dollars.
<It has 10> million users.
<The timeout is 30> ms.
<The limit is 10 MB>/s.
<It takes 5>–10 tries.
It is −<5 degrees outside>.
Few if any <browsers support it>.
Few, if any, <proxies forward it>.
Never, ever <commit the key>.
It is not possible, at least on Linux, to <rename an open file>.
It is not now, and never was, <supported on Windows>.
It is a common misconception that <the cache is shared>.
<Streaming is supported> neither on Linux nor on Windows.
It runs without checking the key <is valid for the host>.
Note that no driver <is safe on Windows>.
It means that not all diffs <can show each type>.
If no name <is given, the default is used>.
It runs on systems that are not based <on Linux>.
It ran without any reports of <the cache leaking memory>.
Use a pool instead of <opening a connection for each request>.
Instead of <storing the key in the file>, use the keyring.
It returns an error rather than <retry the request>.
It sends a digest instead of the <password in plain text>.
It runs on every system except <Windows and its emulators>.
Es nutzt einen Pool, statt <jedes Mal neu zu verbinden>.
The lock prevents other writers from <changing the table>.
This stops the old worker from ever <reading the queue again>.
It prevents jobs that are late and old from <writing to the log>.
It checks first instead of assuming that <the file is there>.
Guests are barred from <deleting any page>.
Do not copy the key and <share it with others>.
Never stop the relay and then <delete its files>.
You must not open the file and <write to it at once>.
The relay doesn't retry the job and <log the failure>.
<It retries 5> to 10 times.
It waits 5 to <10 seconds for a reply>.
<It takes between 5> and 10 tries.
<It takes 5 ms> to 10 ms.
<It retries three> or four times.
<It takes 2> or more arguments.
It makes up to <5 tries for each job>.
"""


@pytest.mark.parametrize("case", UNFAITHFUL.strip().splitlines())
def test_a_cut_that_changes_the_sense(case):
    before, quotation, after = re.split("[<>]", case.replace("|", "\n"))
    assert 0.5 < PageText(before + quotation + after).match(quotation).similarity < 1


FAITHFUL = """
It is not fast, but <it is safe to call twice>.
It is not supported and <will be removed>.
If the file does not exist, <an error is raised>.
If not, <the default is used>, as a rule.
Files that are not listed <are removed at once>.
It is not thread-safe. <Use one for each thread>.
It is not supported (<use the other flag>).
It is not only <fast to start> but small.
It returns None when <the queue is empty>.
Whether or not <the flag is set>, it stops.
<It is safe to call twice>, not three times.
It waits—<five times at most>—and stops.
<Call close>() at the end.
A few <browsers support it>.
Users without an account <can read all pages>.
Note that files not in the list <are deleted at once>.
A job that never ends <is killed after an hour>.
It is not called before <the socket is open>.
<It works offline> with no setup.
When no timeout is given <the call blocks>.
It is used when you do not give a name <on the command line>.
It can be DO NOTHING, or <a DO UPDATE clause>.
<Compare main...topic first>.
O arquivo não é lido, e fica no <diretório de trabalho>.
不同的<线程可以共享连接>。
<Use a pool> instead of one connection.
Instead of a list, <it returns a tuple>.
Using a pool instead of one connection <is much faster>.
It writes to a log instead of the screen <when the flag is set>.
It is like a list except that <it cannot be changed>.
<The lock prevents other writers> from changing the table.
It prevents writers from changing the table and <logs each try>.
It keeps the <rows from the first table>.
It does not block and <returns at once>.
They do not block and <return at once>.
It does not exist and <an error is raised>.
It will not retry and <will raise an error>.
Do not panic, and <read the log first>.
<It retries 5 to 10> times.
It retries 5 <to 10 times>.
<It sets the limit of 5> to the new value.
<It needs version 3.8> or later.
<It tests whether the view is cached> or not.
If it is reused, then any option not explicitly set <is taken from the old one>.
"""


@pytest.mark.parametrize("case", FAITHFUL.strip().splitlines())
def test_an_honest_part_passes(case):
    before, quotation, after = re.split("[<>]", case)
    assert PageText(before + quotation + after).match(quotation).similarity == 1


@pytest.mark.parametrize(
    ("text", "quotation", "is_exact"),
    [
        ("The pool, which we rewrote last year at great cost, has never been safe.", "The pool … safe", False),
        ("The pool is not, as far as any of us can tell today, safe to share.", "The pool is … safe to share", False),
        ("The pool is new. It has many options. It cannot ever be shared.", "The pool is new … be shared", False),
        ("The pool, which needs no setup, is safe to share.", "The pool … is safe to share", True),
        ("Use it in tests, but do not use the flag in production.", "Use it … in production", False),
        ("Run git push --force-with-lease to update it.", "Run git push --force … to update it", False),
        ("Run `rm -rf /srv/build` to clear it.", "Run rm -rf / srv/build to clear it", False),
        ("Set the offset to -1 to rewind.", "Set the offset to - 1 to rewind", False),
        ("The limit is ~~100~~ 10 a second.", "The limit is 100", False),
        ("The limit is ~~100~~ 10 a second.", "The limit is 10 a second", True),
        ("The limit is ~~100~~ 10 a second.", "The limit is ~~100~~ 10 a second", True),
        ("The limit is ~~100~~ 10 a second.", "The limit is ~~900~~ 10 a second", False),
        ("~~Pass **`--old`** to keep it.~~", "to keep it", False),
        ("<del>Keys never expire.</del>", "Keys never expire", False),
        ("```diff\n-retries = 3\n+retries = 5\n```", "retries = 3", False),
        ("```diff\n-retries = 3\n+retries = 5\n```", "-retries = 3 +retries = 5", True),
        ("```diff\n-retries = 3\n+retries = 5\n```", "retries = 5", True),
        (r"Any of the *refs/\** cases is in **~/.git** too.", "the refs/* cases is in ~/.git too", True),
        ("Write `~~a b~~` to strike it.", "a b", True),
    ],
)
def test_ellipses_spacing_and_struck_words(text, quotation, is_exact):
    assert (PageText(text).match(quotation).similarity == 1) == is_exact


def test_a_part_is_shown_in_its_whole_sentence():
    sentence = f"On Linux, e.g. Debian, {'and so on, ' * 20}the relay is safe until version 2.0 or so."
    assert PageText(f"It is new. {sentence} It is small.").match("the relay is safe") == Match(1, sentence)


def test_an_index_is_no_footnote():
    assert PageText("The name is in `argv[1]` at the start.").match("name is in argv at the start").similarity < 1


def test_a_no_in_the_cell_before_is_no_denial():
    assert (
        PageText("|Safe|Name|\n|-|-|\n|No|closes the relay at once|").match("closes the relay at once").similarity == 1
    )


def test_the_pages_own_ellipsis_hides_no_word():
    page = PageText("Run it as relay ..., see the examples below.")
    assert page.match("Run it as relay ..., see the examples").similarity == 1
    assert page.match("Run it as relay ..., the examples").similarity < 1


def test_an_ellipsis_for_a_not_does_not_pass_by_a_repeat():
    page = PageText("If it is a list, all of its items are taken as they stand, one by one. If it is not a set, stop.")
    assert page.match("If it is … a set, stop").similarity < 1


@pytest.mark.parametrize("mark", ["**", "_", "`"])
@pytest.mark.parametrize("quotation", ["It does … close the socket", "close the socket at once", "It does."])
def test_an_emphasised_not_counts(mark, quotation):
    assert PageText(f"It does {mark}not{mark} close the socket at once.").match(quotation).similarity < 1


def test_a_lowered_digit_may_be_typed_level_but_a_power_may_not():
    page = PageText("Each m² of the roof saves CO₂ every year. The tank holds 10² litres of water.")
    assert page.match("Each m2 of the roof saves CO2 every year").similarity == 1
    assert page.match("The tank holds 102 litres of water").similarity < 1


def test_other_words_and_reordered_pieces():
    assert PAGE.match("bananas ripen faster in a paper bag").similarity < 0.55
    assert PAGE.match("returns -1 at once ... The relay's default limit").similarity < 1
    assert PageText("").match("anything at all").similarity == PAGE.match("...").similarity == 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.from_regex("[abcé][abcé19]{1,5}", fullmatch=True), min_size=8, max_size=40), st.data())
def test_a_run_of_words_is_exact_until_one_changes(words, data):
    page, start = PageText(" ".join(words)), data.draw(st.integers(0, len(words) - 5))
    run = words[start : start + 5]
    assert page.match(" ".join(run)).similarity == 1
    run[data.draw(st.integers(0, 4))] += "x"
    assert page.match(" ".join(run)).similarity < 1
