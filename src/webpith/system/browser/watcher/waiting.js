// Tells whether the page is at rest, and skips the waits of short timers and animations.

const SHORT_TIMER = 1500; // longer ones are more often time limits than steps towards the content
const MOST_SKIPPED = 4000;
const SLICE = 100; // skipped at one go, before the network gets its turn
const LONGEST_MOTION = 1000; // of an animation that a script draws, which can't be skipped
const IDLE_TICKS = 4; // a timer that fires this often with no new text is a clock or a poll
const LOADING = /^\W*(loading|please wait|wird geladen|chargement|cargando|加载中|読み込み中)(?!\w).{0,30}$/im;

const { setTimeout: later, clearTimeout: forget } = window;
const realNow = performance.now.bind(performance);
const pause = (ms) => new Promise((done) => later(done, ms));
const nextTask = window.scheduler?.yield?.bind(scheduler) ?? (() => pause(0));
const frame = () => Promise.race([new Promise((done) => requestAnimationFrame(done)), pause(100)]);
const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

const closedRoots = new WeakMap();
const roots = [document];
const rootOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const shownChildren = (node) => {
  const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
  return assigned?.length ? assigned : (rootOf(node) ?? node).childNodes;
};
let changed = 0;
let restyled = -Infinity;
const contentObserver = new MutationObserver(() => (changed = realNow()));
const styleObserver = new MutationObserver(() => (restyled = realNow()));
function observe(root) {
  contentObserver.observe(root, { childList: true, characterData: true, subtree: true });
  styleObserver.observe(root, { attributeFilter: ["style"], subtree: true });
}
observe(document);
wrap(Element.prototype, "attachShadow", (attach, element, options) => {
  const root = Reflect.apply(attach, element, options);
  closedRoots.set(element, root);
  roots.push(root);
  observe(root);
  return root;
});

let skipped = 0;
let skipLimit = MOST_SKIPPED;
const now = () => realNow() + skipped;
const timers = new Map();
const ticks = new Map();

function arm(timer) {
  forget(timer.handle);
  timer.handle = later(fire, Math.max(timer.due - now(), 0), timer);
}

function fire(timer) {
  ticks.set(timer.kind, (ticks.get(timer.kind) ?? 0) + 1);
  if (timer.repeats) {
    timer.due = now() + Math.max(timer.delay, 4);
    arm(timer);
  } else {
    forget(timer.handle);
    timers.delete(timer.id);
  }
  try {
    Reflect.apply(timer.work, window, timer.values);
  } catch (error) {
    reportError(error);
  }
}

function watchTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (native, _, [work, wait, ...values]) => {
      if (typeof work !== "function") return native(work, wait);
      const delay = Math.max(wait | 0, 0);
      const kind = delay + Function.prototype.toString.call(work).slice(0, 200);
      const timer = { work, values, delay, kind, due: now() + delay, repeats: name === "setInterval" };
      timer.id = timer.handle = later(fire, delay, timer);
      timers.set(timer.id, timer);
      return timer.id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (native, _, [id]) => {
      native(timers.get(+id)?.handle ?? id);
      timers.delete(+id);
    });
  }
  // The clocks must agree with the timers, or code that checks them would only wait again.
  const realDate = Date.now;
  const date = () => realDate() + Math.ceil(skipped);
  wrap(Date, "now", date);
  wrap(performance, "now", now);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (real, values, target) => Reflect.construct(real, values.length ? values : [date()], target),
  });
}
watchTimers();

let fetching = 0;
// Chromium never ends a request whose uncached answer the page leaves unread, and keeps no copy of its body.
wrap(window, "fetch", async (native, self, values) => {
  fetching++;
  const response = await Promise.resolve(Reflect.apply(native, self, values)).finally(() => fetching--);
  const isSmall = +(response.headers.get("content-length") ?? NaN) < 1e6;
  if (!response.ok || isSmall || /\/json/.test(response.headers.get("content-type"))) {
    response.clone().body?.pipeTo(new WritableStream()).catch(() => {});
  }
  return response;
});

const idleTicks = (timer) => (timer.repeats && timer.delay >= 500 ? IDLE_TICKS / 2 : IDLE_TICKS);
const isStep = (timer) => timer.delay <= SHORT_TIMER && (ticks.get(timer.kind) ?? 0) < idleTicks(timer);
const steps = () => (skipped < skipLimit ? [...timers.values()].filter(isStep) : []);
const first = (list) => list.reduce((a, b) => (b.due < a.due ? b : a), list[0]);

async function skip() {
  const until = Math.max(first(steps()).due, now() + SLICE);
  for (let count = 0, timer; count < 20 && (timer = first([...timers.values()]))?.due <= until; count++) {
    skipped += Math.max(timer.due - now(), 0);
    fire(timer);
    await nextTask();
  }
  timers.forEach(arm);
}

let longest = 0;
function noteGrowth() {
  const length = roots.reduce((sum, root) => sum + ((root.body ?? root).textContent?.length ?? 0), 0);
  if (length > longest + 2) ticks.clear();
  longest = Math.max(length, longest);
}

// Pages often change only when a transition has ended. Returns whether there was one.
function finishAnimations() {
  const isShort = (each) => each.effect?.getComputedTiming().endTime - each.currentTime <= SHORT_TIMER;
  const all = roots.flatMap((root) => root.getAnimations());
  const short = all.filter((each) => each.playState === "running" && each.playbackRate && isShort(each));
  short.forEach((each) => each.finish());
  return short.length > 0;
}

let followsMotion = false;

// Until the page has not changed for `quiet` milliseconds. One that never stops, like a clock, is at rest after a while.
async function stillness(quiet) {
  const began = realNow();
  let finished = began;
  finishAnimations();
  await frame();
  for (;;) {
    if (finishAnimations()) finished = realNow();
    const waited = realNow() - began;
    const isChanging = realNow() - Math.max(changed, finished) < quiet && waited < quiet + 200;
    const isMoving = followsMotion && realNow() - restyled < quiet && waited < LONGEST_MOTION;
    if (!isChanging && !isMoving) return;
    await (isMoving ? frame() : pause(10));
  }
}

// Called while the page waits for no request.
async function step({ maySkip, quiet }) {
  // Where scripts are forbidden, no timer ever fires.
  if (matchMedia("(scripting: none)").matches) return report();
  await pause(4); // an answer that has just arrived is handled first
  noteGrowth();
  if (maySkip && document.readyState !== "loading" && steps().length) {
    await skip();
    return { busy: true, parsed: true };
  }
  await stillness(quiet);
  noteGrowth();
  return report();
}

function report() {
  const shown = (element) => element.innerText ?? "";
  const parts = roots.flatMap((root) => (root === document ? (root.body ?? []) : [...root.children]));
  const text = parts.filter((part) => !part.matches("style, script")).map(shown).join("\n").trim();
  const waits = [...timers.values()].map((timer) => timer.due - now());
  const refresh = parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content);
  if (refresh >= 0) waits.push(refresh * 1000 - realNow());
  return {
    parsed: document.readyState !== "loading",
    busy: document.readyState !== "complete" || steps().length > 0,
    characters: text.length,
    loading: LOADING.test(text) || [...document.querySelectorAll("[aria-busy=true]")].some((e) => e.offsetHeight),
    nextTimer: waits.length ? waits.reduce((a, b) => Math.min(a, b)) : null,
    age: realNow() - changed,
  };
}

// Whether nothing has been done to the page, by a step or by its scripts, since `watchForChange`.
let unchanged = false;
const isUnchanged = () => unchanged;
const changeObserver = new MutationObserver(noteChange);
function noteChange() {
  unchanged = false;
  changeObserver.disconnect();
}
function watchForChange() {
  unchanged = true;
  for (const root of roots) changeObserver.observe(root, { childList: true, characterData: true, attributes: true, subtree: true });
}

// After a user's step, timers that had been judged idle may be its answer. So may motion, in a page that stood still.
function beginStep() {
  noteChange();
  followsMotion = realNow() - restyled > 35;
  ticks.clear();
  skipLimit = skipped + MOST_SKIPPED;
}
