// The inks and the size of type, from the theme and the room that the player has.
import { clamp } from "./dom.js";

// The same object until something changes, since views compare looks to know when to draw again.
export function lookOf({ root, state, host, head, parts, look, size = [root.clientWidth, root.clientHeight] }) {
  const name = state.theme === "auto" ? (host.dark() ? "dark" : "light") : state.theme;
  const room = clamp(Math.min(size[0] / 980, size[1] / 720), 0.85, 3);
  const scale = Math.round(20 * room * (state.presenting ? 1.2 : 1)) / 20;
  const hideOptimum = head.view.hide_optimum;
  const key = [name, scale, size, hideOptimum].join();
  if (look?.key === key) return look;
  const { light, dark, ...hues } = parts.theme;
  const inks = { light, dark }[name];
  for (const ink of ["paper", "ink", "muted", "grid", "line"]) root.style.setProperty(`--${ink}`, inks[ink]);
  Object.assign(root.style, { fontSize: `${16 * scale}px`, colorScheme: name });
  const font = getComputedStyle(root).fontFamily;
  return { ...hues, ...inks, key, name, font, scale, fontSize: Math.round(15 * scale), hideOptimum };
}
