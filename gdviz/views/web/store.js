// The visitor's work, kept in their own browser. Python decides what it holds; see session/keeping.py.
// Small entries live in localStorage, one for each slot and tab. The large items that they name live in IndexedDB.

const NAME = `gdviz ${location.pathname}`;
const TYPING = `${NAME} typing`;
const TABS = 6; // so many tabs keep their own entries

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database = null;

// Runs `work` on the items, and gives its result once the changes are on disk.
async function withItems(work) {
  const upgrade = (event) => event.target.result.createObjectStore("items");
  database ??= finished(Object.assign(indexedDB.open(NAME), { onupgradeneeded: upgrade }));
  const transaction = (await database).transaction("items", "readwrite");
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [result] = await Promise.all([work(transaction.objectStore("items")), committed]);
  return result;
}

function thisTab() {
  sessionStorage[NAME] ??= String(Math.random());
  return sessionStorage[NAME];
}

// By slot, the entries of each tab, with the latest change first.
function readSlots() {
  try {
    return JSON.parse(localStorage[NAME] ?? "{}");
  } catch {
    return {}; // a browser may forbid storage
  }
}

// This tab's entries. A new tab gets the latest of any tab.
export function keptEntries() {
  const own = (records) => records.find((record) => record.tab === thisTab()) ?? records[0];
  return Object.fromEntries(Object.entries(readSlots()).map(([slot, records]) => [slot, own(records).entry]));
}

export function keptItems(entries) {
  const keys = Object.values(entries).flatMap((entry) => entry?.items ?? []);
  return withItems(async (store) => {
    const contents = await Promise.all(keys.map((key) => finished(store.get(key))));
    return Object.fromEntries(keys.map((key, i) => [key, contents[i]]));
  });
}

function write(slots, slot, entry) {
  const records = slots[slot] ?? [];
  const same = (record) => JSON.stringify(record?.entry ?? null) === JSON.stringify(entry);
  const others = records.filter((record) => record.tab !== thisTab());
  const own = records.find((record) => record.tab === thisTab());
  if (own ? same(own) : !entry) return;
  slots[slot] = [{ tab: thisTab(), entry }, ...others].slice(0, TABS);
}

// Keeps each entry whose items are all here, and returns the keys of those that are not.
export function keep(entries, items = {}) {
  return withItems(async (store) => {
    for (const [key, content] of Object.entries(items)) store.put(content, key);
    const held = await finished(store.getAllKeys());
    const lacking = (entry) => (entry?.items ?? []).filter((key) => !held.includes(key));
    const slots = readSlots();
    for (const [slot, entry] of Object.entries(entries)) if (!lacking(entry).length) write(slots, slot, entry);
    if (Object.keys(slots).length) localStorage[NAME] = JSON.stringify(slots);
    const named = [
      ...Object.values(slots).flatMap((records) => records.map(({ entry }) => entry)),
      ...Object.values(entries),
    ];
    const used = named.flatMap((entry) => entry?.items ?? []);
    for (const key of held) if (!used.includes(key)) store.delete(key);
    return Object.values(entries).flatMap(lacking);
  });
}

// Text that has not left its field is not in Python yet. This tab keeps it, by the label of the field.
export function keepTyping(typing) {
  try {
    sessionStorage[TYPING] = JSON.stringify(typing);
  } catch {} // a browser may forbid storage
}

export function keptTyping() {
  try {
    return JSON.parse(sessionStorage[TYPING] ?? "{}");
  } catch {
    return {};
  }
}

export function forget() {
  localStorage.removeItem(NAME);
  return withItems((store) => finished(store.clear()));
}
