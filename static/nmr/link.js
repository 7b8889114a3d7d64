// Pointing at a peak, row or atom lights up the others. All of them name their peaks in `data-peaks`.

let shown = null;

function light(event) {
  const source = event.target.closest?.("[data-peaks]");
  if (source === shown) return;
  shown = source;
  const keys = source?.dataset.peaks.split(" ") ?? [];
  for (const each of document.querySelectorAll("[data-peaks]")) {
    each.classList.toggle("lit", each.dataset.peaks.split(" ").some((key) => keys.includes(key)));
  }
  if (source && !source.matches("tr")) reveal(document.querySelector("tr.lit"));
}

// Scrolls the table alone: moving the page would take the peak from under the pointer.
function reveal(row) {
  const frame = row?.closest(".scroller");
  if (!frame) return;
  const [inner, outer] = [row.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (inner.top < outer.top + 2 * inner.height || inner.bottom > outer.bottom) {
    frame.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

// A table is one stop for the Tab key; the arrow keys move within it.
function step(event) {
  const { previousElementSibling: ArrowUp, nextElementSibling: ArrowDown } = event.target;
  const next = { ArrowUp, ArrowDown }[event.key];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

for (const row of document.querySelectorAll("tr[data-peaks]")) {
  row.tabIndex = row.previousElementSibling ? -1 : 0;
  row.addEventListener("keydown", step);
}
// Not pointerover: it also fires when the keyboard scrolls the page under a resting mouse.
for (const type of ["pointermove", "pointerdown", "focusin"]) document.addEventListener(type, light);
