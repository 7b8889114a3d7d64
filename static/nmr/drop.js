// Lets files and whole folders be dropped on the form. A browser sends no folder names with a file, so they go
// in the hidden field `paths`. Without this script, the plain file input still works.
const zone = document.querySelector(".drop");
const input = zone.querySelector("[name=files]");
const folderInput = zone.querySelector("[webkitdirectory]");
const status = zone.querySelector("[role=status]");
const clear = zone.querySelector(".clear");
const maxFiles = Number(zone.dataset.maxFiles);
const maxBytes = Number(zone.dataset.maxBytes);
const chosen = new Map(); // files by path

function show(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}

function add(entries) {
  const all = [...chosen.values(), ...entries.map(([, file]) => file)];
  const bytes = all.reduce((sum, file) => sum + file.size, 0);
  const refused = all.length > maxFiles || bytes > maxBytes;
  if (!refused) keepApart(entries).forEach(([path, file]) => chosen.set(path, file));
  const transfer = new DataTransfer();
  chosen.forEach((file) => transfer.items.add(file));
  input.files = transfer.files;
  zone.querySelector("[name=paths]").value = JSON.stringify([...chosen.keys()]);
  clear.hidden = !chosen.size;
  const names = [...new Set([...chosen.keys()].map(topOf))].join(", ");
  if (refused) show(`That was not added: the limits are ${maxBytes / 1e6} MB and ${maxFiles} files.`, true);
  else show(chosen.size ? `${names} (${chosen.size} file${chosen.size > 1 ? "s" : ""})` : "");
}

function topOf(path) {
  return path.split("/")[0];
}

// A second folder named "10" is another experiment, not more files of the first.
function keepApart(entries) {
  const taken = new Set([...chosen.keys()].map(topOf));
  return entries.map(([path, file]) => {
    let renamed = path;
    for (let n = 2; taken.has(topOf(renamed)); n++) renamed = `(${n}) ${path}`;
    return [renamed, file];
  });
}

async function collect(entry, found) {
  if (entry.isFile) {
    found.push([entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]);
    return;
  }
  const reader = entry.createReader();
  let batch;
  while (found.length <= maxFiles && (batch = await new Promise((...settle) => reader.readEntries(...settle))).length) {
    for (const inner of batch) await collect(inner, found);
  }
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = [];
  try {
    for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
      if (entry) await collect(entry, found);
      else found.push([file.name, file]);
    }
    add(found);
  } catch {
    show("The browser could not read that. Zip it and drop the zip file.", true);
  }
});

input.addEventListener("change", () => add([...input.files].map((file) => [file.name, file])));
folderInput.addEventListener("change", () => {
  add([...folderInput.files].map((file) => [file.webkitRelativePath, file]));
  folderInput.value = "";
});
zone.querySelector(".folder").addEventListener("click", () => folderInput.click());
zone.querySelector(".folder").hidden = false;
clear.addEventListener("click", () => {
  chosen.clear();
  add([]);
});
// Going back to this page makes a browser refill the input, but not the paths.
window.addEventListener("pageshow", () => add([]));
