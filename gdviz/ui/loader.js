// Loads the player and Plotly from this server, once, and then passes each message on. Python defines STYLES.
// It runs twice: from the page's head, to begin early, and then as the code of the component.

const address = (path) => `${location.origin}${location.pathname.replace(/\/?$/, "/")}_gdviz/${path}`;

// After the head, since Streamlit goes on adding styles there, and the player's must follow them.
function fetched(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.documentElement.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

async function load() {
  const [, { connect }] = await Promise.all([
    fetched("script", { src: address("files/plotly.min.js") }),
    import(address("files/streamlit.js")),
    ...STYLES.map((name) => fetched("link", { rel: "stylesheet", href: address(`files/${name}`) })),
  ]);
  const { Plotly } = window;
  return (parent) => connect(parent, Plotly, (page) => fetch(address(`parts/${page}`)));
}

window.gdvizLoaded ??= load();

export default function (component) {
  const parent = component.parentElement;
  parent.gdviz ??= window.gdvizLoaded.then((connect) => connect(parent));
  parent.gdviz.then((link) => link.update(component));
  return () => {
    if (parent.isConnected) return; // Streamlit also cleans up a call that a newer message has overtaken
    parent.gdviz?.then((link) => link.destroy());
    parent.gdviz = null;
  };
}
