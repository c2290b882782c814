"""A name gives its definition, under the name that users import, in each language."""

import gzip
import json

import pytest
from registries import install_npm, install_python, text_of, write

PYTHON = {
    "relay/__init__.py": "from ._client import *\nfrom ._native import checksum\nfrom wire import Frame as Frame\n",
    "relay/_client.py": '''
from typing import Annotated, overload
from ._mixins import Commands

__all__ = ["Client", "LegacyClient", "Server", "receive", "transmit"]

class Client(Commands):
    """Talks to a relay."""

    def __init__(self, url, *, timeout=5.0):
        #: How often a failed delivery is tried again.
        self.retries = 3

    @overload
    def read(self, size: int) -> bytes: ...
    @overload
    def read(self) -> str: ...
    def read(self, size=None):
        """Take what has arrived."""

    @deprecated("use send")
    def post(self, body: Annotated[str, Doc("What is delivered.")]): ...

class Server:
    def listen(self, port, banner="    (  )"):
        """Wait for clients."""

LegacyClient = Client
_shared = Client("")
receive = _shared.read
transmit = _shared.send

class Pool:
    """Holds connections."""
''',
    "relay/_mixins.py": 'class Commands:\n    def send(self, message):\n        """Deliver one message."""\n',
    "relay/_native.pyi": "def checksum(data: bytes) -> int: ...\n",
    "relay/_docs.py": 'add_newdoc("relay._native", "checksum", """A number that changes when the data does.""")\n',
    "relay/broken.py": "def (",
}
TYPESCRIPT = {
    "dist/index.d.ts": 'export { make as create } from "./make.js"\nexport * from "core"\n'
    'export * as util from "./util"\nimport { Client } from "./make.js"\n'
    "declare const relay: Client\nexport default relay",
    "dist/make.d.ts": """interface Base {
  /** Ends the connection.
   * @deprecated */
  close(): void
}
export interface Client extends Base {}
export type Options = {
  /** Milliseconds to wait. */
  waitMs?: number
}
/** Makes a client. */
export declare function make(url: string): Client
export declare function make(options: Options): Client""",
    "dist/util.d.ts": "/** Doubles it. */\nexport declare const twice: (n: number) => number\n"
    "export declare const double: typeof twice",
}


@pytest.mark.parametrize(
    ("query", "heading", "holds"),
    [
        ("Client", "relay.Client", ["def __init__(self, url, *, timeout=5.0)", "Talks to", "send"]),
        ("relay.LegacyClient", "relay.LegacyClient", ["Talks to a relay."]),
        ("Client.send", "relay.Client.send", ["Deliver one message."]),
        ("send()", "relay.Client.send", ["def send(self, message)"]),
        ("`client.read`", "relay.Client.read", ["size: int", "-> str", "Take what has arrived."]),
        ("relay.receive", "relay.receive", ["Take what has arrived."]),
        ("relay.transmit", "relay.transmit", ["Deliver one message."]),
        ("Client.post", "relay.Client.post (deprecated)", ["body: str", "`body`: What is delivered."]),
        ("Client.retries", "relay.Client.retries", ["How often a failed delivery"]),
        ("checksum", "relay.checksum", ["data: bytes", "A number that changes"]),
        ("Pool", "relay._client.Pool", ["Holds connections."]),
        ("app.listen", "relay.Server.listen", ["Wait for clients.", 'banner="    (  )"']),
        ("relay.Frame", "wire.Frame", ["One unit on the wire."]),
    ],
)
async def test_python(web, query, heading, holds):
    install_python("relay", "1.0", PYTHON)
    install_python("wire", "2.0", {"wire.py": 'class Frame:\n    """One unit on the wire."""'})
    docs = await web.docs("relay", query=query)
    assert docs.results[0].heading == heading
    assert all(text in docs.results[0].text for text in holds)
    assert any("relay/broken.py" in note for note in docs.notes)


async def test_a_member_is_the_one_that_python_would_find(web):
    code = {
        "relay/__init__.py": """
class Lock:
    def take(self): "Blocks."
class FileLock(Lock): ...
class AsyncLock(Lock):
    async def take(self): "Waits."
class AsyncFileLock(FileLock, AsyncLock): ...
from .gui import fancy
from .std import relay
first = second = Lock()
""",
        "relay/gui.py": 'class fancy:\n    def close(self): "Hides the window."\nrelay = fancy',
        "relay/std.py": "class relay:\n    def close(self): ...",
    }
    install_python("relay", "1.0", code)
    assert "Waits." in (await web.docs("relay", query="AsyncFileLock.take")).results[0].text
    assert (await web.docs("relay", query="relay.second")).results[0].heading == "relay.second"
    docs = await web.docs("relay", query="relay.relay.close")
    assert docs.results[0].source.endswith("std.py:2") and not any("matches well" in note for note in docs.notes)


async def test_another_owners_member_is_not_passed_off(web):
    install_python("relay", "1.0", PYTHON)
    docs = await web.docs("relay", query="Client.listen")
    assert any("No definition of `Client.listen`" in note and "relay.Server.listen" in note for note in docs.notes)
    assert any("No `relay.listen` was found" in note for note in (await web.docs("relay", query="relay.listen")).notes)


@pytest.mark.parametrize(
    ("query", "heading", "holds"),
    [
        ("create", "relay.create", ["make(url: string)", "make(options: Options)", "Makes a client."]),
        ("relay.close", "relay.close (deprecated)", ["Ends the connection."]),
        ("util.double", "relay.util.double", ["Doubles it.", "n: number"]),
        ("util.twice", "relay.util.twice", ["Doubles it."]),
        ("waitMs", "dist/make.Options.waitMs", ["Milliseconds to wait."]),
        ("signal", "core.signal", ["From the core."]),
    ],
)
async def test_typescript(web, query, heading, holds):
    install_npm("relay", "1.0.0", TYPESCRIPT, exports={".": {"types": "./dist/index.d.ts"}})
    install_npm("core", "1.0.0", {"index.d.ts": "/** From the core. */\nexport function signal(): void"})
    first = (await web.docs("relay", query=query)).results[0]
    assert first.heading == heading
    assert all(text in first.text for text in holds)


async def test_declarations_that_typescript_merges(web):
    files = {
        "addon.d.ts": 'declare module "relay" {\ninterface Queue { pause(): void }\nfunction drop(all: true): void }',
        "index.d.ts": 'import Link from "./link"\nexport = relay\ndeclare namespace relay {\nexport { Link }\n'
        "export class Queue { drop(): 1 }\nexport function drop(): 2\nexport class Relay { drop(): 3 } }",
        "link.d.ts": "declare namespace Link { interface Options {} }\ndeclare class Link {}\nexport = Link",
    }
    install_npm("relay", "1.0.0", files)
    cited = {"relay.Queue": "index.d.ts:5", "relay.drop": "index.d.ts:6", "Relay.drop": "index.d.ts:7"}
    for query, place in (cited | {"Queue.pause": "addon.d.ts:2", "relay.Link": "link.d.ts:2"}).items():
        assert (await web.docs("relay", query=query)).results[0].source == f"node_modules/relay/{place}"


async def test_types_and_comments_that_stand_apart(web):
    install_npm("@acme/bare", "2.0.0", {"lib/pad.js": "/** Fills a string with spaces. */\nfunction pad(text) {}"})
    declared = "export = Bare\ndeclare namespace Bare {\n/** Cuts it short. */\nfunction trim(text: string): string }"
    install_npm("@types/acme__bare", "2.0.3", {"index.d.ts": declared})
    docs = await web.docs("@acme/bare", query="trim")
    assert (docs.version, docs.results[0].heading) == ("2.0.0", "@acme/bare.trim")
    assert "The types of @acme/bare 2.0.0 are those of @types/acme__bare 2.0.3." in docs.notes
    assert "Fills a string" in text_of(await web.docs("@acme/bare", query="pad"))


async def test_rust(web):
    lock = '[[package]]\nname = "my-relay"\nversion = "0.3.1"\nsource = "sparse+https://index.crates.io/"\n'
    crate = {
        ".cargo-checksum.json": "{}",
        "Cargo.toml": '[package]\nname = "my-relay"\nversion = "0.3.1"\n',
        "src/lib.rs": "mod client;\nmod extra;\ncfg_net! {\n    pub use client::{Client, Sink};\n}\n",
        "src/client.rs": "pub struct Client;\npub trait Sink {\n/// Writes it all out.\nfn flush(&self);\n}\n"
        "impl Sink for Client { fn flush(&self) {} }",
        "src/extra.rs": "use crate::Client;\nimpl Client {\n/// Sends.\n/// ```\n/// # hidden();\n"
        "/// c.send();\n/// ```\n/// ```toml\n/// # a comment\n/// ```\n"
        "#[deprecated]\npub fn send(&self) -> u8 { 1 }\n}",
    }
    write({"Cargo.lock": lock})
    write(crate, "vendor/my-relay")
    send = (await web.docs("my_relay", query="Client::send")).results[0]
    assert (send.heading, send.source) == ("my_relay::Client::send (deprecated)", "vendor/my-relay/src/extra.rs:12")
    assert "pub fn send(&self) -> u8\n" in send.text and "c.send();" in send.text and "hidden" not in send.text
    assert "# a comment" in send.text
    assert "Writes it all out." in text_of(await web.docs("my-relay", query="Client::flush"))


async def test_go(web, tmp_path):
    source = """package mux

// Router matches requests.
type Router struct {
	base
	Strict bool // Strict forbids a trailing slash.
}

type base struct{}

// Use adds middleware.
//
// Deprecated: call With.
func (b *base) Use(names ...string) error { return nil }
"""
    write({"go.mod": "module example.com/app\nrequire example.com/Acme/mux v1.8.0\n"})
    write({"mux.go": source}, tmp_path / "user/go/pkg/mod/example.com/!acme/mux@v1.8.0")
    use = (await web.docs("example.com/Acme/mux", query="Router.Use")).results[0]
    assert use.heading == "mux.Router.Use (deprecated)"
    assert "func (b *base) Use(names ...string) error\n" in use.text
    assert "forbids a trailing slash" in text_of(await web.docs("mux", query="Router.Strict"))


@pytest.mark.parametrize("query", ["put_parcel", "depot.put_parcel", "store a parcel in the depot"])
async def test_methods_that_boto3_generates(web, query):
    operation = {"name": "PutParcel", "http": {}, "input": {"shape": "In"}, "documentation": "<p>Stores a parcel.</p>"}
    members = {"Note": {"shape": "S"}, "Shelf": {"shape": "S", "documentation": "<p>Where it <code>goes</code>.</p>"}}
    shapes = {"In": {"required": ["Shelf"], "members": members}, "S": {"type": "string"}}
    model = gzip.compress(json.dumps({"operations": {"PutParcel": operation}, "shapes": shapes}).encode())
    install_python("boto3", "1.0", {"boto3/__init__.py": ""})
    install_python("botocore", "1.0", {"botocore/data/depot/2020-01-01/service-2.json.gz": model})
    text = text_of(await web.docs("boto3", query=query))
    assert 'client("depot").put_parcel(Shelf: str, Note: str = ...)' in text
    assert "`Shelf`: Where it `goes`." in text


@pytest.mark.parametrize("max_chars", [200, 700, 3000])
async def test_a_long_definition_keeps_to_the_budget_and_says_so(web, max_chars):
    doc = "It delivers a message.\n\n" * 300
    install_python("relay", "1.0", {"relay.py": f'def send(a):\n    """{doc}"""'})
    docs = await web.docs("relay", query="send", max_chars=max_chars)
    assert max_chars / 2 < sum(len(each.heading + each.source + each.text) for each in docs.results) <= max_chars
    assert any("max_chars=" in note for note in docs.notes)


async def test_a_terse_declaration_gains_the_comment_of_its_own_implementation_only(web):
    details = " It waits for each of them." * 20
    files = {
        "index.d.ts": 'export { join } from "./join";\n/** Reads a line. */\nexport function parse(): void;',
        "join.d.ts": "/** @deprecated */\nexport function join(a: 1): 1;\nexport function join(a: 1[]): 1;",
        "src/join.ts": f"/** Combines the last values.{details} */\nexport function join(a) {{}}",
        "src/dates.ts": f"/** Reads a date.{details} */\nfunction parse() {{}}",
    }
    install_npm("relay", "1.0.0", files)
    assert "Combines the last values." in (await web.docs("relay", query="relay.join")).results[0].text
    assert "Reads a date." not in (await web.docs("relay", query="relay.parse")).results[0].text
