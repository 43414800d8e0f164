// A slider for each penalty in use. Every λ is another loss, so Python draws it: one at a time, and the latest next.
import { element, onRelease, setHidden, setText } from "./dom.js";

export function penaltySliders(host) {
  const node = element("div.gd-penalties", { hidden: "" });
  const rows = new Map();
  let unsent = null;
  let merge = false; // one drag is one step to undo

  function sendLatest() {
    if (!unsent || host.waiting) return;
    host.send({ ...unsent, merge });
    merge = rows.get(unsent.name).held;
    unsent = null;
  }

  function rowFor({ name, label }) {
    const row = { held: false, value: element("b") };
    row.range = element("input", {
      type: "range",
      "aria-label": label,
      oninput() {
        unsent = { do: "penalty", name, strength: row.stops[row.range.value] };
        sendLatest();
      },
      onpointerdown() {
        row.held = true;
        merge = false;
        onRelease(() => (row.held = false));
      },
    });
    row.node = element("label", {}, element("b", {}, label), row.range, row.value);
    return row;
  }

  function show(sliders) {
    for (const slider of sliders) {
      if (!rows.has(slider.name)) rows.set(slider.name, rowFor(slider));
      const row = rows.get(slider.name);
      row.stops = slider.stops;
      row.range.max = slider.stops.length - 1;
      row.range.setAttribute("aria-valuetext", slider.text);
      if (!row.held && !unsent && !host.waiting) row.range.value = slider.place;
      setText(row.value, slider.text);
    }
    const shown = sliders.map(({ name }) => rows.get(name).node);
    if (shown.length !== node.children.length || shown.some((row) => !row.isConnected)) node.replaceChildren(...shown);
    setHidden(node, !sliders.length);
    sendLatest();
  }

  return { node, show };
}
