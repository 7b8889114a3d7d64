// Says how many hits are ticked, and lets only two to four be compared. The server checks this too.
function count() {
  const button = document.querySelector("#compare button");
  if (!button) return;
  const boxes = [...document.querySelectorAll("#compare [name=hit]")];
  const ticked = boxes.filter((box) => box.checked).length;
  for (const box of boxes) box.disabled = ticked >= 4 && !box.checked;
  button.textContent = ticked < 2 ? "Compare" : `Compare ${ticked} hits`;
}

document.addEventListener("change", count);
addEventListener("pageshow", count);
