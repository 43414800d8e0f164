// A slider for each penalty in use. Every λ is another loss, so Python draws it: one at a time, and the latest next.
import { element, setHidden, setText } from "./dom.js";

export function penaltySliders(host) {
  const node = element("div.gd-penalties", { hidden: "", style: "flex: none" });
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
    const row = { held: false, value: element("b", { style: "width: 5em" }) };
    row.range = element("input", {
      type: "range",
      "aria-label": label,
      style: "flex: 0 1 24em; height: 1.5em; accent-color: var(--live)",
      oninput() {
        unsent = { do: "penalty", name, strength: row.stops[row.range.value] };
        sendLatest();
      },
      onpointerdown() {
        row.held = true;
        merge = false;
        window.addEventListener("pointerup", () => (row.held = false), { once: true });
      },
    });
    const title = element("b", { style: "width: 4.2em" }, label);
    row.node = element(
      "label",
      { style: "display: flex; gap: 0.6em; align-items: center" },
      title,
      row.range,
      row.value,
    );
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
