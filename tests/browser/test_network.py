"""The guard, the user's proxy, authorities and credentials hold in the browser as they do over HTTP."""

import asyncio
import base64
import re
import socket
import ssl
from contextlib import suppress

import pytest
import trustme
from servers import Answer, Site, article, redirect

from webpith import Web

TOKEN = "tok-4f9c2d81b7a35e60"
CHANNELS = """
const to = 'http://' + TARGET, worker = code => URL.createObjectURL(new Blob([code]));
fetch(to + '/fetch'); fetch('/bounce'); navigator.sendBeacon(to + '/beacon'); new EventSource(to + '/events');
new WebSocket('ws://' + TARGET); open(to + '/popup'); import(to + '/module').catch(() => {});
new Worker(worker(`fetch('${to}/worker')`)); new SharedWorker(worker(`fetch('${to}/shared')`));
document.body.insertAdjacentHTML('beforeend', `<iframe src=${to}/frame></iframe><img src=${to}/image>
  <link rel=preconnect href=${to}><link rel=prefetch href=${to}/prefetch><link rel=stylesheet href=${to}/style>`);
try { new WebTransport('https://' + DATAGRAMS).ready.catch(() => {}) } catch {}
const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:' + DATAGRAMS},
  {urls: `turn:${TARGET}?transport=tcp`, username: 'a', credential: 'b'}]});
peer.createDataChannel('x'); peer.setLocalDescription();
fetch('/slow').then(() => show('Tried them all'));
"""


def listener(kind):
    server = socket.socket(type=kind)
    server.bind(("127.0.0.1", 0))
    server.setblocking(False)
    return server, f"127.0.0.1:{server.getsockname()[1]}"


async def test_nothing_reaches_a_port_that_is_not_allowed(site, app, tmp_path):
    (stream, target), (datagram, datagrams) = listener(socket.SOCK_STREAM), listener(socket.SOCK_DGRAM)
    stream.listen()
    (tmp_path / "notes.html").write_text(article("Local notes"))
    local = (tmp_path / "notes.html").as_uri()
    site["/bounce"], site["/slow"] = redirect(f"http://{target}/"), Answer("", delay=1)
    urls = [
        site.add("/", app(f"const TARGET = '{target}', DATAGRAMS = '{datagrams}';" + CHANNELS)),
        site.add("/framed", app("show('Outside')", f"<iframe src='{local}'></iframe>")),
        site.add("/to-file", redirect(local)),
        site.add("/to-token", redirect("/?key=ghp_" + "a1" * 18)),
        site.url + "/bounce",
        site.add("/scripted", app(f"setTimeout(() => location = 'http://{target}/', 50)")),
        f"http://{target}/",
    ]
    with stream, datagram:
        async with Web(allow_hosts=[site.url], timeout=90) as web:
            busy, framed, *refused = await web.fetch(urls, via="browser")
        for receive in (stream.accept, lambda: datagram.recv(9)):
            with pytest.raises(BlockingIOError):
                receive()
    assert "Tried them all" in busy.content
    assert "webpith allow" in busy.notes[0]
    assert "Local notes" not in framed.content
    assert [page.error.code for page in refused] == ["invalid_url", "blocked_secret", *["blocked_address"] * 3]


async def test_the_gateway_serves_nobody_without_a_password(web, site, chromiums):
    await web.fetch(site.add("/", article()), via="browser", timeout=90)
    [chromium] = chromiums()
    port = int(re.search(r"--proxy-server=\S+:(\d+)", " ".join(chromium.cmdline()))[1])
    site.requests.clear()
    for line in (f"GET {site.url}/", f"CONNECT {site.url[7:]}"):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(f"{line} HTTP/1.1\r\nProxy-Authorization: Basic d2VicGl0aDo=\r\n\r\n".encode())
        assert (await reader.read()).startswith(b"HTTP/1.1 407")
        writer.close()
    assert site.requests == []


async def test_the_users_proxy_and_authority(internet, app, monkeypatch):
    proxy = internet.url.replace("//", "//ann:p%40ss@")
    internet["*"] = app("fetch('https://api.example/').then(r => r.text()).then(show)")
    internet["api.example"] = Answer("From the API", headers={"Access-Control-Allow-Origin": "*"})
    stranger = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("forged.example").configure_cert(stranger)
    honest = internet.tls_context
    wrong = {"forged.example": stranger, "misnamed.example": honest("docs.example")}
    monkeypatch.setattr(internet, "tls_context", lambda host: wrong.get(host) or honest(host))
    async with Web(proxy=proxy, timeout=90) as web:
        urls = ["http://docs.example/", "https://docs.example/", *(f"https://{host}/" for host in wrong)]
        plain, secure, *forged = await web.fetch(urls, via="browser")
    assert "From the API" in plain.content
    assert "From the API" in secure.content
    assert [page.error.code for page in forged] == ["tls_error"] * 2
    login = "Basic " + base64.b64encode(b"ann:p@ss").decode()
    assert set(internet.tunnels) == {(f"{host}:443", login) for host in ("docs.example", "api.example", *wrong)}
    assert {request.host for request in internet.requests} == {"docs.example", "api.example"}
    for request in internet.requests:
        assert request.headers["Proxy-Authorization"] == (login if request.url.startswith("http:") else None)


async def test_a_socks_proxy_is_handed_the_name(site, app):
    site["*"] = app("show('Through SOCKS')")
    asked = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        for answer in (b"\x05\x02", b"\x01\x00", b"\x05\x00\x00\x01" + bytes(6)):
            asked.append(await reader.read(512))
            writer.write(answer)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", site.server_port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        proxy = f"socks5://ann:secret@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with Web(proxy=proxy, timeout=90) as web:
            [page] = await web.fetch("http://docs.example/", via="browser")
    assert "Through SOCKS" in page.content
    assert asked[1:3] == [b"\x01\x03ann\x06secret", b"\x05\x01\x00\x03\x0cdocs.example\x00\x50"]


async def test_credentials_go_to_their_host_alone(internet, app, tmp_path):
    script = "fetch('/away'); fetch('https://cdn.example/'); fetch('/echo').then(r => r.text()).then(show)"
    internet["docs.example/"] = app(script)
    internet["docs.example/away"] = redirect("https://cdn.example/moved")
    internet["docs.example/echo"] = lambda seen: f"You are {seen.headers['X-Key']}, {seen.headers['Cookie']}."
    internet["stranger.example"] = app("fetch('https://docs.example/act', {mode: 'no-cors'}).then(() => show('Done'))")
    hosts = {"docs.example": {"headers": {"X-Key": TOKEN}, "cookies": {"session": "s-" + TOKEN[::-1]}}}
    async with Web(hosts=hosts, timeout=90) as web:
        page, _ = await web.fetch(["https://docs.example/", "https://stranger.example/"], via="browser", format="text")
    assert "You are [secret], session=[secret]." in page.content
    carried = {seen.host + seen.path for seen in internet.requests if seen.headers["X-Key"] or seen.headers["Cookie"]}
    assert carried == {"docs.example/", "docs.example/away", "docs.example/echo"}
    assert {"/moved", "/act"} <= {seen.path for seen in internet.requests}
    async with Web(project=str(tmp_path)) as elsewhere:
        [other] = await elsewhere.fetch(page.id)
    assert other.error.code == "not_found"


async def test_a_stranger_cannot_post_as_the_user_over_plain_http(internet, app):
    internet["wiki.example/"] = app("fetch('/own', {method: 'POST'}).then(() => location = 'http://stranger.example/')")
    post = "fetch('http://wiki.example/forged', {method: 'POST', mode: 'no-cors'})"
    internet["stranger.example"] = app(f"fetch('/wait').then(() => {post}).then(() => show('Done'))")
    async with Web(hosts={"http://wiki.example": {"headers": {"X-Key": TOKEN}}}, timeout=90) as web:
        await web.fetch("http://wiki.example/", via="browser")
    posted = {seen.path: seen.headers["X-Key"] for seen in internet.requests if seen.method == "POST"}
    assert posted == {"/own": TOKEN, "/forged": None}


async def test_a_login_in_the_url_stays_at_its_origin(web, site, app):
    with Site() as other:
        site["/"] = app(f"fetch('{other.url}').catch(() => {{}}).then(() => fetch('/data')).then(() => show('In'))")
        [page] = await web.fetch(site.url.replace("//", "//ann:long-password@"), via="browser", timeout=90)
    assert "long-password" not in repr(page)
    login = "Basic " + base64.b64encode(b"ann:long-password").decode()
    assert {seen.path for seen in site.requests if seen.headers["Authorization"] == login} >= {"/", "/data"}
    assert [seen.headers["Authorization"] for seen in other.requests] == [None]
