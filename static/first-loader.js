// Says so if the page's first program does not start, since that program draws every other message.
{
  const STALL_MS = 45_000;
  const offerRetry = (message) => {
    const notice = document.getElementById("starting");
    if (!notice) return;
    const retry = Object.assign(document.createElement("button"), { textContent: "Try again" });
    retry.addEventListener("click", async () => {
      // Past the HTTP cache, which may hold the broken file.
      const links = [...document.querySelectorAll("head > link[href]")];
      const again = (link) => fetch(link.href, { cache: "reload", signal: AbortSignal.timeout(STALL_MS) });
      await Promise.allSettled(links.map(async (link) => (await again(link)).blob()));
      location.reload();
    });
    notice.classList.add("trouble");
    notice.setAttribute("role", "alert");
    notice.replaceChildren(message, retry);
  };
  const failed = () => offerRetry("The page could not be loaded: its program did not arrive whole.");
  // In the capturing phase, since a script's own error does not bubble.
  addEventListener("error", (event) => event.target instanceof HTMLLinkElement || failed(), true);
  addEventListener("unhandledrejection", failed);
  setTimeout(() => document.querySelector("#starting.trouble") ?? offerRetry("The page is slow to arrive."), STALL_MS);
}
