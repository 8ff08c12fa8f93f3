// Says so if the page's first program does not start, since that program draws every other message.
{
  const STALL_MS = 45_000;
  // Past the HTTP cache, which may hold the broken file. The preview asks for this too, by an event.
  const reloadAfresh = async () => {
    const links = [...document.querySelectorAll("head > link[href]")].map((link) => link.href);
    const scripts = performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => name.endsWith(".js"));
    const again = (address) => fetch(address, { cache: "reload", signal: AbortSignal.timeout(STALL_MS) });
    await Promise.allSettled([...new Set([...links, ...scripts])].map(async (address) => (await again(address)).blob()));
    location.reload();
  };
  addEventListener("reload-afresh", reloadAfresh);
  const offerRetry = (message) => {
    const notice = document.getElementById("starting");
    if (!notice) return;
    const retry = Object.assign(document.createElement("button"), { textContent: "Try again" });
    retry.addEventListener("click", reloadAfresh);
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
