// The page's end of the worker in which Python runs.

// `on` has a function for each thing that the worker says: answer, progress and failure.
// Python begins to load when the promise `mayStart` is fulfilled.
export function startPython(start, on, mayStart) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  let ticket = null; // a blob's address, which stays valid while the last message is the newest
  let lastSent = 0;

  // Revoking the last ticket is what makes long work give way; see worker.js.
  async function post(message) {
    await mayStart;
    const outdated = ticket;
    ticket = URL.createObjectURL(new Blob(["wanted"]));
    worker.postMessage({ ...message, ticket });
    if (outdated) URL.revokeObjectURL(outdated);
  }

  worker.addEventListener("error", () => on.failure("loading"));
  worker.addEventListener("message", ({ data }) => {
    if (data.answer) on.answer(JSON.parse(new TextDecoder().decode(data.answer)));
    else if (data.failure) on.failure(data.failure);
    else on.progress(data.progress);
  });
  post({ ...start, actions: [] });

  // A worker loses nothing, so each action is sent once.
  return (pending) => {
    const actions = pending.filter((action) => action.number > lastSent);
    if (!actions.length) return;
    lastSent = actions.at(-1).number;
    post({ actions });
  };
}
