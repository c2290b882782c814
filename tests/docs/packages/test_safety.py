"""What is read, what is run, and what leaves the machine."""

import os
from pathlib import Path

import pytest
from registries import Registries, install_npm, install_python, text_of, write
from servers import Site

WEAK = "schedule a nightly backup"
CODE = {"relay.py": 'def send():\n    """Deliver a message."""'}
PRIVATE = {
    "a git requirement": {"requirements.txt": "secret @ git+https://example.com/secret.git"},
    "a workspace": {"package.json": {"dependencies": {"secret": "workspace:*"}}},
    "an unlinked workspace": {"package.json": {"dependencies": {"secret": "*"}}, "a/package.json": {"name": "secret"}},
    "another index": {"requirements.txt": "--extra-index-url OTHER/simple\nsecret==1.0"},
    "uv.lock": {"uv.lock": '[[package]]\nname = "secret"\nversion = "1.0"\nsource = { registry = "OTHER" }'},
    "uv.toml": {"requirements.txt": "secret==1.0", "uv.toml": '[[index]]\nurl = "OTHER/simple"'},
    "pylock.toml": {"pylock.toml": '[[packages]]\nname = "secret"\nversion = "1"\nwheels = [{ url = "OTHER/s.whl" }]'},
    ".npmrc": {"package.json": {"dependencies": {"secret": "1"}}, ".npmrc": "registry=OTHER"},
    "yarn.lock": {"yarn.lock": 'secret@^1:\n  version "1.0.0"\n  resolved "OTHER/secret-1.0.0.tgz"\n'},
    "Cargo.lock": {"Cargo.lock": '[[package]]\nname = "secret"\nversion = "1.0.0"\nsource = "sparse+OTHER/"'},
    "Gradle": {"build.gradle": 'repositories { maven { url "OTHER" } }\ndependencies { api "com.corp:secret:1.0" }'},
    "GOPRIVATE": {"go.mod": "module app\nrequire example.com/corp/secret v1.0.0"},
}


@pytest.mark.parametrize("case", PRIVATE)
async def test_a_private_name_goes_nowhere(web, registries, internet, monkeypatch, case):
    monkeypatch.setenv("GOPRIVATE", "example.com/corp")
    monkeypatch.setenv("PATH", "")  # no tool to ask which registry is the public one
    with Site() as other:
        write(
            {
                name: text.replace("OTHER", other.url) if isinstance(text, str) else text
                for name, text in PRIVATE[case].items()
            }
        )
        docs = await web.docs("secret", query=WEAK)
    assert docs.error.code == "not_sent"
    assert not other.requests and not registries.asked and not internet.requests


async def test_an_installed_private_package_is_read_but_goes_nowhere(web, registries, internet):
    install_npm("@corp/secret", "1.0.0", {"README.md": "# Secret\n\nIt sends."}, repository="corp/secret", private=True)
    assert "It sends." in text_of(await web.docs("@corp/secret"))
    await web.docs("@corp/secret", query=WEAK)
    await web.docs("@corp/secret", since="0.1")
    assert not registries.asked and not internet.requests


async def test_a_private_copy_of_another_version_still_keeps_the_name_back(web, registries):
    install_npm("secret", "1.0.0", {}, "jobs", private=True)
    write({"package.json": {"dependencies": {"secret": "^2"}}})
    assert (await web.docs("secret", query=WEAK)).error.code == "not_sent" and not registries.asked


async def test_the_users_own_private_registry_gets_their_token_and_nothing_else_does(
    web, registries, internet, tmp_path
):
    registries.publish_npm("@corp/relay", "1.0.0", {"README.md": "# Relay\n\nIt sends."})
    dist = registries.site.routes["/npm/@corp%2Frelay"]["versions"]["1.0.0"]["dist"]
    internet["files.example.com"], dist["tarball"] = (
        registries.site.routes["/files/@corp/relay-1.0.0.tgz"],
        "https://files.example.com/r.tgz",
    )
    write({".npmrc": f"{registries.npm.removeprefix('http:')}/:_authToken=a-long-token"}, tmp_path / "user")
    assert "It sends." in text_of(await web.docs("npm:@corp/relay"))
    assert registries.site.requests[0].headers["Authorization"] == "Bearer a-long-token"
    assert "Authorization" not in internet.to("files.example.com")[0].headers


async def test_a_package_cannot_point_at_a_private_host(web):
    with Site() as other:
        install_python(
            "relay", "1.0", CODE, f"Project-URL: Documentation, {other.url}\nProject-URL: Changes, {other.url}\n"
        )
        await web.docs("relay", query=WEAK)
        await web.docs("relay", since="0.9")
    assert not other.requests


async def test_an_archive_that_fails_its_hash_is_not_read(web, registries):
    registries.publish_python("relay", "1.0", CODE)
    registries.site.routes["/files/relay-1.0-py3-none-any.whl"] += b"\0"
    docs = await web.docs("pypi:relay", query="send")
    assert not docs.results and "does not match its hash" in docs.error.message


async def test_no_code_is_run_and_no_link_is_followed(web, tmp_path):
    write(
        {"secret.py": 'def send():\n    """The password."""', "package.json": {"version": "1.0.0"}},
        tmp_path / "outside",
    )
    site = install_python("relay", "1.0", {"relay/__init__.py": "open('ran', 'w')\ndef send(): 'Deliver.'"})
    (site / "relay/linked.py").symlink_to(tmp_path / "outside/secret.py")
    (site / "relay/folder").symlink_to(tmp_path / "outside")
    paths = [
        "relay/linked.py",
        "relay/folder/secret.py",
        "../../../../../outside/secret.py",
        tmp_path / "outside/secret.py",
    ]
    if hasattr(os, "mkfifo"):
        os.mkfifo(site / "relay/pipe.py")
    with (site / "relay-1.0.dist-info/RECORD").open("a") as record:
        record.writelines(f"{path},,\n" for path in (*paths, "relay/pipe.py"))
    docs = await web.docs("relay", query="send the password")
    assert "Deliver." in text_of(docs) and "The password" not in text_of(docs)
    assert not Path("ran").exists()

    Path("node_modules").mkdir()
    Path("node_modules/linked").symlink_to(tmp_path / "outside")
    Path("requirements.txt").symlink_to(tmp_path / "outside/secret.py")
    error = (await web.docs("linked", query="send")).error
    assert error.code == "unknown_package" and "def send" not in error.message


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for npm is a shell script")
async def test_the_registry_is_what_the_users_npm_reports_never_the_projects(web, registries, tmp_path, monkeypatch):
    registries.publish_npm("relay", "1.0.0", {"README.md": "# Relay\n\nIt sends."})
    tools = {Path.cwd() / "node_modules/.bin": f"echo > {tmp_path}/ran", tmp_path / "bin": f"echo {registries.npm}/"}
    for folder, command in tools.items():
        write({"npm": f"#!/bin/sh\n{command}\n"}, folder)
        (folder / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, tools)))
    monkeypatch.delenv("npm_config_registry")
    assert "It sends." in text_of(await web.docs("npm:relay"))
    assert not (tmp_path / "ran").exists()


async def test_a_private_scopes_name_is_not_sent_as_that_of_its_types(web, registries, tmp_path):
    install_npm("@corp/secret", "1.0.0", {"README.md": "# Secret\n\nIt sends."})
    with Site() as private:
        write({".npmrc": f"@corp:registry={private.url}"}, tmp_path / "user")
        assert "It sends." in text_of(await web.docs("@corp/secret"))
    assert not registries.asked


async def test_what_a_private_index_lacks_is_not_sought_in_the_next(web, registries, monkeypatch):
    install_python("relay", "1.0", CODE)
    with Site() as site:
        private = Registries(site)
        private.publish_python("relay", "1.0", CODE)
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", private.index)
        await web.docs("relay", query=WEAK)
    assert private.asked == ["/simple/relay/"] and not registries.asked
