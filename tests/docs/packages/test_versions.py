"""Which package and which version a call gets, and the reason that it is told."""

import platform
from pathlib import Path

import pytest
from registries import install_npm, install_python, text_of, write

from webpith import WebpithError
from webpith.content.versions import version_key


def relay(version):
    return {"relay/__init__.py": f'def send(message):\n    """Deliver a message, as release {version} does."""\n'}


@pytest.fixture
def published(registries):
    for version in ("1.0.0", "1.2.0", "1.2.5", "2.0.0", "3.0.0rc1"):
        registries.publish_python("relay", version, relay(version))


@pytest.mark.parametrize(
    ("files", "source", "version", "reason"),
    [
        ({}, "pypi:relay", "2.0.0", "the latest"),
        ({"pyproject.toml": '[project]\ndependencies = ["Relay>=1,<2"]'}, "relay", "1.2.5", "pyproject.toml allows"),
        ({"requirements.txt": "relay==1.2.0"}, " Relay ", "1.2.0", "from requirements.txt"),
        ({"requirements.txt": "relay==1.2.0"}, "relay@1.2", "1.2.0", "from requirements.txt"),
        ({"requirements.txt": "relay==2.0.0"}, "relay@1.2", "1.2.5", "the project has 2.0.0"),
        ({"requirements.txt": "relay==2.0.0"}, "relay==1.0.0", "1.0.0", "as the call asks"),
        ({"requirements.txt": "relay==1.0.0"}, "relay@latest", "2.0.0", "as the call asks"),
        ({"backend/requirements.txt": "relay==1.0.0"}, "relay", "1.0.0", "from backend/requirements.txt"),
    ],
)
async def test_the_order_of_choice(web, published, files, source, version, reason):
    write(files)
    docs = await web.docs(source, query="send")
    assert docs.version == version
    assert reason in docs.notes[0]
    assert f"as release {version} does" in text_of(docs)


async def test_the_installed_version_needs_no_network_and_tells_of_the_locked_one(web, registries, internet):
    install_python("relay-client", "1.0.0", relay("1.0.0"))
    write({"requirements.txt": "relay_client==1.2.0"})
    docs = await web.docs("relay", query="send")  # its import name
    assert (docs.version, docs.results[0].source) == ("1.0.0", ".venv/lib/python3.11/site-packages/relay/__init__.py:1")
    assert "requirements.txt has 1.2.0" in docs.notes[0]
    assert not registries.asked and not internet.requests


async def test_an_active_conda_environment(web, tmp_path, monkeypatch):
    install_python("relay", "1.0.0", relay("1.0.0"), environment=tmp_path / "conda")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    assert "as release 1.0.0 does" in text_of(await web.docs("relay", query="send"))


@pytest.mark.parametrize(("wanted", "version"), [("relay==1.2.0", "1.2.0"), ("relay>=2", "2.0.0"), ("relay", "1.0.0")])
@pytest.mark.parametrize("place", ["sibling", "conda's base", "active, beside the project's own"])
async def test_a_copy_that_is_installed_for_other_code_must_fit(
    web, published, tmp_path, monkeypatch, place, wanted, version
):
    write({"api/requirements.txt": wanted})
    install_python("relay", "1.0.0", relay("1.0.0"), environment="jobs/.venv" if place == "sibling" else tmp_path / "e")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "e"))
    write({tmp_path / "e/condabin/conda": ""} if place == "conda's base" else {"api/.venv/pyvenv.cfg": ""})
    monkeypatch.chdir("api")
    assert (await web.docs("relay", query="send")).version == version


async def test_a_workspace_gets_its_own_copy_and_not_the_hoisted_one(web):
    write({"package.json": {}, "app/package.json": {"dependencies": {"relay": "^2"}}})
    for folder, version in ((".", "1.0.0"), ("app", "2.0.0")):
        install_npm("relay", version, {"index.d.ts": "export function send(): void"}, folder)
    assert (await web.docs("relay", query="send")).version == "2.0.0"


def lock(version):
    return f'[[package]]\nname = "relay"\nversion = "{version}"'


RELAY_1 = '[project]\ndependencies = ["relay>=1.2,<2"]'


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"api/uv.lock": lock("1.2.0"), "jobs/requirements.txt": "relay==1.0.0"}, "1.2.0"),
        ({"api/pyproject.toml": RELAY_1, "api/old/uv.lock": lock("1.0.0")}, "1.2.5"),
        ({"api/pyproject.toml": RELAY_1, "api/uv.lock": lock("1.0.0"), "api/poetry.lock": lock("1.2.0")}, "1.2.0"),
        ({"api/requirements.txt": "relay==1.0.0", "api/uv.lock": lock("1.2.0")}, "1.2.0"),
    ],
)
async def test_which_of_several_files_counts(web, published, monkeypatch, files, version):
    write(files)
    monkeypatch.chdir("api")
    assert (await web.docs("relay", query="send")).version == version


async def test_the_latest_never_stands_in_for_a_version_that_is_not_known(web, published):
    write({"environment.yml": "dependencies: [relay=7.1]"})
    error = (await web.docs("relay", query="send")).error
    assert "environment.yml asks for `==7.1.*`" in error.message and "source=pypi:relay@VERSION" in error.hint


async def test_an_environment_of_pixi(web):
    install_python("relay", "1.0.0", relay("1.0.0"), environment=".pixi/envs/default")
    assert (await web.docs("relay", query="send")).version == "1.0.0"


async def test_an_upgrade_is_noticed_at_once(web):
    for version in ("1.0.0", "1.1.0"):
        install_npm("relay", version, {"index.d.ts": f"/** Sends as {version}. */\nexport function send(): void"})
        assert f"Sends as {version}" in text_of(await web.docs("relay", query="send"))


async def test_a_name_in_two_ecosystems_lists_both(web):
    install_python("relay", "1.0.0", relay("1.0.0"))
    install_npm("relay", "4.0.0", {"index.d.ts": "export function send(): void"})
    with pytest.raises(WebpithError, match=r"pypi:relay@1\.0\.0.*npm:relay@4\.0\.0"):
        await web.docs("relay", query="send")
    assert (await web.docs("npm:relay@4.0.0", query="send")).version == "4.0.0"
    write({"requirements.txt": "relay"})
    docs = await web.docs("relay", query="send")
    assert docs.version == "1.0.0"
    assert "npm:relay@4.0.0" in docs.notes[1]


async def test_unknown_names_and_versions(web, published):
    write({"requirements.txt": "relay==1.0.0"})
    error = (await web.docs("relya", query="send")).error
    assert (error.code, error.hint) == ("unknown_package", "The project has `relay`.")
    assert "2.0.0, 1.2.5" in (await web.docs("relay@9", query="send")).error.hint


async def test_a_damaged_lockfile_is_never_passed_over(web, published, registries):
    write({"uv.lock": '[[package]]\nname = "relay\n', "pyproject.toml": '[project]\ndependencies = ["relay"]'})
    error = (await web.docs("relay", query="send")).error
    assert error.code == "invalid_lockfile"
    assert "uv.lock" in error.message and "line 2" in error.message
    assert not registries.asked
    install_python("relay", "1.0.0", relay("1.0.0"))
    docs = await web.docs("relay", query="send")
    assert docs.version == "1.0.0" and "uv.lock can't be read" in docs.notes[1]


async def test_the_standard_library_of_python(web):
    write({"requirements.txt": ""})
    docs = await web.docs("textwrap", query="dedent")
    assert docs.version == platform.python_version()
    assert "def dedent(text)" in text_of(docs)


async def test_the_standard_library_of_node(web, registries):
    write({".nvmrc": "v20.11.0\n", "package.json": {}})
    for major in (20, 22):
        declared = f'declare module "fs" {{\n/** Reads, in {major}. */\nfunction readFileSync(path: string): Buffer }}'
        registries.publish_npm("@types/node", f"{major}.1.0", {"fs.d.ts": declared})
    docs = await web.docs("node:fs", query="readFileSync")
    assert (docs.version, docs.results[0].heading) == ("20.11.0", "fs.readFileSync")
    assert "Reads, in 20." in text_of(docs)


async def test_a_workspace_package_is_read_as_it_now_is(web, registries):
    write({"packages/lib/package.json": {"name": "lib", "version": "0.1.0", "types": "index.d.ts"}})
    Path("node_modules").mkdir()
    Path("node_modules/lib").symlink_to("../packages/lib")
    for word in ("first", "second"):
        write({"packages/lib/index.d.ts": f"/** The {word} draft. */\nexport function send(): void"})
        assert f"The {word} draft" in text_of(await web.docs("lib", query="send"))
    assert not registries.asked


def test_versions_of_every_ecosystem_sort_alike():
    ordered = ["0.9", "1.0.dev1", "1.0a2", "1.0.0-beta.2", "1.0.0-beta.10", "1.0rc1", "v1.0.0", "1.0.post1", "1.10"]
    assert sorted(ordered[4:] + ordered[:4], key=version_key) == ordered
