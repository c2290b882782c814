"""`webpith setup` in an empty home, with no client's program on PATH. real_clients.py has the real ones."""

import codecs
import json
import os
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from servers import run_command

from webpith.cli.setup import command
from webpith.operations.setup import json_text
from webpith.operations.setup.clients import all_clients
from webpith.operations.setup.server import server_command
from webpith.system.settings import config_folder, load_settings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows' application data can't be moved by HOME")

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = server_command()[0]


@pytest.fixture
def files(monkeypatch, tmp_path):
    """Each client's file, in a folder that exists."""
    for name in (
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "XDG_DATA_HOME",
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for client in all_clients():
        client.folder.mkdir(parents=True)
    return {client.name: client.file for client in all_clients()}


def setup(*words, typed=""):
    return CliRunner().invoke(command, words, input=typed, catch_exceptions=False)


def read(path):
    return (tomllib.loads if path.suffix == ".toml" else json_text.parse)(path.read_text(encoding="utf-8-sig"))


def test_all_eight_are_set_up_once_and_undone(files, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.example:8080")
    assert PROGRAM in setup("--dry-run").output and not any(path.exists() for path in files.values())

    done = run_command("setup", "--yes")
    assert done.returncode == 0 and "The server starts" in done.stdout and "`ask_docs`" in done.stdout
    plain, proxy = {"command": PROGRAM, "args": ["mcp"]}, {"HTTPS_PROXY": "http://proxy.example:8080"}
    assert read(files["claude-code"]) == {"mcpServers": {"webpith": plain}}
    assert read(files["gemini"])["mcpServers"]["webpith"] == plain | {"env": {"HTTPS_PROXY": "${HTTPS_PROXY}"}}
    assert read(files["claude-desktop"])["mcpServers"]["webpith"] == plain | {"env": proxy}
    assert read(files["vscode"])["servers"]["webpith"] == plain | {"type": "stdio", "env": proxy}
    assert read(files["cursor"])["mcpServers"]["webpith"]["env"] == proxy | {"WEBPITH_PROJECT": "${workspaceFolder}"}
    assert read(files["opencode"])["mcp"]["webpith"]["command"] == [PROGRAM, "mcp"]
    codex = read(files["codex"])["mcp_servers"]["webpith"]
    assert "HTTPS_PROXY" in codex["env_vars"] and codex["tool_timeout_sec"] == 180
    assert read(files["pi"]) == {"packages": [str(ROOT)]}

    assert setup("--yes").output.count("already set up") == 8
    assert setup("--undo", "--yes").exit_code == 0
    assert not any("webpith" in path.read_text() or str(ROOT) in path.read_text() for path in files.values())
    assert setup("--undo", "--yes").output.count("does not have webpith") == 8


def test_a_placeholder_that_a_client_left_unfilled_counts_as_unset(monkeypatch):
    monkeypatch.setenv("WEBPITH_PROJECT", "${workspaceFolder}")
    assert load_settings().settings.project == str(Path.cwd().resolve())


def test_it_asks_for_each_change(files):
    setup("Cursor", "Gemini CLI", typed="n\ny\n")
    assert [name for name, path in files.items() if path.exists()] == ["gemini"]
    unanswered = setup("cursor")
    assert unanswered.exit_code == 1 and "--yes" in unanswered.output and not files["cursor"].exists()


def test_only_installed_clients_are_chosen(files):
    files["cursor"].parent.rmdir()
    assert "Cursor" not in setup("--dry-run").output
    wrong = setup("curser")
    assert wrong.exit_code == 2 and "`cursor`" in wrong.output


@pytest.mark.parametrize(
    ("name", "text"),
    [("cursor", '{\n  // mine\n  "mcpServers": {\n    "a": {},\n  },\n}\n'), ("codex", '# mine\nmodel = "é"\n')],
)
def test_a_linked_windows_file_keeps_its_form(files, tmp_path, name, text):
    real, original = tmp_path / "dotfile", codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()
    real.write_bytes(original)
    real.chmod(0o640)
    files[name].symlink_to(real)
    setup("--yes", name)
    written = real.read_bytes()
    assert b"webpith" in written and written.count(b"\n") == written.count(b"\r\n")
    setup("--yes", "--undo", name)
    assert real.read_bytes() == original and files[name].is_symlink() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cursor", b'{"mcpServers": {', "line 1"),
        ("cursor", b"[]", "does not hold an object"),
        ("cursor", b'{"mcpServers": []}', "not an object"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("cursor", b'{"mcpServers": {"webpith": {"url": "https://a.example"}}}', "remote server"),
        ("cursor", b'{"mcpServers": {"webpith": {"env": 3}}}', "wrong type"),
        ("codex", b"[broken", "can't be parsed"),
        ("codex", b"mcp_servers = { a = {}, b = {} }", "inline table"),
        ("pi", b'{"packages": "a"}', "not a list"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(files, name, content, cause):
    files[name].write_bytes(content)
    done = setup("--yes", name, "gemini")
    assert done.exit_code == 1 and cause in done.stderr and str(files[name]) in done.stderr
    assert files[name].read_bytes() == content and files["gemini"].exists()


def test_a_read_only_file_is_left_alone(files):
    files["cursor"].write_text("{}")
    files["cursor"].chmod(0o444)
    assert "read-only" in setup("--yes", "cursor").stderr and files["cursor"].read_text() == "{}"


def test_the_users_additions_stay_and_secrets_are_not_shown(files, monkeypatch):
    own = {"command": "old", "args": ["mcp", "--config", "a.toml"], "env": {"EXA_API_KEY": "hush"}, "disabled": True}
    files["claude-desktop"].write_text(json.dumps({"mcpServers": {"webpith": own}}))
    monkeypatch.setenv("https_proxy", "http://me:hush@proxy.example")
    assert "hush" not in setup("--yes", "claude-desktop").output
    own["env"]["https_proxy"] = os.environ["https_proxy"]
    assert read(files["claude-desktop"])["mcpServers"]["webpith"] == own | {"command": PROGRAM}
    assert files["claude-desktop"].stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("words", [["--undo"], []], ids=["removed", "changed"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{"mcpServers": {"other": {}, "webpith": {"args": [/* mine */], "env": {"KEY": "hush"}}}}'),
        ("codex", '[mcp_servers.other]\n[mcp_servers.webpith]\nargs = [] # mine\nenv.KEY = "hush"\n'),
    ],
)
def test_an_entry_that_the_user_has_edited_is_kept_in_a_private_copy(files, name, text, words):
    files[name].write_text(text)
    output = setup("--yes", name, *words).output
    (copy,) = (config_folder() / "old-entries").iterdir()
    assert str(copy) in output and "hush" not in output and copy.stat().st_mode & 0o777 == 0o600
    assert [word in copy.read_text() for word in ("mine", "hush", "other")] == [True, True, False]


def test_undo_leaves_a_remote_server_that_setup_never_wrote(files):
    files["cursor"].write_text(text := '{"mcpServers": {"webpith": {"url": "https://a.example"}}}')
    assert "remote server" in setup("--undo", "--yes", "cursor").stderr and files["cursor"].read_text() == text


def test_a_folder_of_certificates_is_passed_on(files, monkeypatch):
    monkeypatch.setenv("SSL_CERT_DIR", "/etc/acme")
    assert "/etc/acme" in setup("--yes", "claude-desktop").output
    assert read(files["claude-desktop"])["mcpServers"]["webpith"]["env"] == {"SSL_CERT_DIR": "/etc/acme"}


@pytest.mark.parametrize("package", ["npm:webpith@0.1.0", {"source": "git:git.example/a/webpith.git@v1"}, str(ROOT)])
def test_pi_never_gets_it_twice(files, package):
    files["pi"].write_text(json.dumps({"packages": ["npm:webpith-themes", package]}))
    assert "already set up" in setup("--dry-run", "pi").output
    setup("--undo", "--yes", "pi")
    assert read(files["pi"]) == {"packages": ["npm:webpith-themes"]}


def test_opencodes_entry_is_found_in_either_of_its_files(files):
    files["opencode"].write_text('{"mcp": {"servers": {"webpith": {"type": "local"}}}}')
    files["opencode"].with_suffix(".jsonc").write_text("{}")
    setup("--undo", "--yes", "opencode")
    assert read(files["opencode"]) == {"mcp": {"servers": {}}}


@pytest.mark.parametrize(
    ("name", "script", "cause"),
    [
        ("claude", 'echo "policy forbids $*" >&2; exit 1', f"forbids mcp add --scope user webpith -- {PROGRAM} mcp"),
        ("pi", "echo Installed", "was not changed by pi"),
    ],
    ids=["openly", "silently"],
)
def test_a_clients_own_command_that_fails_is_reported(files, tmp_path, name, script, cause):
    program = tmp_path / "bin" / name
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o755)
    done = setup("--yes", name)
    assert done.exit_code == 1 and cause in done.stderr
    assert not any(path.exists() for path in files.values())
