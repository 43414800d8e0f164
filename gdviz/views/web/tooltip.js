// Explains a term when it is pointed at, touched or focused. A `title` is too small for a room, and ignores a finger.
import { clamp, element, setHidden } from "./dom.js";

export function explain(node, explanation) {
  if (!explanation) return node;
  node.classList.add("gd-term");
  node.setAttribute("aria-description", explanation);
  node.tabIndex = 0;
  return node;
}

export function addTooltip(root) {
  const tooltip = element("p.gd-tooltip", { role: "tooltip", hidden: "" });
  const show = ({ target }) => {
    const term = target.closest(".gd-term");
    setHidden(tooltip, !term);
    if (!term) return;
    tooltip.textContent = term.getAttribute("aria-description");
    const [box, page] = [term.getBoundingClientRect(), root.getBoundingClientRect()];
    tooltip.style.left = `${clamp(box.left - page.left, 8, page.width - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${box.bottom - page.top + root.scrollTop + 6}px`;
  };
  const hide = () => setHidden(tooltip, true);
  root.addEventListener("pointerover", show);
  root.addEventListener("focusin", (event) => event.target.matches("button") || show(event));
  for (const type of ["mouseleave", "focusout", "keydown"]) root.addEventListener(type, hide);
  root.append(tooltip);
}
