// The static site's page: it shows a precomputed picture at once, and then whatever Python answers.
import { connectSession } from "../../views/web/host.js";
import { startPython } from "./python.js";
import { sidebar } from "./sidebar.js";

const { body, documentElement } = document;
const [runtime, app] = [body.dataset.runtime, body.dataset.app].map((folder) => new URL(folder, location).href);
const query = location.search.slice(1);
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const bars = document.querySelectorAll("#working progress, #waiting progress");

// Without it, the page just waits for Python.
async function precomputed() {
  const name = new Map(Object.entries(JSON.parse(body.dataset.openings))).get(query);
  try {
    return name ? await (await fetch(app + name)).json() : null;
  } catch {
    return null;
  }
}

// Loading Python would take the processor from the first picture. A hidden tab has no frames to wait for.
function firstFrames() {
  return new Promise((resolve) => {
    if (document.hidden) resolve();
    document.addEventListener("visibilitychange", resolve);
    requestAnimationFrame(() => requestAnimationFrame(resolve));
  });
}

function addFolding() {
  const button = document.querySelector("#fold");
  const narrow = matchMedia("(max-width: 760px), (max-height: 500px)");
  const fold = (folded) => {
    body.classList.toggle("folded", folded);
    button.setAttribute("aria-expanded", !folded);
  };
  button.addEventListener("click", () => fold(!body.classList.contains("folded")));
  narrow.addEventListener("change", () => fold(narrow.matches));
  document.querySelector("main").addEventListener("pointerdown", () => narrow.matches && fold(true));
  fold(narrow.matches);
}

// A bar without a value only shows that work goes on.
function showProgress(share) {
  for (const bar of bars) {
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  }
}

function fail(cause) {
  body.dataset.python = "failed";
  body.dataset.failure = cause;
}

// Browsers allow this on https and on localhost.
async function keepForOffline() {
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
  body.dataset.offline = "ready";
}

function show({ message, controls }) {
  const isFirst = !link.player.head;
  showProgress(0);
  link.update(message);
  body.classList.toggle("drawn", Boolean(link.player.head));
  // An answer to an earlier change would put back what the visitor has changed since.
  if (isFirst || !link.player.waiting) showControls(controls);
}

function showAnswer(answer) {
  if (body.dataset.python === "starting") keepForOffline().catch(() => (body.dataset.offline = "unavailable"));
  body.dataset.python = "ready";
  show(answer);
}

addFolding();
if (!window.Plotly) {
  fail("loading");
  throw new Error("Plotly did not load.");
}
const [opening] = await Promise.all([precomputed(), document.fonts.load('1em "gdviz sans"').catch(() => {})]);
const deliver = startPython(
  { runtime, app, query, url: location.origin + location.pathname, held: Object.keys(opening?.message.bodies ?? {}) },
  { answer: showAnswer, progress: (share) => share > 0 && showProgress(share), failure: fail },
  opening && firstFrames(),
);
const link = connectSession(document.querySelector("main"), window.Plotly, {
  deliver,
  dark: () => systemIsDark.matches,
  once: "#controls button",
});
const showControls = sidebar(document.querySelector("#controls"), (id, value) =>
  link.player.send({ do: "set", id, value }),
);

// The player decides between light and dark, and knows when an answer is awaited. The rest of the page follows.
function followPlayer() {
  const { root } = link.player;
  documentElement.style.colorScheme = root.style.colorScheme;
  body.classList.toggle("busy", root.getAttribute("aria-busy") === "true");
}
new MutationObserver(followPlayer).observe(link.player.root, { attributeFilter: ["style", "aria-busy"] });
systemIsDark.addEventListener("change", () => link.player.update());
if (opening) show(opening);
else showProgress(0); // until now the bar stood still, since moving it slows the loading of Plotly
