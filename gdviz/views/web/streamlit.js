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
  let latest = null;
  let page = null;
  const post = () =>
    latest.setStateValue(
      "actions",
      pending.map((action) => ({ ...action, page })),
    );
  const host = {
    online: true,
    dark: () => isDark(parent),
    get waiting() {
      return pending.some((action) => action.do !== "resend");
    },
    send(action) {
      pending.push({ ...action, number: ++count });
      player.root.setAttribute("aria-busy", true);
      post();
    },
  };
  const player = new Player(parent, Plotly, host);
  return {
    destroy: () => player.destroy(),
    update(component) {
      latest = component;
      const message = JSON.parse(new TextDecoder().decode(component.data));
      pending = pending.filter((action) => action.number > message.head.done);
      const restarted = page !== message.head.page;
      page = message.head.page;
      if (restarted && pending.length) post();
      const wanted = player.receive(message);
      player.root.setAttribute("aria-busy", wanted || pending.length > 0);
      if (!wanted || pending.length) return;
      host.send({ do: "resend", held: [...player.bodies.keys()] });
    },
  };
}
