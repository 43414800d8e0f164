// The host inside Streamlit. A rerun can be cut short, so it is given all unconfirmed actions each time.
import { connectSession } from "./host.js";

const ONCE = ".stButton, [role=option]";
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

export function connect(parent, Plotly, fetchParts) {
  let latest = null;
  let theme = "auto";
  const { player, resend, update, destroy } = connectSession(parent, Plotly, {
    deliver: (actions) => latest.setStateValue("actions", actions),
    dark: () => isDark(parent),
    once: ONCE,
    fetchParts,
  });

  function followTheme() {
    if (player.state.theme === theme) return;
    theme = player.state.theme;
    setStreamlitTheme(theme);
  }

  const app = parent.closest(".stApp");
  // The session may have ended while the connection was down. Asking now finds that out before a change is lost.
  const connection = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && resend());
  const style = new MutationObserver(followTheme);
  if (app) connection.observe(app, { attributeFilter: ["data-test-connection-state"] });
  style.observe(player.root, { attributeFilter: ["style"] });

  return {
    destroy() {
      connection.disconnect();
      style.disconnect();
      destroy();
    },
    update(component) {
      latest = component;
      update(JSON.parse(new TextDecoder().decode(component.data)));
    },
  };
}
