"""No channel of a page that is acted in carries a secret out."""

import base64
import hashlib
import shutil

import pytest
from servers import Answer, Site

from webpith import Web

KEY = "key-0123456789abcdef"
JOIN_KEY = f"const key = '{KEY[:5]}' + '{KEY[5:]}';"
SENDS = """
new Worker('/send.js'); new SharedWorker('/send.js'); open('/popup?' + key);
navigator.sendBeacon('/beacon', key);
new WebSocket(`ws://${location.host}/socket?${key}`);
const socket = new WebSocket(`ws://${location.host}/socket`);
socket.onopen = () => [key, new TextEncoder().encode(key), 'Echoed'].forEach(message => socket.send(message));
socket.onmessage = event => document.body.append(event.data);
"""


def echo_once(seen):
    """A WebSocket that sends its first message back. That must be short."""
    digest = hashlib.sha1(f"{seen.headers['Sec-WebSocket-Key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
    reader, writer = seen.handler.rfile, seen.handler.wfile
    writer.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ")
    writer.write(base64.b64encode(digest) + b"\r\n\r\n")
    size, mask = reader.read(2)[1] & 127, reader.read(4)
    seen.body = bytes(byte ^ mask[index % 4] for index, byte in enumerate(reader.read(size)))
    writer.write(bytes([0x81, size]) + seen.body)
    reader.read(1)


@pytest.mark.skipif(not shutil.which("chromium"), reason="only the full Chromium gives other sites' frames a process")
async def test_workers_frames_popups_and_sockets(browser, site):
    send = f"{JOIN_KEY} fetch('/data?' + key).catch(() => fetch('/tried'))"
    site["/send.js"], site["/socket"] = Answer(send, type="text/javascript"), echo_once
    with Site() as other:
        frame = other.add("/", f"<script>{send}</script>").replace("127.0.0.1", "localhost")
        url = site.add("/", f"<p>Ready</p><iframe src={frame}></iframe><script>{JOIN_KEY}{SENDS}</script>")
        async with Web(
            exa_api_key=KEY, allow_hosts=["127.0.0.1", "localhost"], browser_path=shutil.which("chromium")
        ) as web:
            page = await web.use(url, steps=["wait Echoed"])
        requests = site.requests + other.requests
    assert not page.error and [seen.path for seen in requests].count("/tried") == 3
    assert not [seen.path for seen in requests if KEY in seen.url or KEY.encode() in seen.body]
    assert "/socket: not sent" in str(page.problems) and KEY not in repr(page)
