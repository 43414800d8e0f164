// The host inside Streamlit. Actions are numbered and repeated until Python confirms them, as a rerun can be cut short.
import { download } from "./dom.js";
import { Player } from "./player.js";

const ADDRESS_AFTER = 300; // milliseconds; Safari allows 100 changes of the address in ten seconds

function isDark(node) {
  const [red, green, blue] = getComputedStyle(node.closest(".stApp") ?? document.body)
    .backgroundColor.match(/[\d.]+/g)
    .map(Number);
  return red + green + blue < 384;
}

export function connect(parent, Plotly) {
  let pending = [];
  let count = Date.now(); // above any number from before a remount
  let [latest, page, query, addressTimer] = [null, null, null, null];
  const numbered = (action) => ({ ...action, number: ++count });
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
      pending.push(numbered(action));
      player.root.setAttribute("aria-busy", true);
      post();
    },
  };
  const player = new Player(parent, Plotly, host);

  // A lone change is written at once, and a burst of them when it ends.
  function writeAddress() {
    const write = () => location.search === `?${query}` || history.replaceState(null, "", `?${query}`);
    if (!addressTimer) write();
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
      addressTimer = null;
      write();
    }, ADDRESS_AFTER);
  }

  function save({ name, content }) {
    if (pending.some((action) => action.do === "downloaded")) return;
    download(new Blob([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))]), name);
    host.send({ do: "downloaded" });
  }

  return {
    destroy: () => player.destroy(),
    update(component) {
      latest = component;
      const message = JSON.parse(new TextDecoder().decode(component.data));
      const { head } = message;
      const restarted = page !== null && page !== head.page;
      page = head.page;
      if (restarted) {
        pending = [{ do: "open_address", query }, ...pending].map(numbered);
        post();
      }
      pending = pending.filter((action) => action.number > head.done);
      if (pending.some((action) => action.do === "open_address")) return;
      query = head.query;
      writeAddress();
      if (head.download) save(head.download);
      const wanted = player.receive(message);
      player.root.setAttribute("aria-busy", wanted || pending.length > 0);
      if (wanted && !pending.length) host.send({ do: "resend", held: [...player.bodies.keys()] });
    },
  };
}
