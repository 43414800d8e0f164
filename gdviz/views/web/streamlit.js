// The host inside Streamlit. Actions are numbered and repeated until Python confirms them, as a rerun can be cut short.
import { guardDoubleClicks, provideClipboard, saveFile, writeAddress } from "./browser.js";
import { Player } from "./player.js";
import { forget, keep, keptEntries, keptItems } from "./store.js";

const CHORES = ["resend", "send_items", "downloaded", "forgotten"]; // actions that change nothing on the stage
const ONCE = ".stButton, [role=option], [data-view=data]";
const DARK = "(prefers-color-scheme: dark)";
const systemMedia = window.matchMedia.bind(window);

function isDark(node) {
  const [red, green, blue] = getComputedStyle(node.closest(".stApp") ?? document.body)
    .backgroundColor.match(/[\d.]+/g)
    .map(Number);
  return red + green + blue < 384;
}

// Streamlit has no call that sets its theme. It asks the system again after printing, so we answer for the system.
function setStreamlitTheme(theme) {
  const answer = theme === "dark" ? "all" : "not all";
  window.matchMedia = (query) => systemMedia(query === DARK && theme !== "auto" ? answer : query);
  window.dispatchEvent(new Event("afterprint"));
}

export function connect(parent, Plotly) {
  let pending = [];
  let count = Date.now(); // above any number from before a remount
  let latest = null;
  let page = null; // the name of the session
  let query = location.search.slice(1);
  let restoring = false; // until a new session has been given the visitor's work
  let unshown = {}; // the bodies of messages that came meanwhile
  let storing = 0;
  let lacksParts = false;
  let theme = "auto";

  const isPending = (name) => pending.some((action) => action.do === name);
  const showBusy = () =>
    player.root.setAttribute("aria-busy", Boolean(restoring || storing || lacksParts || pending.length));
  const post = () => {
    if (restoring && !isPending("restore")) return;
    latest.setStateValue(
      "actions",
      pending.map((action) => ({ ...action, page })),
    );
  };
  const host = {
    online: true,
    dark: () => isDark(parent),
    get waiting() {
      return pending.some((action) => !CHORES.includes(action.do));
    },
    send(action) {
      pending.push({ ...action, number: ++count });
      showBusy();
      post();
    },
  };
  const player = new Player(parent, Plotly, host);
  const resend = () => host.send({ do: "resend", held: [...player.bodies.keys()] });
  const sendOnce = (action) => isPending(action.do) || host.send(action);

  async function restore(restarted) {
    const entries = keptEntries();
    restoring = restarted || Object.values(entries).some(Boolean);
    if (!restoring) return;
    const items = await keptItems(entries).catch(() => ({}));
    const others = pending.filter((action) => action.do !== "restore");
    pending = [{ do: "restore", query, entries, items }, ...others].map((action) => ({ ...action, number: ++count }));
    post();
  }

  async function store({ kept, items, forget: forgetting }) {
    if (!forgetting && !Object.values(kept).some(Boolean) && !Object.values(keptEntries()).some(Boolean)) return;
    storing += 1;
    try {
      if (forgetting) {
        await forget();
        sendOnce({ do: "forgotten" });
      }
      const keys = await keep(kept, items);
      if (keys.length) sendOnce({ do: "send_items", keys });
    } catch {
      if (!store.failed)
        player.tell("This browser cannot keep your work, so a reload would lose it. Save it as a file.");
      store.failed = true;
    }
    storing -= 1;
    showBusy();
  }

  function followTheme() {
    if (player.state.theme === theme) return;
    theme = player.state.theme;
    setStreamlitTheme(theme);
  }

  const alive = new AbortController();
  const app = parent.closest(".stApp");
  // The session may have ended while the connection was down. Asking now finds that out before a change is lost.
  const connection = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && resend());
  const style = new MutationObserver(followTheme);
  if (app) connection.observe(app, { attributeFilter: ["data-test-connection-state"] });
  style.observe(player.root, { attributeFilter: ["style"] });
  guardDoubleClicks(ONCE, alive.signal);
  provideClipboard();

  return {
    destroy() {
      alive.abort();
      connection.disconnect();
      style.disconnect();
      player.destroy();
    },
    update(component) {
      latest = component;
      const { head, bodies } = JSON.parse(new TextDecoder().decode(component.data));
      const isNew = page !== head.page;
      const restarted = isNew && page !== null;
      page = head.page;
      if (isNew) restore(restarted);
      const restored = !isNew && pending.some((action) => action.do === "restore" && action.number <= head.done);
      pending = pending.filter((action) => action.number > head.done);
      if (restored) restoring = false;
      Object.assign(unshown, bodies);
      // Without the visitor's work, a new session may show an older scene or ask for a file that is on its way.
      if (restoring && (player.head || head.notices.some((notice) => notice.error))) return showBusy();
      lacksParts = player.receive({ head, bodies: unshown });
      unshown = {};
      if (!restoring) {
        query = head.query;
        writeAddress(query);
        store(head);
        if (head.download && !isPending("downloaded")) {
          saveFile(head.download);
          host.send({ do: "downloaded" });
        }
        // After a restore this also replaces the posted actions, which Streamlit would send with every change.
        if (restored || (lacksParts && !pending.length)) resend();
      }
      showBusy();
    },
  };
}
