"""Large data files: a query on GitHub's OpenAPI spec once it is saved, and the memory of a query on a 15 MB CSV.

usage: data.py [api.github.com.json]      (by default the spec comes from npm's @octokit/openapi)
"""

import json
import random
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

import yaml
from rig import environment, peak_memory, program, serve_folder

from webpith import SyncWeb

QUESTIONS = {
    "create an issue POST request body fields": "POST /repos/{owner}/{repo}/issues",
    "how do I merge a pull request": "PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge",
    "upload release asset": "POST /repos/{owner}/{repo}/releases/{release_id}/assets",
    "list the members of an organization": "GET /orgs/{org}/members",
    "render markdown": "POST /markdown",
}


def github_spec(folder):
    if len(sys.argv) > 1:
        return Path(sys.argv[1]).read_bytes()
    name = subprocess.check_output(["npm", "pack", "--silent", "@octokit/openapi@24.0.0"], cwd=folder, text=True)
    with tarfile.open(folder / name.strip()) as package:
        return package.extractfile("package/generated/api.github.com.json").read()


def time_queries(url):
    """Medians by the command, start to exit, and in a process that stays, as the MCP server does."""
    by_command, in_process = [], []
    with environment(), SyncWeb() as web:
        (saved,) = web.fetch(url, format="outline")
        for question, operation in QUESTIONS.items():
            started = time.perf_counter()
            command = [program("webpith"), "fetch", saved.id, "--query", question]
            reply = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            by_command.append(time.perf_counter() - started)
            started = time.perf_counter()
            (page,) = web.fetch(saved.id, query=question)
            in_process.append(time.perf_counter() - started)
            assert reply.startswith(f"## {operation}\n") and page.content.startswith(f"## {operation}\n"), question
    return median(by_command), median(in_process)


def write_table(path):
    chance = random.Random(0)
    words = ["north", "south", "pier", "harbour", "buoy", "tide", "gauge", "channel", "reef", "sound"]
    with path.open("w") as file:
        file.write("id,station,keeper,depth_m,note\n")
        number = 0
        while file.tell() < 15_000_000:
            note = " ".join(chance.choices(words, k=5))
            file.write(f"{number},station-{number},keeper{chance.randrange(9999)},{chance.random() * 40:.2f},{note}\n")
            number += 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, serve_folder(name) as address:
        folder = Path(name)
        (folder / "spec.json").write_bytes(spec := github_spec(folder))
        (folder / "spec.yaml").write_text(yaml.dump(json.loads(spec), Dumper=yaml.CSafeDumper, sort_keys=False))
        for file in ("spec.json", "spec.yaml"):
            command, library = time_queries(f"{address}/{file}")
            size = (folder / file).stat().st_size / 1e6
            print(f"query on saved {file}, {size:.1f} MB: command {command:.2f} s, library {library:.2f} s", flush=True)
        write_table(folder / "table.csv")
        with environment():
            query = ["--query", "depth of station-123456"]
            megabytes, seconds, reply = peak_memory([program("webpith"), "fetch", f"{address}/table.csv", *query])
        assert reply.startswith("id,station,") and "\n123456,station-123456," in reply
        print(f"fetch and query a 15 MB CSV: {megabytes:.0f} MB at the peak, {seconds:.1f} s")
