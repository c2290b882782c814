// Scrolls the page and its panes, and keeps the rows that a virtual list drops.

const room = (element) => element.scrollHeight - element.clientHeight;
const scrolls = (e) => room(e) > 20 && e.clientHeight > 150 && /auto|scroll/.test(getComputedStyle(e).overflowY);
const scrollingPanes = () =>
  [document.scrollingElement, ...[...document.querySelectorAll("body, body *")].filter(scrolls)].filter(Boolean);

// Scroll the pane around an element, or else the one that holds most. `by` is a direction or a number of pixels.
function scrollPane(by, element) {
  const panes = scrollingPanes();
  const pane = element ? panes.findLast((each) => each.contains(element)) : panes.sort((a, b) => room(b) - room(a))[0];
  const screen = pane.clientHeight;
  const top = { up: -screen, down: screen, top: -pane.scrollHeight, bottom: pane.scrollHeight }[by] ?? by;
  pane.scrollBy({ top, behavior: "instant" });
}

// A virtual list removes or reuses the rows that are scrolled past. So before each move the rows of every tall
// element are copied, with their places, and `serialize` puts back those that vanished above the screen.
const lists = new Map(); // an element -> its rows: {current: Map(node -> row), passed: Map(place -> row)}
let hasVirtualList = false;

function noteRows(list, pane, copyOf) {
  const frameTop = pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top;
  const scrolled = pane.scrollTop;
  const { current: earlier = new Map(), passed = new Map() } = lists.get(list) ?? {};
  const current = new Map();
  for (const node of list.children) {
    const box = node.getBoundingClientRect();
    if (box.height >= pane.clientHeight || (!box.height && node.childElementCount)) noteRows(node, pane, copyOf);
    const [text, top] = [node.textContent, Math.round(box.top - frameTop + scrolled)];
    const known = earlier.get(node);
    const isRow = box.height > 0 && box.height < 3 * pane.clientHeight && text.trim();
    const isNear = box.top - frameTop < 3 * pane.clientHeight;
    const copy = (known?.text === text && known.copy) || (isRow && isNear && copyOf(node));
    current.set(node, { text, top, bottom: top + box.height, place: `${top} ${Math.round(box.left)}`, copy });
  }
  for (const [node, row] of earlier) {
    const isGone = current.get(node)?.text !== row.text;
    if (row.copy && isGone && row.bottom <= scrolled + 1) passed.set(row.place, row);
  }
  for (const row of current.values()) if (row.text.trim()) passed.delete(row.place);
  lists.set(list, { current, passed });
  hasVirtualList ||= passed.size > 0;
}

// A list's children with the rows that it has dropped, from top to bottom. Those are copies, as `{copy}`.
function withPassedRows(list) {
  const { current, passed } = lists.get(list);
  const present = [...list.children].map((node) => ({ node, top: current.get(node)?.top ?? Infinity }));
  return [...passed.values(), ...present].sort((a, b) => a.top - b.top).map((row) => row.node ?? row);
}

// Go down by screens, so that all that loads on sight is seen. Returns a measure of how much the page holds.
async function scroll() {
  const panes = scrollingPanes();
  const size = panes.reduce((sum, pane) => sum + pane.scrollHeight, document.all.length);
  const readStyle = styleReader();
  let [moved, endlessFetches] = [false, fetching];
  for (const pane of panes.slice(0, 4)) {
    const end = room(pane);
    const copyOf = (row) => copyShown(row, { frames: [], readStyle }).firstChild;
    noteRows(pane, pane, copyOf);
    for (let count = 0; count < 50 && pane.scrollTop < end - 1; count++) {
      const before = pane.scrollTop;
      pane.scrollTo({ top: Math.min(before + pane.clientHeight, end), behavior: "instant" });
      if (pane.scrollTop === before) break;
      moved = true;
      await frame();
      await frame();
      noteRows(pane, pane, copyOf);
      // A row that is fetched on sight must arrive before it is passed.
      if (hasVirtualList && fetching > endlessFetches) {
        for (let waited = 0; fetching > endlessFetches && waited < 2000; waited += 20) await pause(20);
        endlessFetches = fetching;
        await frame().then(frame);
        noteRows(pane, pane, copyOf);
      }
    }
  }
  beginStep();
  return { size, moved };
}
