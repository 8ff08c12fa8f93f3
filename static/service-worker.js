// Online, each file is checked with the server, so a new deployment replaces the old one whole.
// Offline, each comes from the copy that the interface keeps (web/src/bin/interface/offline.rs).
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const wantsServer = request.destination === "" && ["no-store", "no-cache"].includes(request.cache);
  if (wantsServer) return;
  const kept = (address) => caches.match(address, { ignoreVary: true });
  const offline = async () =>
    (await kept(request.url)) ?? (request.mode === "navigate" ? await kept(self.registration.scope) : null) ?? Response.error();
  event.respondWith(fetch(request, { cache: "no-cache" }).catch(offline));
});
