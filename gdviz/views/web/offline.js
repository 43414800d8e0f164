// The host for an exported file: every page of it was computed beforehand, and there is no server to ask.
import { element, fromBase64 } from "./dom.js";
import { Player } from "./player.js";

const SLIDE_KEYS = { PageDown: "next", PageUp: "prev" };

// The text in one of the file's script elements, which holds it as gzip in base64.
function unzipped(id) {
  const bytes = fromBase64(document.getElementById(id).textContent);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Once the frame has the focus, it gets the clicker's keys. reveal.js, which Quarto uses, takes these messages.
function passKeysToSlides() {
  document.addEventListener("keydown", ({ key }) => {
    if (SLIDE_KEYS[key]) window.parent.postMessage(JSON.stringify({ method: SLIDE_KEYS[key] }), "*");
  });
}

// With a view's name after the # of its address, the page shows that view alone, for a frame in a slide.
export async function open(parent) {
  const [plotly, bodies] = await Promise.all(["plotly", "bodies"].map(unzipped));
  document.head.append(element("script", {}, plotly));
  const heads = JSON.parse(document.getElementById("heads").textContent);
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
  const player = new Player(parent, window.Plotly, host);
  const embedded = location.hash.slice(1);
  if (Object.hasOwn(player.views, embedded) && !heads[0].lesson) {
    heads[0].view.enlarged = embedded;
    heads[0].view.panel = null;
    player.root.classList.add("gd-embedded");
    passKeysToSlides();
  }
  player.receive({ head: heads[0], bodies: JSON.parse(bodies) });
  return player;
}
