// Explains a term when it is pointed at, touched or focused, and a mark or an axis under the pointer.
// A `title` is too small for a room, and ignores a finger.
import { clamp, element, setHidden } from "./dom.js";

const NEAR_PIXELS = 12;

export function explain(node, explanation) {
  if (!explanation) return node;
  node.classList.add("gd-term");
  node.setAttribute("aria-description", explanation);
  node.tabIndex = 0;
  return node;
}

function textUnder(event, pane) {
  const [x, y] = pane.pixelOf(event);
  const isOnAxis = x < pane.geometry.box[0];
  const isCurve = !pane.is3d && pane.picture.figure.criticalPoints; // a loss with one weight, with z upwards
  let nearest = { gap: NEAR_PIXELS };
  for (const { point, text } of pane.picture.marks.toReversed().flatMap((mark) => mark.list?.() ?? [])) {
    const [u, v, z] = point;
    const pixel = pane.geometry.project(u, isCurve ? z : v, z);
    const gap = Math.hypot(pixel[0] - x, pixel[1] - y);
    if (gap < nearest.gap - 0.5) nearest = { gap, text }; // of steps in one place, the top path's first
  }
  return nearest.text ?? (isOnAxis && pane.picture.figure.layout.meta?.aboutAxis);
}

export function addTooltip(root, views = []) {
  const tooltip = element("p.gd-tooltip", { role: "tooltip", hidden: "" });
  const hide = () => setHidden(tooltip, true);
  const show = (text, { left, bottom }) => {
    setHidden(tooltip, !text);
    if (!text) return;
    tooltip.textContent = text;
    const page = root.getBoundingClientRect();
    tooltip.style.left = `${clamp(left - page.left, 8, page.width - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${bottom - page.top + root.scrollTop + 6}px`;
  };
  const showTerm = ({ target }) => {
    const term = target.closest(".gd-term");
    if (term) show(term.getAttribute("aria-description"), term.getBoundingClientRect());
    else hide();
  };
  root.addEventListener("pointerover", showTerm);
  root.addEventListener("focusin", (event) => event.target.matches("button") || showTerm(event));
  for (const type of ["mouseleave", "focusout", "keydown"]) root.addEventListener(type, hide);
  for (const view of views)
    view.node.addEventListener("pointermove", (event) => {
      const pane = !event.buttons && view.panes.find(({ node }) => node.contains(event.target));
      show(pane && textUnder(event, pane), { left: event.clientX + 10, bottom: event.clientY + 10 });
    });
  root.append(tooltip);
}
