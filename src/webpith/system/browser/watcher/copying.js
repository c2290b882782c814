// Copies out of the page: its HTML as shown, and the passwords that its fields hold.

function serialize({ frames, mark, framed }) {
  restoreUnseen();
  const source = framed ? document.body : document.documentElement;
  const holder = copyShown(source, { frames, mark, framed, readStyle: styleReader() });
  if (!framed) holder.querySelector("body")?.setAttribute("data-look", "computed");
  return holder.innerHTML;
}

// A copy of an element as it is shown: shadow trees in place of their hosts' children, marks where frames go, and
// `data-look` on what is hidden, struck out or set as code.
// Returns an element that holds the copy.
let inert;
function copyShown(source, { frames, mark, framed, readStyle }) {
  inert ??= document.implementation.createHTMLDocument();
  const childrenOf = (node) => (lists.get(node)?.passed.size ? withPassedRows(node) : shownChildren(node));
  const holder = inert.createElement("div");
  const pending = source ? [[source, holder, around(source)]] : [];
  while (pending.length) {
    const [node, parent, above] = pending.pop();
    if (!(node instanceof Node)) {
      parent.append(node.copy.cloneNode(true));
      continue;
    }
    const name = node.localName;
    if (name === "noscript" || name === "noframes" || node.nodeType === Node.COMMENT_NODE) continue;
    if ((name === "script" || name === "style") && (framed || node.getRootNode() !== document)) continue;
    if (frames.includes(node)) {
      parent.append(inert.createComment(mark + frames.indexOf(node)));
      continue;
    }
    let copy = parent;
    if (name === "frameset" || (framed && node === source)) {
      copy = parent.appendChild(inert.createElement(framed || node !== document.body ? "div" : "body"));
    } else if (name !== "slot") {
      copy = parent.appendChild(inert.importNode(node, name === "template"));
      for (const link of framed && name ? ["href", "src"] : []) {
        if (node.hasAttribute(link) && typeof node[link] === "string") copy.setAttribute(link, node[link]);
      }
    }
    const isStyled = above && node instanceof HTMLElement && !/^(head|script|style|template)$/.test(name);
    const here = isStyled ? readStyle(node, above) : null;
    if (here?.look && copy !== parent) copy.setAttribute("data-look", here.look);
    if (name) for (const child of [...childrenOf(node)].reverse()) pending.push([child, copy, here]);
  }
  return holder;
}

const passwords = () => roots.flatMap((root) => [...root.querySelectorAll("input[type=password]")].map((each) => each.value));
