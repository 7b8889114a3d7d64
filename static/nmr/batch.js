// Keeps the page of an unfinished batch current, without moving the keyboard's focus.
function refresh(shown, latest) {
  if (shown.textContent === latest.textContent) return;
  const focused = shown.contains(document.activeElement) ? document.activeElement : null;
  shown.replaceChildren(...latest.childNodes);
  const isTheSame = (each) => each.localName === focused.localName && each.href === focused.href;
  if (focused) [...shown.querySelectorAll("a, button")].find(isTheSame)?.focus({ preventScroll: true });
}

async function poll(delay) {
  try {
    const response = await fetch(location.href);
    if (response.status === 404) return location.reload();
    if (response.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      page.querySelectorAll("noscript").forEach((each) => each.remove());
      document.querySelectorAll("[data-live]").forEach((shown) => refresh(shown, page.getElementById(shown.id)));
      document.querySelector(".batch-head").className = page.querySelector(".batch-head").className;
      if (!page.querySelector("[data-pending]")) return;
    }
  } catch {
    // The server may be restarting. The batch is safe in its queue.
  }
  setTimeout(poll, delay, Math.min(delay * 1.5, 3000));
}

setTimeout(poll, 200, 400);
