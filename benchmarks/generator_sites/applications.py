"""Applications that serve pages. Each function installs one in `folder`, and yields its address while it runs."""

import base64
import getpass
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

import msgspec

from .built import GUIDE, HERE, run, unpack_debian, write

WAIT_PY = "def wait(tries):\n    if tries:\n        log(tries)\n\n    return {}\n"
GITEA_SETTINGS = """I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
WIKI_PAGE = """A '''job''' that fails is tried again after a pause.<ref>The pause doubles each time.</ref>
== Configure ==
 [queue]
   retries = 3
{| class="wikitable"
! Option !! Default
|-
| <code>retries</code> || 3
|-
| <code>pause</code> || <s>1 s</s> 2 s
|}
; Worker : Takes one job at a time.
== Notes ==
<references />"""
WORDPRESS_SETTINGS = """<?php
define('DB_HOST', 'localhost:{socket}');
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('WP_HOME', 'http://127.0.0.1:{port}');
define('WP_SITEURL', WP_HOME);
define('DISABLE_WP_CRON', true);
// No request leaves WordPress, so it checks for no updates.
$wp_filter['pre_http_request'][1][] = ['function' => fn() => new WP_Error('offline'), 'accepted_args' => 0];
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
"""
DOKUWIKI_PAGE = """====== Retries ======
A **job** that fails is tried again after a pause.((The pause doubles each time.))
===== Configure =====
Set ''retries'' in the configuration file, or pass it to the client.
<file toml queue.toml>
[queue]
  retries = 3
</file>
<code python [enable_line_numbers="true"]>
def wait(tries):
    return 2 ** tries
</code>
^ Option ^ Default ^
| ''retries'' | 3 |
| ''pause'' | <del>1 s</del> 2 s |

  - Stop the worker.
  - Edit the file.
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(folder, command, port):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(f"exec {command}", shell=True, cwd=folder, **quiet) as server:
        try:
            for _ in range(120):
                try:
                    urlopen(f"http://127.0.0.1:{port}/").close()
                    break
                except (URLError, ConnectionError):
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def gitea(folder):
    if not (folder / "env").exists():
        run(folder, "micromamba create -q -y -p ./env -c conda-forge gitea")
    shutil.rmtree(folder / "work", ignore_errors=True)
    port = free_port()
    write(folder, {"work/custom/conf/app.ini": GITEA_SETTINGS.format(port=port)})
    program = f"env/bin/gitea --work-path {folder}/work"
    run(folder, f"{program} migrate >/dev/null")
    run(folder, f"{program} admin user create --admin --username dev --password benchmark --email dev@example.com")

    with running(folder, f"{program} web", port) as address:

        def call(path, method="POST", **body):
            headers = {"Content-Type": "application/json", "Authorization": f"Basic {encoded('dev:benchmark')}"}
            with urlopen(
                Request(f"{address}/api/v1/{path}", msgspec.json.encode(body), headers, method=method)
            ) as reply:
                return msgspec.json.decode(reply.read())

        repository = "repos/dev/queue"
        call("user/repos", name="queue", auto_init=True, default_branch="main")
        call(f"{repository}/contents/guide.md", content=encoded(GUIDE))
        old = call(f"{repository}/contents/wait.py", content=encoded(WAIT_PY.format("2 ** tries")))
        new = encoded(WAIT_PY.format("min(2 ** tries, 30)"))
        call(f"{repository}/contents/wait.py", "PUT", content=new, sha=old["content"]["sha"], new_branch="limit")
        call(f"{repository}/issues", title="The pause grows without limit", body=GUIDE)
        for comment in (
            "I see this too, after about ten failures in a row.",
            f"```py\n{WAIT_PY}```",
            "Mended, thanks.",
        ):
            call(f"{repository}/issues/1/comments", body=comment)
        call(f"{repository}/pulls", title="Limit the pause", body="It stops at 30 s.", head="limit", base="main")
        call(f"{repository}/releases", tag_name="v1.1", name="Version 1.1", body="- The pause has a limit.")
        yield address


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@contextmanager
def godoc(folder):
    if not (folder / "root").exists():
        unpack_debian(folder, "golang-golang-x-tools golang-1.19-src golang-1.19-go")
    port = free_port()
    templates = "-templates root/usr/share/golang-golang-x-tools/godoc/static"
    variables = f"GO111MODULE=off GOROOT={folder}/root/usr/lib/go-1.19 PATH={folder}/root/usr/lib/go-1.19/bin"
    with running(folder, f"env {variables} root/usr/bin/godoc {templates} -http 127.0.0.1:{port}", port) as address:
        time.sleep(10)  # it scans the packages after it starts to answer
        yield address


def keep_links_within(root):
    for link in [path for path in root.glob("**/*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(root / target.relative_to("/"))


@contextmanager
def mediawiki(folder):
    """Needs Debian's php-cli, php-sqlite3, php-mbstring, php-xml and php-intl."""
    wiki = folder / "wiki"
    if not wiki.exists():
        unpack_debian(folder, "mediawiki mediawiki-classes")
        keep_links_within(folder / "root")
        wiki.symlink_to(folder / "root/usr/share/mediawiki")
    port = free_port()
    shutil.rmtree(folder / "data", ignore_errors=True)
    (wiki / "LocalSettings.php").unlink(missing_ok=True)
    options = f"--dbtype sqlite --dbpath {folder}/data --server http://127.0.0.1:{port} --scriptpath ''"
    options += " --extensions Cite"
    run(wiki, f"php maintenance/install.php {options} --confpath . --pass a-benchmark-only Queue dev >/dev/null")
    write(folder, {"page.txt": WIKI_PAGE})
    run(wiki, f"php maintenance/edit.php Retries <{folder}/page.txt")
    with running(wiki, f"php -S 127.0.0.1:{port}", port) as address:
        yield address


@contextmanager
def dokuwiki(folder):
    """Needs Debian's php-cli, php-xml, php-geshi, php-phpseclib and php-random-compat."""
    root = folder / "root"
    if not root.exists():
        unpack_debian(folder, "dokuwiki")
        keep_links_within(root)
    settings = (
        f"<?php $conf['updatecheck'] = 0; $conf['useacl'] = 0; $conf['savedir'] = '{root}/var/lib/dokuwiki/data';"
    )
    write(root, {"etc/dokuwiki/local.php": settings, "var/lib/dokuwiki/data/pages/retries.txt": DOKUWIKI_PAGE})
    write(root, {"usr/share/dokuwiki/inc/preload.php": f"<?php define('DOKU_CONF', '{root}/etc/dokuwiki/');"})
    port = free_port()
    with running(root / "usr/share/dokuwiki", f"php -S 127.0.0.1:{port}", port) as address:
        yield address


def wordpress_classic(folder):
    return wordpress(folder, "twentytwentyone")


def wordpress_blocks(folder):
    return wordpress(folder, "twentytwentythree")


@contextmanager
def wordpress(folder, theme):
    """Needs Debian's php-cli, php-mysql, mariadb-server-core and mariadb-client-core."""
    blog = folder / "root/usr/share/wordpress"
    if not blog.exists():
        unpack_debian(folder, f"wordpress wordpress-theme-{theme}")
    with mariadb() as database:
        port = free_port()
        write(blog, {"wp-config.php": WORDPRESS_SETTINGS.format(socket=database, port=port)})
        run(blog, f"php {HERE}/wordpress_posts.php {theme}")
        with running(blog, f"php -S 127.0.0.1:{port}", port) as address:
            yield address


@contextmanager
def mariadb():
    """Yield the socket of a new server that has an empty database, `test`, and listens on no port."""
    with tempfile.TemporaryDirectory() as data:
        options = ["--no-defaults", f"--datadir={data}", f"--user={getpass.getuser()}"]
        run(data, f"mariadb-install-db {' '.join(options)} --auth-root-authentication-method=normal >/dev/null")
        path = Path(data, "socket")
        command = ["/usr/sbin/mariadbd", *options, "--skip-networking", f"--socket={path}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                while not path.exists() and server.poll() is None:
                    time.sleep(0.2)
                yield path
            finally:
                server.terminate()
