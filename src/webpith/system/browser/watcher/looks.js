// Tells from the computed style which text a reader can see.

const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

// What a style reader starts from. The colour behind a part of the page, a frame or a dark page is not known.
function around(start) {
  const isWhite = start === document.documentElement && window === window.top && getComputedStyle(start).colorScheme !== "dark";
  return { background: isWhite ? [255, 255, 255] : null, scrolledX: scrollX, scrolledY: scrollY };
}

// Returns a function that tells how an element looks by its computed style, in the words of content/html/looks.py.
// `above` is what the function returned for the element's parent.
function styleReader() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const colours = new Map();
  const rgba = (colour) => {
    if (!colours.has(colour)) {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      colours.set(colour, canvas.getImageData(0, 0, 1, 1).data);
    }
    return colours.get(colour);
  };
  const isPainted = (style) => style.backgroundImage !== "none" || rgba(style.backgroundColor)[3] > 0;
  const range = document.createRange();
  const contentBox = (element) => (range.selectNodeContents(element), range.getBoundingClientRect());

  // Light text often lies on a picture or a pseudo-element that is not its ancestor's background.
  let pictures;
  function liesOnPicture(element, backdrop) {
    for (let layer = element; layer && layer !== backdrop?.parentElement; layer = layer.parentElement) {
      const extras = ["::before", "::after"].map((name) => getComputedStyle(layer, name));
      if (extras.some((style) => style.content !== "none" && isPainted(style))) return true;
    }
    pictures ??= [...document.querySelectorAll("body *")]
      .filter((other) => other.matches("img, video, canvas, svg, iframe") || isPainted(getComputedStyle(other)))
      .map((other) => [other, other.getBoundingClientRect()]);
    const text = contentBox(element);
    const [x, y] = [text.x + text.width / 2, text.y + text.height / 2];
    const covers = (box) => box.left < x && x < box.right && box.top < y && y < box.bottom;
    return pictures.some(([other, box]) => covers(box) && !other.contains(element));
  }

  function blendsIn(element, style, { background, backdrop }) {
    const ink = rgba(style.webkitTextFillColor);
    const differs = (channel) => (Math.abs(ink[channel] - background[channel]) * ink[3]) / 255 > 12;
    if (background ? [0, 1, 2].some(differs) : ink[3] > 12 || backdrop?.computedStyleMap().get("background-clip") == "text") {
      return false;
    }
    return style.textShadow === "none" && !parseFloat(style.webkitTextStrokeWidth) && !liesOnPicture(element, backdrop);
  }

  function isOffScreen(element, style, { scrolledX, scrolledY }) {
    const isPushed = [style.textIndent, style.marginLeft, style.marginTop].some((length) => length[0] === "-");
    if (!isPushed && style.position === "static" && style.transform === "none") return false;
    const box = contentBox(element);
    const [x, y] = style.position === "fixed" ? [0, 0] : [scrolledX, scrolledY];
    const isAside = style.direction === "ltr" && (box.right + x <= 0 || box.left + x > 4 * innerWidth);
    return box.width > 0 && (isAside || box.bottom + y <= 0);
  }

  function concealment(element, style, above) {
    if (style.display === "none" || style.contentVisibility === "hidden") return "folded";
    // A part may show though the whole is hidden or clipped, as a dialog often does.
    const hasPart = (shows) => [...element.querySelectorAll("*")].some((part) => part.offsetHeight && shows(part));
    const isVisible = (part) => getComputedStyle(part).visibility === "visible";
    const escapesClipping = (part) => isVisible(part) && /fixed|absolute/.test(getComputedStyle(part).position) && !element.contains(part.offsetParent);
    if (!isVisible(element) && !hasPart(isVisible)) return "folded";
    const mayAppear = () => style.animationName !== "none" || style.transitionDuration !== "0s";
    if (style.opacity < 0.05 && style.transform === "none" && !mayAppear()) return "folded";
    if (style.transform.startsWith("matrix(0, 0, 0,") && !mayAppear()) return "folded";
    if (/hidden|clip/.test(style.overflow) && !/^(inline|contents)$/.test(style.display)) {
      const look = element.offsetWidth <= 1 ? "away" : element.offsetHeight <= 1 ? "folded" : null;
      if (look && !hasPart(escapesClipping)) return look;
    }
    const isClipped = /^rect\([01]px, [01]px/.test(style.clip) || /^(inset\((50|100)%|circle\(0(px|%))/.test(style.clipPath);
    return isClipped || isOffScreen(element, style, above) ? "away" : null;
  }

  return (element, above) => {
    const style = getComputedStyle(element);
    const isPage = element === document.body || element === document.documentElement;
    // Within what is folded away nothing has a size, and only a second folding can be told.
    if (above.isConcealed) return { isConcealed: true, look: style.display === "none" ? "folded" : null };
    const look = isPage ? null : concealment(element, style, above);
    if (look) return { isConcealed: true, look };
    const here = { ...above, look: style.textDecorationLine.includes("line-through") ? "struck" : null };
    here.isCode = style.whiteSpace.startsWith("pre") && style.fontFamily.includes("monospace");
    if (here.isCode && !above.isCode && /^(div|p)$/.test(element.localName)) here.look ??= "code";
    if (isPainted(style)) {
      const paint = rgba(style.backgroundColor);
      here.background = style.backgroundImage === "none" && paint[3] === 255 ? paint : null;
      here.backdrop = element;
    }
    if (element !== document.scrollingElement && style.overflow !== "visible") {
      here.scrolledX += element.scrollLeft;
      here.scrolledY += element.scrollTop;
    }
    const isUnreadable = () => style.visibility !== "visible" || parseFloat(style.fontSize) <= 3 || blendsIn(element, style, here);
    if (hasOwnText(element) && isUnreadable()) here.look = "tiny";
    return here;
  };
}

const CONTROLS = "a, button, label, summary, [role=button], [role=link], [role=tab], [role^=menuitem]";
const LONGEST_LABEL = 40;

// An icon's name for screen readers, or the name of a button that shows only under the pointer. A faint link in a
// line of text is neither.
function isLabel(element, look) {
  const named = element.closest(look === "away" ? `${CONTROLS}, td, th` : CONTROLS);
  if (!named || (look === "tiny" && getComputedStyle(named).display === "inline")) return false;
  const whole = named.textContent.trim();
  return whole.length <= LONGEST_LABEL && whole === element.textContent.trim();
}

// A frame that is lazy, or whose server is slow. Playwright would wait for it without end.
const isUnloaded = (frame) => /^http/.test(frame.src) && frame.contentDocument?.URL === "about:blank";

// Playwright's accessibility tree leaves out only what CSS hides outright. So while it is taken, text that the style
// reader finds unseen gets `visibility: hidden`, by an animation: that changes nothing that the page observes.
// Returns false if the document has no body, and so no tree.
let overrides = [];
function hideUnseen() {
  restoreUnseen();
  watchForChange();
  if (document.documentElement instanceof HTMLElement ? !document.body : !document.documentElement) return false;
  const readStyle = styleReader();
  const changes = [];
  const pending = [[document.documentElement, around(document.documentElement), "visible"]];
  while (pending.length) {
    const [element, above, inherited] = pending.pop();
    const style = element instanceof Element && getComputedStyle(element);
    if (!style || style.display === "none") continue;
    const here = element instanceof HTMLElement ? readStyle(element, above) : above;
    const isUnseen = here.isConcealed || here.look === "tiny";
    const isLeftOut = element.matches("iframe, frame")
      ? isUnseen || isUnloaded(element)
      : isUnseen && hasOwnText(element) && !element.matches("textarea, option") && !isLabel(element, here.look);
    const wanted = isLeftOut && element.getRootNode().activeElement !== element ? "hidden" : "visible";
    if ([wanted, inherited].includes("hidden") && style.visibility === "visible") changes.push([element, wanted]);
    for (const child of shownChildren(element)) pending.push([child, here, wanted]);
  }
  overrides = changes.map(([element, visibility]) => element.animate({ visibility }, { fill: "forwards" }));
  return true;
}

function restoreUnseen() {
  overrides.splice(0).forEach((override) => override.cancel());
}
