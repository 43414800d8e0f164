// What any host does for the session in the browser: the address, downloads, copying, and double clicks.
import { download, element, fromBase64 } from "./dom.js";

const ADDRESS_AFTER = 300; // milliseconds; Safari allows 100 changes of the address in ten seconds
const DOUBLE_CLICK = { milliseconds: 400, pixels: 4 };

let addressTimer = null;

// A lone change is written at once, and a burst of them when it ends. None adds to the Back button.
// Returns whether the change is still to be written, in which case `written` is called later.
export function writeAddress(query, written) {
  const isWritten = () => location.search === `?${query}`;
  const write = () => isWritten() || history.replaceState(null, "", `?${query}`);
  if (!addressTimer) write();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    write();
    written();
  }, ADDRESS_AFTER);
  return !isWritten();
}

export function saveFile({ name, content }) {
  download(new Blob([fromBase64(content)]), name);
}

// Browsers offer the clipboard only on https and localhost, and a class is often served over plain http.
export function provideClipboard() {
  if (navigator.clipboard) return;
  const writeText = async (text) => {
    const field = element("textarea", { style: "position: fixed; opacity: 0" }, text);
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    if (!copied) throw new Error("The browser did not copy the text.");
  };
  Object.defineProperty(navigator, "clipboard", { value: { writeText } });
}

// The second press of a double click does nothing where the first has removed its target, or is inside `once`.
export function guardDoubleClicks(once, signal) {
  let first = null;
  let ignoring = false;
  const ignore = (event) => {
    if (!ignoring || !event.isTrusted || (event.type === "click" && !event.detail)) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  const press = (event) => {
    ignoring =
      first !== null &&
      event.timeStamp - first.time < DOUBLE_CLICK.milliseconds &&
      Math.hypot(event.clientX - first.x, event.clientY - first.y) < DOUBLE_CLICK.pixels &&
      (!first.target.isConnected || Boolean(first.target.closest(once)));
    // A button may redraw its own label.
    const target = event.target.closest("button") ?? event.target;
    if (!ignoring) first = { target, time: event.timeStamp, x: event.clientX, y: event.clientY };
    ignore(event);
  };
  window.addEventListener("pointerdown", press, { capture: true, signal });
  for (const type of ["mousedown", "pointerup", "mouseup", "click"])
    window.addEventListener(type, ignore, { capture: true, signal });
}
