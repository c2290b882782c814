"""The files in lockfiles/ were written by the real tools, or are the manifests that they read.

Addresses and hashes are blanked or replaced.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from registries import write

from webpith.content.lockfiles import go, javascript, maven, nuget, python, ruby, rust
from webpith.content.versions import same_version
from webpith.operations.docs.packages.ecosystems import ECOSYSTEMS, JAVASCRIPT, PYTHON
from webpith.operations.docs.packages.project import Project
from webpith.operations.docs.packages.usage import find_usage

WRITTEN = {path.stem: path.read_text() for path in Path(__file__).with_name("lockfiles").iterdir()}
BY_PREFIX = {ecosystem.prefixes[0]: ecosystem for ecosystem in ECOSYSTEMS}
JAVASCRIPT_LOCKS = {"npm": "package-lock.json", "pnpm9": "pnpm-lock.yaml", "pnpm6": "pnpm-lock.yaml"}
JAVASCRIPT_LOCKS |= {"yarn1": "yarn.lock", "yarn4": "yarn.lock", "bun": "bun.lock"}
PYTHON_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pylock": "pylock.toml"}
PYTHON_LOCKS |= {"requirements": "requirements.txt"}
WORKSPACES = {
    "package.json": {"dependencies": {"ms": "2.0.0", "@sindresorhus/is": "^4.0.0", "oldis": "npm:is-number@^6"}},
    "packages/app/package.json": {"name": "app", "dependencies": {"ms": "~2.1.3", "@corp/lib": "*"}},
    "packages/lib/package.json": {"name": "@corp/lib"},
}
OTHERS = {
    "Cargo.lock": '[[package]]\nname = "serde_json"\nversion = "1.0.87"\nsource = "sparse+https://index.crates.io/"\n',
    "Cargo.toml": '[package]\nname = "app"\n[dependencies]\njson = { package = "serde_json", version = "1" }\n',
    "go.mod": "module example.com/app\n\nrequire (\n\texample.com/mux/v2 v2.8.0 // indirect\n"
    "\texample.com/old v1.0.0\n)\nreplace example.com/old => ../old\n",
    "pom.xml": """<project xmlns="http://maven.apache.org/POM/4.0.0">
        <properties><v>${base}</v><base>2.17.1</base></properties>
        <dependencyManagement><dependencies>
            <dependency><groupId>org.acme</groupId><artifactId>binder</artifactId><version>3.0</version></dependency>
            <dependency><groupId>org.acme</groupId><artifactId>core</artifactId><version>1.1</version></dependency>
        </dependencies></dependencyManagement>
        <dependencies>
            <dependency><groupId>org.acme</groupId><artifactId>binder</artifactId><version>${v}</version></dependency>
            <dependency><groupId>org.acme</groupId><artifactId>core</artifactId></dependency>
        </dependencies>
        <build><plugins><plugin><dependencies>
            <dependency><groupId>org.acme</groupId><artifactId>core</artifactId><version>9.0</version></dependency>
        </dependencies></plugin></plugins></build></project>""",
    "Gemfile.lock": WRITTEN["bundler"],
    "environment.yml": WRITTEN["pixi"],
    "pyproject.toml": '[tool.poetry.dependencies]\nhttpx = "^0.27.1 || ^0.20"\n'
    'own = { git = "https://example.com/own" }\n',
}


def usage(ecosystem, name):
    return find_usage(Project(str(Path.cwd().parents[1] if Path.cwd().name == "app" else Path.cwd())), ecosystem, name)


def locked(ecosystem, name):
    return usage(ecosystem, name).locked[1].version


@pytest.mark.parametrize("tool", JAVASCRIPT_LOCKS)
def test_javascript_lockfiles_give_each_workspace_its_own_copy(tool, monkeypatch):
    write(WORKSPACES | {JAVASCRIPT_LOCKS[tool]: WRITTEN[tool]})
    names = ("ms", "@sindresorhus/is", "js-tokens", "use-sync-external-store/shim")
    assert [locked(JAVASCRIPT, name) for name in names] == ["2.0.0", "4.6.0", "4.0.0", "1.2.0"]
    assert (usage(JAVASCRIPT, "oldis").release.name, locked(JAVASCRIPT, "oldis")) == ("is-number", "6.0.0")
    assert usage(JAVASCRIPT, "@corp/lib").release.origin != "registry"
    assert usage(JAVASCRIPT, "loc").release.origin != "registry"
    monkeypatch.chdir("packages/app")
    assert locked(JAVASCRIPT, "ms") == "2.1.3"


@pytest.mark.parametrize("tool", PYTHON_LOCKS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_python_lockfiles_however_they_are_saved(tool, encoding):
    write({PYTHON_LOCKS[tool]: WRITTEN[tool].replace("\n", "\r\n").encode(encoding)})
    assert [locked(PYTHON, name) for name in ("PyYAML", "yaml", "SIX")] == ["6.0.1", "6.0.1", "1.16.0"]
    assert usage(PYTHON, "mylib").release.origin == "path"


@pytest.mark.parametrize(
    ("prefix", "name", "version"),
    [
        ("cargo", "serde-json", "1.0.87"),
        ("go", "example.com/mux/v2/middleware", "v2.8.0"),
        ("go", "mux", "v2.8.0"),
        ("maven", "binder", "2.17.1"),
        ("maven", "org.acme:core", "1.1"),
        ("gem", "pg", "1.5.4"),
        ("gem", "rails", "7.1.0.rc1"),
        ("pypi", "pandas", "2.2.1"),
        ("pypi", "rich", "13.7.0"),
        ("pypi", "six", "1.16.0"),
    ],
)
def test_other_files(prefix, name, version):
    write(OTHERS | {"Pipfile.lock": WRITTEN["pipenv"]})
    assert locked(BY_PREFIX[prefix], name) == version


def test_bundler_tells_where_each_gem_comes_from():
    found = {each.name: (each.origin, each.registry) for each in ruby.gemfile_lock(WRITTEN["bundler"])}
    assert found["corp"] == ("registry", "https://gems.corp.example/")
    assert [found[name][0] for name in ("rack", "fork", "own")] == ["registry", "git", "path"]


def test_gradle_scripts_give_what_gradle_resolved():
    resolved = {each.name: each.version for each in maven.gradle_lock(WRITTEN["gradle"])}
    write({"build.gradle": WRITTEN["gradle-script"], "gradle/libs.versions.toml": WRITTEN["gradle-catalog"]})
    declared = {name: usage(BY_PREFIX["maven"], name).declared[1].version for name in resolved}
    # One is raised by another dependency, and one is set by a platform: only the lockfile tells those.
    assert declared == resolved | {"io.ok:json": "1.2.3", "org.acme:managed": ""}
    assert not usage(BY_PREFIX["maven"], "org.acme:gone").is_used
    write({"gradle.lockfile": WRITTEN["gradle"]})
    assert [locked(BY_PREFIX["maven"], name) for name in ("json", "managed")] == ["1.4.0", "7.0"]


def test_dotnet_projects_give_what_nuget_resolved(monkeypatch):
    resolved = {each.name: each.version for each in nuget.packages_lock(WRITTEN["nuget"])}
    assert (resolved.pop("Polly.Core"), resolved.pop("own.lib"), len(resolved)) == ("8.4.1", "", 5)
    write({"Directory.Packages.props": WRITTEN["nuget-central"], "src/app/app.csproj": WRITTEN["nuget-project"]})
    monkeypatch.chdir("src/app")
    for name, version in resolved.items():
        assert same_version(locked(BY_PREFIX["nuget"], name.lower()), version), name


@pytest.mark.parametrize(("name", "tool"), [("environment.yml", "micromamba"), ("requirements.txt", "micromamba-list")])
def test_exported_conda_environments(name, tool):
    write({name: WRITTEN[tool]})
    assert locked(PYTHON, "pixi") == "0.69.0"


@pytest.mark.parametrize(
    ("spec", "allowed"),
    [
        ("numpy=1.26", ["1.26.0", "1.26.4"]),
        ("numpy 1.26.*", ["1.26.0", "1.26.4"]),
        ("numpy=1.26.*=py312*", ["1.26.0", "1.26.4"]),
        ("conda-forge::numpy >= 1.26.1,<2", ["1.26.4"]),
        ("numpy <1.26|>=2", ["1.2.6", "2.0.0"]),
        ("numpy *", ["1.2.6", "1.26.0", "1.26.4", "2.0.0"]),
    ],
)
def test_conda_ranges(spec, allowed):
    wanted = python.conda_environment(f"dependencies:\n- {spec}")[0].requirement
    assert [each for each in ("1.2.6", "1.26.0", "1.26.4", "2.0.0") if PYTHON.allows(wanted, each)] == allowed


def test_ranges_mean_what_their_tools_mean():
    write(OTHERS)
    httpx = usage(PYTHON, "httpx").declared[1].requirement
    assert [PYTHON.allows(httpx, version) for version in ("0.27.0", "0.27.2", "0.28.0")] == [False, True, False]
    cargo = BY_PREFIX["cargo"]
    assert usage(cargo, "serde_json").declared[1].requirement == "^1"
    assert [cargo.allows(wanted, "1.4.0") for wanted in ("1.2", "~1.2", ">= 1, < 1.4", "1.*")] == [1, 0, 0, 1]
    assert usage(PYTHON, "own").release.origin == "git"
    assert usage(BY_PREFIX["go"], "example.com/old").release.origin == "path"


PARSERS = [
    parser
    for module in (go, javascript, maven, nuget, python, ruby, rust)
    for parser in dict.fromkeys((module.LOCKFILES | getattr(module, "MANIFESTS", {})).values())
]
PIECES = st.sampled_from([*"\n \t\"'[]{}:=,@/#\\()<>*-^", "null", "1", "npm:", "=>", "&a ", "[[package]]\n", "\0"])


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from([*WRITTEN.values(), *OTHERS.values()]), st.data())
def test_a_damaged_file_gives_dependencies_or_a_value_error(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = (
            text[:start]
            + "".join(data.draw(st.lists(PIECES, max_size=3)))
            + text[start + data.draw(st.integers(0, 40)) :]
        )
    for parser in PARSERS:
        try:
            found = parser(text)
        except ValueError:
            continue
        assert all(isinstance(value, str) for each in found for value in (each.name, each.version, each.registry))
