// Loads the player and Plotly from this server, once, and then passes each message on. Python defines FOLDERS and STYLES.

function address(folder, file) {
  return `${location.origin}${location.pathname.replace(/\/?$/, "/")}component/${folder}/${file}`;
}

function fetched(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

async function load() {
  const [player, plotly] = FOLDERS;
  const [{ connect }] = await Promise.all([
    import(address(player, "streamlit.js")),
    fetched("script", { src: address(plotly, "plotly.min.js") }),
    ...STYLES.map((name) => fetched("link", { rel: "stylesheet", href: address(player, name) })),
  ]);
  const { Plotly } = window;
  return (parent) => connect(parent, Plotly);
}

export default function (component) {
  const parent = component.parentElement;
  window.gdvizLoaded ??= load();
  parent.gdviz ??= window.gdvizLoaded.then((connect) => connect(parent));
  parent.gdviz.then((link) => link.update(component));
  return () => {
    if (parent.isConnected) return; // Streamlit also cleans up a call that a newer message has overtaken
    parent.gdviz?.then((link) => link.destroy());
    parent.gdviz = null;
  };
}
