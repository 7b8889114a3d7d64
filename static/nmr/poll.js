// Keeps the page of an unfinished search current, and swaps in the outcome when there is one.
async function poll(delay) {
  try {
    const response = await fetch(location.href);
    if (response.ok || response.status === 404) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const shown = document.getElementById("progress");
      const latest = page.getElementById("progress");
      document.title = page.title;
      if (!latest) {
        document.querySelector("main").replaceWith(page.querySelector("main"));
        return;
      }
      // A screen reader announces every change, so make none without news.
      if (shown.textContent !== latest.textContent) shown.replaceChildren(...latest.childNodes);
    }
  } catch {
    // The server may be restarting. The search is safe in its queue.
  }
  setTimeout(poll, delay, Math.min(delay * 1.5, 2000));
}

poll(100);
