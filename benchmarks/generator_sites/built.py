"""Sites that a generator builds from our own text: this project's manual, a guide, and a page of widgets.

Each function fills `folder/site` with static files.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
GUIDE = (HERE / "guide.md").read_text()
SHORT = "# Limits\n\nA queue holds at most 10,000 jobs.\n\n```sh\nqueue limits\nqueue limits --json\n```\n"
CHANGED_CODE = "const client = new Client({\n  attempts: 4,\n  retries: 3,\n});"
QUIET = "CI=1 NEXT_TELEMETRY_DISABLED=1 ASTRO_TELEMETRY_DISABLED=1"


def run(folder, command):
    subprocess.run(f"export {QUIET}; {command}", shell=True, cwd=folder, check=True)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def npm_install(folder, packages):
    write(folder, {"package.json": {"private": True}})
    run(folder, f"npm install --silent --no-audit --no-fund --no-package-lock {packages}")


def pip_install(folder, packages):
    run(folder, f"uv venv -q --allow-existing venv && uv pip install -q -p venv {packages}")


def unpack_debian(folder, packages, into="root"):
    run(folder, f"apt-get download -qq {packages} && for deb in *.deb; do dpkg -x $deb {into} && rm $deb; done")


def manual(prefix, *, titled=False):
    """Our pages as markdown files. `titled` moves each title into front matter."""
    paths = sorted((HERE.parents[1] / "docs").glob("*.md"))[:8]
    pages = {path.name: re.sub(r"(?m)^!\[.*", "", path.read_text()) for path in paths}  # the pictures are not copied
    pages |= {"index.md": SHORT, "guide.md": GUIDE}
    return {f"{prefix}/{name}": with_front_matter(text) if titled else text for name, text in pages.items()}


def with_front_matter(markdown):
    title, _, rest = markdown.partition("\n")
    return f"---\ntitle: {json.dumps(title.lstrip('# '))}\n---\n{rest}"


def docusaurus(folder):
    npm_install(folder, "@docusaurus/core@3 @docusaurus/preset-classic@3 react@19 react-dom@19")
    config = {
        "title": "Queue", "url": "https://example.com", "baseUrl": "/", "trailingSlash": True,
        "onBrokenLinks": "ignore", "onBrokenAnchors": "ignore",
        "markdown": {"format": "detect", "hooks": {"onBrokenMarkdownLinks": "ignore"}},
        "presets": [["classic", {"docs": {"routeBasePath": "/"}, "blog": False}]],
    }  # fmt: skip
    widgets = f"""import Tabs from '@theme/Tabs';
import TabItem from '@theme/TabItem';

# Install

<Tabs>
<TabItem value="npm">Run `npm install queue`.</TabItem>
<TabItem value="Yarn">Run `yarn add queue`.</TabItem>
</Tabs>

<Tabs lazy>
<TabItem value="Linux">Use the archive.</TabItem>
<TabItem value="Windows">Use the installer.</TabItem>
</Tabs>

:::warning
Never run two workers on one folder.
:::

```js title="client.js" showLineNumbers {{3}}
{CHANGED_CODE}
```
"""
    files = {"docusaurus.config.js": f"module.exports = {json.dumps(config)}", "docs/install.mdx": widgets}
    write(folder, manual("docs") | files)
    run(folder, "npx docusaurus build --no-minify --out-dir site")


def starlight(folder):
    npm_install(folder, "astro@5 @astrojs/starlight@0.36")
    config = """import starlight from '@astrojs/starlight';
export default {outDir: 'site', integrations: [starlight({title: 'Queue', pagefind: false})]};"""
    collections = """import {docsLoader} from '@astrojs/starlight/loaders';
import {docsSchema} from '@astrojs/starlight/schema';
import {defineCollection} from 'astro:content';
export const collections = {docs: defineCollection({loader: docsLoader(), schema: docsSchema()})};"""
    widgets = f"""# Install
import {{Tabs, TabItem, FileTree, Steps, Card, LinkCard}} from '@astrojs/starlight/components';

<Tabs>
<TabItem label="npm">Run `npm install queue`.</TabItem>
<TabItem label="Yarn">Run `yarn add queue`.</TabItem>
</Tabs>

:::caution
Never run two workers on one folder.
:::

```js title="client.js" del={{2}} ins={{3}}
{CHANGED_CODE}
```

```js del="attempts" ins="retries"
const client = new Client();
client.set({{ attemptsretries: 3 }});
```

<FileTree>
- src
  - worker.js
- queue.toml
</FileTree>

<Card title="Workers">Each worker takes one job at a time.</Card>
<LinkCard title="Retries" description="What happens when a job fails." href="/guide/" />
"""
    files = {"astro.config.mjs": config, "src/content.config.ts": collections}
    files["src/content/docs/install.mdx"] = with_front_matter(widgets)
    write(folder, manual("src/content/docs", titled=True) | files)
    run(folder, "npx astro build")


def nextra(folder):
    npm_install(folder, "next@15 react@19 react-dom@19 nextra@4.2 nextra-theme-docs@4.2 typescript@5")
    config = """import nextra from 'nextra';
export default nextra({search: false})({output: 'export', distDir: 'site', trailingSlash: true,
    images: {unoptimized: true}, experimental: {cpus: 1},
    webpack: c => ({...c, optimization: {...c.optimization, minimize: false}})});"""
    layout = """import {Layout, Navbar, Footer} from 'nextra-theme-docs';
import {getPageMap} from 'nextra/page-map';
import 'nextra-theme-docs/style.css';
export default async function Root({children}) {
  return <html lang="en"><body><Layout navbar={<Navbar logo={<b>Queue</b>} />} footer={<Footer>Queue</Footer>}
    pageMap={await getPageMap()}>{children}</Layout></body></html>;
}"""
    widgets = f"""import {{Callout, Tabs}} from 'nextra/components';

# Install

<Tabs items={{['npm', 'Yarn']}}>
<Tabs.Tab>Run `npm install queue`.</Tabs.Tab>
<Tabs.Tab>Run `yarn add queue`.</Tabs.Tab>
</Tabs>

<Callout type="warning">Never run two workers on one folder.</Callout>

```js filename="client.js" showLineNumbers {{3}}
{CHANGED_CODE}
```
"""
    pages = {name.replace("/index", "").replace(".md", "/page.md"): text for name, text in manual("app").items()}
    files = {"next.config.mjs": config, "app/layout.jsx": layout, "app/install/page.mdx": widgets}
    files["mdx-components.js"] = "export {useMDXComponents} from 'nextra-theme-docs';"
    write(folder, pages | files)
    run(folder, "npx next build --no-lint")


def vitepress(folder):
    npm_install(folder, "vitepress@1")
    widgets = """# Install

::: code-group
```sh [npm]
npm install queue
npm ls queue
```
```sh [Yarn]
yarn add queue
yarn why queue
```
:::

::: warning
Never run two workers on one folder.
:::

```js:line-numbers
const client = new Client({
  attempts: 4, // [!code --]
  retries: 3, // [!code ++]
});
```
"""
    config = "export default {outDir: '../site', ignoreDeadLinks: true, markdown: {html: false}}"
    write(folder, manual("docs") | {"docs/install.md": widgets, "docs/.vitepress/config.mjs": config})
    run(folder, "npx vitepress build docs")


def docsify(folder):
    npm_install(folder, "docsify@4 --ignore-scripts")
    shutil.copytree(folder / "node_modules/docsify/lib", folder / "site/lib", dirs_exist_ok=True)
    pages = manual("site")
    menu = "".join(f"- [{Path(name).stem}]({Path(name).name})\n" for name in pages)
    shell = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="lib/themes/pure.css">
<div id="app"></div>
<script>window.$docsify = {name: 'Queue', loadSidebar: true}</script><script src="lib/docsify.min.js"></script>"""
    write(folder, pages | {"site/index.html": shell, "site/README.md": SHORT, "site/_sidebar.md": menu})


def hugo(folder):
    unpack_debian(folder, "hugo libsass1 libwebp7")
    config = {"title": "Queue", "markup": {"highlight": {"lineNos": True}, "goldmark": {"renderer": {"unsafe": True}}}}
    layout = """<!doctype html><meta charset="utf-8"><title>{{.Title}}</title>
<ul>{{range site.RegularPages}}<li><a href="{{.RelPermalink}}">{{.Title}}</a>{{end}}</ul>
<div id="page"><h1>{{.Title}}</h1>{{.Content}}</div>"""
    write(folder, manual("content/docs", titled=True) | {"config.json": config, "layouts/_default/single.html": layout})
    (folder / "content/docs/index.md").rename(folder / "content/docs/limits.md")
    run(folder, "LD_LIBRARY_PATH=$(echo root/usr/lib/*-gnu) root/usr/bin/hugo --quiet --destination site")


def typedoc(folder):
    npm_install(folder, "typedoc@0.28 typescript@5")
    shutil.copy(HERE / "queue.ts", folder)
    write(folder, {"tsconfig.json": {"compilerOptions": {"target": "es2022", "types": []}}, "README.md": GUIDE})
    run(folder, "npx typedoc queue.ts --name Queue --out site --skipErrorChecking")


def swagger_ui(folder):
    npm_install(folder, "swagger-ui-dist@5 --ignore-scripts")
    shutil.copytree(folder / "node_modules/swagger-ui-dist", folder / "site", dirs_exist_ok=True)
    shutil.copy(HERE / "openapi.yaml", folder / "site")
    start = "onload = () => SwaggerUIBundle({url: 'openapi.yaml', dom_id: '#swagger-ui', validatorUrl: null})"
    write(folder, {"site/swagger-initializer.js": start})


def redoc(folder):
    run(folder, "npm pack --silent redoc@2 && tar xf redoc-*.tgz")
    shell = '<meta charset="utf-8"><redoc spec-url="openapi.yaml"></redoc><script src="redoc.js"></script>'
    write(folder, {"site/index.html": shell})
    shutil.copy(folder / "package/bundles/redoc.standalone.js", folder / "site/redoc.js")
    shutil.copy(HERE / "openapi.yaml", folder / "site")


def mkdocs_material(folder):
    extensions = ["admonition", "footnotes", "pymdownx.superfences", "pymdownx.tilde"]
    config = {"site_name": "Queue", "theme": {"name": "material", "font": False}}
    config["markdown_extensions"] = [*extensions, {"pymdownx.highlight": {"linenums": True}}]
    write(folder, manual("docs") | {"mkdocs.yml": config})
    pip_install(folder, "mkdocs-material")
    run(folder, "venv/bin/mkdocs build -q")


def pdoc(folder):
    pip_install(folder, "pdoc")
    run(folder, "venv/bin/pdoc --output-directory site json pdoc markupsafe jinja2.loaders jinja2.sandbox")


def jsdoc(folder):
    npm_install(folder, "jsdoc@4")
    write(folder, {"guide.md": GUIDE})
    run(folder, "cp -r node_modules/jsdoc/lib/jsdoc lib && npx jsdoc lib --readme guide.md --destination site")


def rspress(folder):
    npm_install(folder, "@rspress/core@2")
    widgets = f"""import {{Badge, PackageManagerTabs, Steps, Tab, Tabs}} from '@rspress/core/theme';

# Install

<PackageManagerTabs command="install queue" />

<Tabs>
<Tab label="Linux">Use the archive.</Tab>
<Tab label="Windows">Use the installer.</Tab>
</Tabs>

:::warning
Never run two workers on one folder.
:::

## The client <Badge text="new" />

```js title="client.js" lineNumbers
{CHANGED_CODE}
```
"""
    config = {"root": "docs", "outDir": "site", "title": "Queue", "markdown": {"link": {"checkDeadLinks": False}}}
    files = {"docs/install.mdx": widgets, "rspress.config.mjs": f"export default {json.dumps(config)}"}
    write(folder, manual("docs") | files)
    run(folder, "npx rspress build")
