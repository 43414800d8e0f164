// The host for an exported file: every page of it was computed beforehand, and there is no server to ask.
import { Player } from "./player.js";

export function open(parent, Plotly, { heads, bodies }) {
  let page = 0;
  const host = {
    online: false,
    waiting: false,
    dark: () => matchMedia("(prefers-color-scheme: dark)").matches,
    send(action) {
      if (action.do !== "turn_page" || !heads[page + action.by]) return;
      page += action.by;
      const head = heads[page];
      player.receive({ head: { ...head, view: { ...head.view, theme: player.state.theme } }, bodies: {} });
    },
  };
  const player = new Player(parent, Plotly, host);
  player.receive({ head: heads[0], bodies });
}
