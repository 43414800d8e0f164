// What every host with a Python session does. Actions are numbered and repeated until Python confirms them.
import { guardDoubleClicks, provideClipboard, saveFile, writeAddress } from "./browser.js";
import { hasKeptWork, workKeeper } from "./keeping.js";
import { penaltySliders } from "./penalty.js";
import { Player } from "./player.js";
import { keptEntries, keptItems, keptTyping } from "./store.js";

const BACKGROUND_ACTIONS = ["resend", "send_items", "downloaded", "forgotten"]; // actions that change nothing on the stage

// `deliver` takes all unconfirmed actions to Python, and each message from there goes to `update`.
// `dark()` is the page's own theme, and `once` selects the page's buttons that a double click presses once.
// A crowded server gives the slow parts through `fetchParts`.
export function connectSession(parent, Plotly, { deliver, dark, once, fetchParts }) {
  let pending = [];
  let count = Date.now(); // above any number from before a remount
  let page = null; // the name of the session
  let query = location.search.slice(1);
  let restoring = false; // until a new session has been given the visitor's work
  let unshown = {}; // the bodies of messages that came meanwhile
  let lacksParts = false;
  let fetching = false;
  let addressLags = false;

  const isPending = (name) => pending.some((action) => action.do === name);
  const showBusy = () => {
    const busy = restoring || keeper.busy || lacksParts || addressLags || pending.length > 0;
    player.root.setAttribute("aria-busy", Boolean(busy));
  };
  const post = () => {
    if (restoring && !isPending("restore")) return;
    deliver(pending.map((action) => ({ ...action, page })));
  };
  const host = {
    online: true,
    dark,
    get waiting() {
      return pending.some((action) => !BACKGROUND_ACTIONS.includes(action.do));
    },
    send(action) {
      pending.push({ ...action, number: ++count });
      showBusy();
      post();
    },
  };
  const player = new Player(parent, Plotly, host);
  const penalties = penaltySliders(host);
  player.root.querySelector(".gd-controls").before(penalties.node);
  const resend = () => host.send({ do: "resend", held: [...player.bodies.keys()] });
  const sendOnce = (action) => isPending(action.do) || host.send(action);
  const alive = new AbortController();
  const keeper = workKeeper(player, { send: sendOnce, onStored: showBusy, signal: alive.signal });

  // The answer is for the scene at the time of this visitor's turn, so one request at a time is enough.
  async function fetchSlowParts() {
    if (fetching) return;
    fetching = true;
    const asked = player.head;
    const bodies = await fetchParts(page)
      .then((response) => response.json())
      .catch(() => null);
    fetching = false;
    if (bodies) lacksParts = player.receive({ head: player.head, bodies });
    const hasMovedOn = player.head !== asked;
    askForParts(hasMovedOn);
    showBusy();
  }

  // While an action is on its way, its answer will tell what is lacking then.
  function askForParts(mayFetch) {
    if (!lacksParts || pending.length) return;
    if (mayFetch && player.head.crowded) fetchSlowParts();
    else resend();
  }

  async function restore(restarted) {
    restoring = restarted || hasKeptWork();
    if (!restoring) return;
    const [entries, typing] = [keptEntries(), keptTyping()];
    const items = await keptItems(entries).catch(() => ({}));
    const others = pending.filter((action) => action.do !== "restore");
    const first = { do: "restore", query, entries, items, typing };
    pending = [first, ...others].map((action) => ({ ...action, number: ++count }));
    post();
  }

  guardDoubleClicks(`${once}, [data-view=data]`, alive.signal);
  provideClipboard();

  return {
    player,
    resend,
    destroy() {
      alive.abort();
      player.destroy();
    },
    update({ head, bodies }) {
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
      penalties.show(head.penalties);
      if (!restoring) {
        query = head.query;
        addressLags = writeAddress(query, () => {
          addressLags = false;
          showBusy();
        });
        keeper.save(head);
        if (head.download && !isPending("downloaded")) {
          saveFile(head.download);
          host.send({ do: "downloaded", id: head.download.id });
        }
        // After a restore this also replaces the posted actions, which Streamlit would send with every change.
        if (restored) resend();
        else askForParts(player.head === head); // the player takes a head once it has all but the slow parts
      }
      showBusy();
    },
  };
}
