"""`webpith login` and `webpith allow`, and where a login goes."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import Answer, Site, article, redirect, run_command

from webpith import Web, WebpithError
from webpith.system.net.cookie_files import read_cookie_file
from webpith.system.net.logins import Login, Logins
from webpith.system.net.urls import parse_url

SESSION = "s3ssion-0123456789abcdef"
COOKIES = f"""# Netscape HTTP Cookie File

#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{SESSION}
127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tcsrf\tabc
127.0.0.1\tFALSE\t/admin\tFALSE\t0\trole\troot
127.0.0.1\tFALSE\t/\tFALSE\t1000\told\tgone
.bank.example\tTRUE\t/\tTRUE\t0\t__Secure-id\tanother-sites-secret
"""


def import_login(url, text=COOKIES, *, may_act=False):
    Logins().save(Login.for_site(parse_url(url), read_cookie_file(text), may_act=may_act))


def members_only(seen):
    cookies = seen.headers.get("Cookie", "")
    return article("Inbox", f"You are known by {cookies} here.") if SESSION in cookies else Answer("", 401)


async def test_import_list_and_forget(web, site):
    url = site.add("/", members_only)
    assert f"`webpith login {site.url}`" in (await web.fetch(url))[0].error.hint
    Path("cookies.txt").write_text(COOKIES)
    assert run_command("login", site.url, "--import", "cookies.txt").returncode == 0
    (page,) = await web.fetch(url)
    assert sorted(site.requests[-1].headers["Cookie"].split("; ")) == ["csrf=abc", f"sid={SESSION}"]
    assert "known by" in page.content and SESSION not in page.content
    (saved,) = Path.home().rglob("logins/*.json")
    assert "another-sites" not in saved.read_text() and (sys.platform == "win32" or not saved.stat().st_mode & 0o077)
    assert run_command("login", "--list").stdout.startswith(f"{site.url}  3 cookies, to read only")
    assert "may have expired" in (await web.fetch(f"{site.url}/private"))[0].error.hint
    assert run_command("login", site.url, "--forget").returncode == 0
    assert (await web.fetch(url))[0].error.code == "auth_required"


async def test_it_goes_to_its_site_alone(browser, web, site):
    import_login(site.url)
    with Site() as other:
        other["*"] = article()
        script = f"fetch('{other.url}/api', {{credentials: 'include'}}).catch(() => out.append(document.cookie))"
        site["/"] = lambda seen: members_only(seen) + f"<p id=out></p><script>{script}</script>"
        (page,) = await web.fetch(site.url, via="browser", whole=True)
        await web.fetch(site.add("/away", redirect(other.url)))
        assert [seen.headers["Cookie"] for seen in other.requests] == [None, None]
    assert page.content.strip().endswith("csrf=abc") and SESSION not in page.content


async def test_https_keeps_it_from_plain_http_and_from_subdomains(web, internet):
    internet["*"] = article()
    import_login("https://bank.example")
    for url in ("https://www.bank.example/", "http://bank.example/", "https://blog.bank.example/"):
        await web.fetch(url)
    assert [seen.headers["Cookie"] for seen in internet.requests] == ["__Secure-id=another-sites-secret", None, None]


async def test_use_acts_with_it_only_where_the_user_said_so(browser, site):
    site["/"] = lambda seen: article("Who", seen.headers.get("Cookie", "nobody") + seen.headers.get("X-Team", ""))
    import_login(site.url)
    async with Web(hosts={site.url: {"headers": {"X-Team": "blue"}}}) as web:
        page = await web.use(site.url)
        assert page.content.endswith("nobody") and "--act" in page.notes[0]
        import_login(site.url, may_act=True)
        page = await web.use(site.url)
        assert "sid=[secret]" in page.content and "blue" not in page.content and "act = true" in page.notes[0]


async def test_the_window(browser, web, site):
    if not shutil.which("xvfb-run") or not shutil.which("chromium"):
        pytest.skip("needs xvfb-run and a full Chromium")
    signed_in = threading.Event()
    keep = "localStorage.a = 'kept'; sessionStorage.b = ' too'; document.forms[0].submit()"
    site["/login"] = f"<form method=post action=/in></form><script>{keep}</script>"
    site["/in"] = redirect("/done", **{"Set-Cookie": f"sid={SESSION}; HttpOnly"})
    site["/done"] = lambda _: signed_in.set() or "Welcome"
    command = ["xvfb-run", "-a", sys.executable, "-m", "webpith", "login", f"{site.url}/login"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as login:
        signed_in.wait(60)
        assert "1 cookie and storage" in login.communicate("\n", 60)[1]
    site["/"] = lambda seen: members_only(seen) + "<script>document.write(localStorage.a + sessionStorage.b)</script>"
    (page,) = await web.fetch(site.url, via="browser", whole=True)
    assert "Inbox" in page.content and "kept too" in page.content


def test_allow_keeps_a_range_and_takes_the_host_of_a_url(home):
    assert run_command("allow", "http://localhost:3000/123", "10.0.0.0/8,[::1]:80?a").returncode == 0
    assert run_command("allow").stdout.split() == ["localhost:3000", "10.0.0.0/8", "[::1]:80"]


def test_every_form_of_file_gives_the_same_cookies():
    cookie = {"name": "a", "value": "b c", "domain": ".x.example", "path": "/", "httpOnly": True, "secure": True}
    forms = [
        "#HttpOnly_.x.example\tTRUE\t/\tTRUE\t4102444800\ta\tb c",
        "\r\n  #HttpOnly_X.example   true  /  True  4102444800  a  b c \r\n",
        json.dumps({"cookies": [cookie | {"expires": 4102444800, "sameSite": "Lax"}], "origins": []}),
        json.dumps([cookie | {"expirationDate": 4102444800}]),
    ]
    assert len({tuple(read_cookie_file(form).cookies) for form in forms}) == 1


def test_a_wrong_expiry_is_an_error_and_not_a_name():
    with pytest.raises(WebpithError, match="Line 2"):
        read_cookie_file("# Cookies\nx.example\tFALSE\t/\tTRUE\tnever\tsid\tabc")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["\t", " ", "\n", "TRUE", "/", "a.b", "0", "-1", "#HttpOnly_", "[", "{", "hush"])))
def test_any_file_gives_cookies_or_an_error_that_quotes_nothing(parts):
    try:
        assert all(cookie.domain is not None for cookie in read_cookie_file("".join(parts)).cookies)
    except WebpithError as error:
        assert error.code == "invalid_argument" and "hush" not in str(error)
