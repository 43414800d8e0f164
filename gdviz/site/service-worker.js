// Written by gdviz site, which lists FILES above. It keeps the site for visits without a network.
const { scope } = registration;
const CACHE = `gdviz ${scope}`;
const PAGE_WAIT = 3000; // milliseconds that a poor connection gets before the kept page is shown
const addresses = FILES.map((file) => new URL(file, scope).href);

// A file's address changes with its content, so one that is already kept is up to date.
async function keepAll() {
  const cache = await caches.open(CACHE);
  await Promise.all(addresses.map(async (address) => (await cache.match(address)) ?? cache.add(address)));
  const page = await fetch(new URL("index.html", scope), { cache: "no-cache" });
  if (!page.ok) throw new Error("The page could not be kept.");
  await cache.put(scope, new Response(page.body, page)); // a copy, since a redirected answer cannot open a page
  await skipWaiting();
}

async function dropOthers() {
  const cache = await caches.open(CACHE);
  for (const { url } of await cache.keys()) if (url !== scope && !addresses.includes(url)) await cache.delete(url);
  await clients.claim();
}

const kept = (address) => caches.match(address, { cacheName: CACHE, ignoreVary: true });

// The network comes first, so that a newly published site shows at once.
async function page(request) {
  const fresh = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PAGE_WAIT));
  const answer = await Promise.race([fresh, late]).catch(() => null);
  return answer?.ok ? answer : ((await kept(scope)) ?? fresh);
}

addEventListener("install", (event) => event.waitUntil(keepAll()));
addEventListener("activate", (event) => event.waitUntil(dropOthers()));
addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  if ([scope, `${scope}index.html`].includes(address)) event.respondWith(page(event.request));
  else if (addresses.includes(address))
    event.respondWith(kept(address).then((answer) => answer ?? fetch(event.request)));
});
