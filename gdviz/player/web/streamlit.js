// The host inside Streamlit. Actions are numbered and repeated until Python acknowledges them, as a rerun can be cut short.
import { Player } from "./player.js";

function isDark(node) {
  const [red, green, blue] = getComputedStyle(node.closest(".stApp") ?? document.body)
    .backgroundColor.match(/[\d.]+/g)
    .map(Number);
  return red + green + blue < 384;
}

export function connect(parent, Plotly) {
  let pending = [];
  let count = Date.now(); // above any number from before a remount
  let asked = null;
  let latest = null;
  const host = {
    online: true,
    dark: () => isDark(parent),
    get waiting() {
      return pending.some((action) => action.do !== "resend");
    },
    send(action) {
      pending.push({ ...action, number: ++count });
      player.root.setAttribute("aria-busy", true);
      latest.setStateValue("actions", [...pending]);
    },
  };
  const player = new Player(parent, Plotly, host);
  return {
    destroy: () => player.destroy(),
    update(component) {
      latest = component;
      const message = JSON.parse(new TextDecoder().decode(component.data));
      pending = pending.filter((action) => action.number > message.head.done);
      const wanted = player.receive(message) && JSON.stringify([message.head.parts, message.head.done]);
      player.root.setAttribute("aria-busy", Boolean(wanted) || pending.length > 0);
      if (!wanted || wanted === asked || pending.length) return;
      asked = wanted;
      host.send({ do: "resend", held: [...player.bodies.keys()] });
    },
  };
}
