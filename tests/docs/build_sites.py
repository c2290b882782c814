"""Build one small manual with each generator, and keep what the tests read of it in sites.zip.

usage: build_sites.py   (needs sphinx-build, mkdocs, mdbook, javadoc, cargo, doxygen and typedoc on PATH)
"""

import subprocess
import tempfile
import zipfile
from pathlib import Path

RETRIES = "A failed delivery is retried five times, with a longer pause before each attempt."
STORAGE = "Messages wait in the spool directory until they are purged."
DROP = "Throws away the oldest message that is waiting."
DROP_COUNT = "Throws away as many messages as asked."
CHAPTERS = {"retries.md": f"# Retries\n\n## Limits\n\n{RETRIES}\n", "storage.md": f"# Storage\n\n{STORAGE}\n"}

SITES = {
    "sphinx": (
        "sphinx-build -q . out",
        {
            "conf.py": "project = 'Relay'\nversion = release = '2.4.1'",
            "index.rst": "Relay\n=====\n\nRelay sends messages.\n\n.. toctree::\n\n   retries\n   storage\n   api\n",
            "retries.rst": f"Retries\n=======\n\nLimits\n------\n\n{RETRIES}\n",
            "storage.rst": f"Storage\n=======\n\n{STORAGE}\n",
            "api.rst": "Reference\n=========\n\n.. py:module:: relay\n\n.. py:class:: Queue\n\n   Holds messages.\n\n"
            f"   .. py:method:: drop()\n                  drop(count)\n\n      {DROP} {DROP_COUNT}\n",
        },
    ),
    "mkdocs": (
        "mkdocs build -q -d out",
        {"mkdocs.yml": "site_name: Relay\ntheme: material", "docs/index.md": "# Relay\n\nRelay sends messages."}
        | {f"docs/{name}": text for name, text in CHAPTERS.items()},
    ),
    "mdbook": (
        "mdbook build -d out",
        {
            "book.toml": "[book]\ntitle = 'Relay'",
            "src/SUMMARY.md": "- [Relay](intro.md)\n- [Retries](retries.md)\n- [Storage](storage.md)",
            "src/intro.md": "# Relay\n\nRelay sends messages.",
        }
        | {f"src/{name}": text for name, text in CHAPTERS.items()},
    ),
    "javadoc": (
        "javadoc -quiet -notimestamp -d out relay/Queue.java relay/net/Link.java",
        {
            "relay/Queue.java": f"package relay;\n/** Holds messages. */ public class Queue {{ /** {DROP} */"
            f" public void drop() {{}} /** {DROP_COUNT} */ public void drop(int count) {{}}"
            " /** Empties it. */ public void clear() {} }",
            "relay/net/Link.java": "package relay.net;\n/** Joins two hosts. */ public class Link {"
            " /** Forgets its hosts. */ public void clear() {} }",
        },
    ),
    "rustdoc": (
        "cargo doc -q --offline && mv target/doc out",
        {
            "Cargo.toml": "[package]\nname = 'relay'\nversion = '2.4.1'\nedition = '2021'",
            "src/lib.rs": "//! Relay sends messages.\npub mod spool {\n/// Holds messages.\npub struct Queue;\n"
            f"impl Queue {{\n/// {DROP} {DROP_COUNT}\npub fn drop(&self, _count: u8) {{}} }} }}",
        },
    ),
    "doxygen": (
        "doxygen -q && mv html out",
        {
            "Doxyfile": "PROJECT_NAME = Relay\nPROJECT_NUMBER = 2.4.1\nGENERATE_LATEX = NO\nEXTRACT_ALL = YES\n"
            "HAVE_DOT = NO",
            "queue.h": f"namespace relay {{\n/** Holds messages. */\nclass Queue {{ public:\n/** {DROP} */\n"
            f"void drop();\n/** {DROP_COUNT} */\nvoid drop(int count);\n/** Empties it. */\nvoid clear(); }}; }}",
        },
    ),
    "typedoc": (
        "typedoc --logLevel Error --disableSources --name Relay --out out queue.ts",
        {
            "tsconfig.json": '{"files": ["queue.ts"], "compilerOptions": {"types": []}}',
            "queue.ts": f"/** Holds messages. */\nexport class Queue {{\n/** {DROP} */\ndrop(): void;\n"
            f"/** {DROP_COUNT} */\ndrop(count: number): void;\ndrop(count?: number) {{}}\n"
            "/** Empties it. */\nclear() {} }",
        },
    ),
}
KEPT = ("*.html", "*search-index.js", "searchindex*", "search_index.json", "objects.inv", "searchdata.js", "all_*.js")
KEPT += ("assets/search.js", "search.index/root.js", "search.index/name/*", "search.index/entry/*")


def main():
    with zipfile.ZipFile(Path(__file__).with_name("sites.zip"), "w", zipfile.ZIP_LZMA) as archive:
        for name, (command, files) in SITES.items():
            with tempfile.TemporaryDirectory() as folder:
                for path, text in files.items():
                    Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder, path).write_text(text + "\n")
                subprocess.run(command, shell=True, cwd=folder, check=True)
                out = Path(folder, "out")
                for path in sorted({path for kept in KEPT for path in out.rglob(kept)}):
                    archive.writestr(f"{name}/{path.relative_to(out).as_posix()}", path.read_bytes())


if __name__ == "__main__":
    main()
