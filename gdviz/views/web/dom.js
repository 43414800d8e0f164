// Small helpers for building the page. Strings always become text, never markup.

export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value != null) node.setAttribute(key, value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

// A double click acts once, except on a button that `repeats`, such as "Next step".
export function button(text, act, { repeats, ...attributes } = {}) {
  const onclick = (event) => (repeats || event.detail < 2) && act(event);
  return element("button", { type: "button", onclick, ...attributes }, text);
}

export function iconButton(icon, name, act, attributes = {}) {
  return button(icon, act, { class: "icon", "aria-label": name, title: name, ...attributes });
}

// Calls `act` once, when the pointer that is down goes up, or when the browser takes it over to scroll.
export function onRelease(act) {
  const released = new AbortController();
  const release = () => {
    released.abort();
    act();
  };
  for (const type of ["pointerup", "pointercancel"])
    window.addEventListener(type, release, { signal: released.signal });
}

// Nodes for text with formulas in it. Only a formula is markup, which typeset.py builds from an allow-list.
export function typeset(words) {
  const formula = ({ math }) => Object.assign(element("span.gd-math"), { innerHTML: math });
  return words.map((piece) => (typeof piece === "string" ? piece : formula(piece)));
}

const SMALLEST_TYPE = 55; // per cent; what does not fit even then scrolls

const QUIET_MILLISECONDS = 50;

// Leaves out what is optional in a box, and then shrinks its type, until nothing overflows. The box's own size must
// not depend on its type.
function fitText(box) {
  const isTooWide = () => box.scrollWidth > box.clientWidth + 1;
  const overflows = () => isTooWide() || box.scrollHeight > box.clientHeight + 1;
  box.style.fontSize = "";
  for (const node of box.querySelectorAll(".gd-optional")) {
    node.hidden = false;
    node.hidden = isTooWide();
  }
  for (let size = 95; size >= SMALLEST_TYPE && overflows(); size -= 5) box.style.fontSize = `${size}%`;
}

// A box whose text never overflows. Call `fit` after changing the text.
export function textBox(tag, attributes, ...children) {
  const box = element("div.gd-fit", {}, ...children);
  const node = element(tag, attributes, box);
  const fit = () => fitText(box);
  new ResizeObserver(fit).observe(box);
  // Measuring forces a layout, so text that changes at every frame is fitted at the start and the end of that.
  let waiting = null;
  const fitSoon = () => {
    const skipped = waiting !== null;
    if (!skipped) fit();
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      waiting = null;
      if (skipped) fit();
    }, QUIET_MILLISECONDS);
    if (document.fonts.status === "loading") document.fonts.ready.then(fit);
  };
  return { node, box, fit: fitSoon };
}

// Most frames change few strings. An untouched node costs no layout, and a kept one no new styles.
export function setText(node, text) {
  if (node.textContent === text) return;
  const isPlain = node.childNodes.length === 1 && node.firstChild instanceof Text;
  (text && isPlain ? node.firstChild : node).textContent = text;
}

export function setHidden(node, hidden) {
  if (node.hidden !== Boolean(hidden)) node.hidden = Boolean(hidden);
}

// Returns a function that calls `update` only when its arguments differ from last time.
export function onChange(update) {
  let last = null;
  return (...inputs) => {
    if (last && inputs.every((input, i) => input === last[i])) return;
    last = inputs;
    update(...inputs);
  };
}

// The same for arguments that are made anew each time, such as lists. They are compared as JSON.
export function onContentChange(update) {
  const ifChanged = onChange((json) => update(...JSON.parse(json)));
  return (...inputs) => ifChanged(JSON.stringify(inputs));
}

// A number as text, to so many significant digits.
export function written(value, digits = 5) {
  if (value == null || Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "> 1e38" : "< −1e38";
  const size = Math.abs(value);
  if (size >= 1e4 && size < 1e7) return Math.round(value).toLocaleString("en-US").replace("-", "−");
  const fixed = size === 0 || (size >= 1e-3 && size < 1e4);
  const rounded = value.toPrecision(digits);
  const exact = Math.abs(rounded - value) <= 1e-7 * size; // only then may the last zeros go
  const text = fixed ? String(exact ? Number(rounded) : rounded) : value.toExponential(2).replace(/\.?0*e\+?/, "e");
  return text.replace(/^-/, "−");
}

export function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
