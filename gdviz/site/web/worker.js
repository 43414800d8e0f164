// Runs site/worker.py in Pyodide. The page sends the start and then actions, and gets answers and progress.
const NEWER_MESSAGE_WAIT = 20; // milliseconds for the message that overtook some work to arrive

let start = null; // the first message
let python = null; // the Worker of worker.py
let pyodide = null;
let ticket = null; // an address that the page revokes when it sends something newer
let running = false;
const actions = [];

class LoadingError extends Error {}

function failedToLoad(cause) {
  throw new LoadingError(String(cause), { cause });
}

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

async function load({ runtime, app }) {
  const [loaded, plotly, ...archives] = await Promise.all([
    loadRuntime(runtime),
    download(`${runtime}plotly.min.js`),
    download(`${runtime}libraries.zip`),
    download(`${app}gdviz.zip`),
  ]);
  const packages = loaded.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) loaded.unpackArchive(archive, "zip", { extractDir: packages });
  loaded.FS.mkdirTree(`${packages}/plotly/package_data`);
  loaded.FS.writeFile(`${packages}/plotly/package_data/plotly.min.js`, plotly);
  return loaded;
}

async function loadRuntime(runtime) {
  const modules = ["pyodide.js", "pyodide.asm.js"].map((name) => import(runtime + name));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(modules);
  // If Pyodide cannot fetch or compile its WebAssembly, it only warns, and waits for ever.
  return new Promise((resolve, reject) => {
    console.warn = (warning) => warning instanceof Error && reject(warning);
    loadPyodide({ indexURL: runtime, createPyodideModule }).then(resolve, reject);
  });
}

// If the download fails, the work is refused with a notice. Work that is `vital` fails instead, so that a
// reload still finds the link and the visitor's data.
async function withSympy(work, vital = false) {
  try {
    return work();
  } catch (error) {
    if (error.type !== "SympyNeeded") throw error;
  }
  const archive = await download(`${start.runtime}sympy.zip`).catch(vital ? failedToLoad : () => null);
  if (archive) {
    pyodide.FS.writeFile("/lib/sympy.zip", archive);
    pyodide.runPython("import sys; sys.path.append('/lib/sympy.zip')");
  }
  const finder = pyodide.pyimport("gdviz.site.worker").SympyOnDemand;
  finder.failed = !archive;
  try {
    return work();
  } finally {
    finder.failed = false;
  }
}

// No message arrives while Python runs, and shared memory needs headers that a plain file server does not send.
// But a worker can ask, without waiting, whether a blob's address has been revoked.
function isWanted() {
  if (!ticket) return true;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

// Python tells its progress, and learns whether to go on.
function report(progress) {
  postMessage({ progress });
  return isWanted();
}

async function receive(action) {
  const file = action.value instanceof File ? action.value : null;
  // One byte past the limit is enough for Python to refuse a file.
  const limit = file && pyodide.pyimport("gdviz.limits").FILE_BYTES + 1;
  const content = file ? new Uint8Array(await file.slice(0, limit).arrayBuffer()) : undefined;
  const json = JSON.stringify(file ? { ...action, value: file.name } : action);
  await withSympy(() => python.receive(json, report, content), action.do === "restore");
}

async function answer() {
  const bytes = await withSympy(() => python.answer(report));
  const json = bytes.toJs();
  bytes.destroy();
  postMessage({ answer: json }, [json.buffer]);
}

// Returns whether it has answered, and not given way to a newer message.
async function catchUp() {
  try {
    while (actions.length) await receive(actions.shift());
    await answer();
    return true;
  } catch (error) {
    if (error.type !== "Overtaken") throw error;
    ticket = null;
    await new Promise((resolve) => setTimeout(resolve, NEWER_MESSAGE_WAIT));
    return false;
  }
}

async function run() {
  running = true;
  if (!python) {
    pyodide = await load(start).catch(failedToLoad);
    const module = pyodide.pyimport("gdviz.site.worker");
    python = await withSympy(() => module.start(start.query, start.url, JSON.stringify(start.held)), true);
  }
  let hasAnswered = false;
  while (!hasAnswered || actions.length) hasAnswered = await catchUp();
  running = false;
}

addEventListener("message", ({ data }) => {
  start ??= data;
  ticket = data.ticket;
  actions.push(...data.actions);
  if (running) return;
  run().catch((error) => {
    console.error(error);
    postMessage({ failure: error instanceof LoadingError ? "loading" : "running" });
  });
});
