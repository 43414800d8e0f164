// The colours and the font size, from the chosen theme and the size of the player.
import { clamp } from "./dom.js";

export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// The same object until something changes, since views compare themes to know when to draw again.
export function themeOf({ root, state, host, head, parts, theme, size = [root.clientWidth, root.clientHeight] }) {
  const name = state.theme === "auto" ? (host.dark() ? "dark" : "light") : state.theme;
  const room = clamp(Math.min(size[0] / 980, size[1] / 720), 0.85, 3);
  const scale = Math.round(20 * room * (state.presenting ? 1.2 : 1)) / 20;
  const hideOptimum = head.view.hide_optimum;
  const key = [name, scale, size, hideOptimum].join();
  if (theme?.key === key) return theme;
  const inks = parts.theme[name];
  for (const ink of ["paper", "ink", "muted", "grid", "line", "live", "diverging"])
    root.style.setProperty(`--${ink}`, inks[ink]);
  Object.assign(root.style, { fontSize: `${16 * scale}px`, colorScheme: name });
  const font = getComputedStyle(root).fontFamily;
  return { ...inks, key, name, font, scale, fontSize: Math.round(15 * scale), hideOptimum };
}
