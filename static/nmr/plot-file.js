// A plot as an SVG file that needs no style sheet, and says where its data came from.

const LOOK = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "text-anchor", "text-decoration"];
const FONT = "Helvetica, Arial, sans-serif";
const LINE = 14; // pixels
const EDGE = 14;

export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function styledCopy(plot) {
  const copy = plot.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  plot.querySelectorAll("*").forEach((shape, n) => {
    if (!shape.matches("path, polyline, circle, text")) return;
    const style = getComputedStyle(shape);
    for (const name of LOOK) copies[n].setAttribute(name, style.getPropertyValue(name));
  });
  for (const target of copy.querySelectorAll(".target")) target.remove();
  return copy.childNodes;
}

function wrapped(text, width) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `10px ${FONT}` });
  const lines = [];
  for (const word of text.match(/\S{1,120}/g) ?? []) {
    if (lines.length && ruler.measureText(`${lines.at(-1)} ${word}`).width <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

export function savePlot(plot, title, caption) {
  const { width, height } = plot.getBoundingClientRect();
  const sheet = Math.max(width, 700); // room for the address of a licence
  const lines = [title, ...caption].flatMap((text) => wrapped(text, sheet - 2 * EDGE));
  const size = { width: sheet, height: height + LINE * (lines.length + 1) };
  const footer = lines.map((line, n) => svg("text", { x: EDGE, y: height + LINE * (n + 1) }, line));
  const file = svg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT, "font-size": 11 },
    svg("title", {}, title),
    svg("desc", {}, caption.join("\n")),
    svg("rect", { ...size, fill: "white" }),
    ...styledCopy(plot),
    svg("g", { "font-size": 10, fill: "#56636e" }, ...footer),
  );
  // XML cannot hold control characters, which a sample's name might.
  const text = new XMLSerializer().serializeToString(file).replace(/[\0-\x08\x0b\x0c\x0e-\x1f]/g, "");
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  const name = title.normalize("NFKD").replace(/[^A-Za-z0-9]+/g, "-").slice(0, 80);
  Object.assign(document.createElement("a"), { href, download: `${name}.svg` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
