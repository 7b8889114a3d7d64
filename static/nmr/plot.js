// A zoomable SVG plot of spectra, with ppm falling from left to right.
//
//   new Plot(element, {title, key, xLabel, yLabel, height, lanes, layers})
//
// A plot with a yLabel is two-dimensional. Each layer has a `type`, which names its painter below. A peak is
// {x, y, tone, key}; its tone becomes a CSS class, and link.js reads its key. A stick rises from `base`, a link
// runs `to` [x, y], and a lane {y, name} is a named baseline. <nmr-plot> makes a Plot from the JSON script inside it.
// On a page with `data-provenance` elements a plot can be saved as SVG, with their text below it.

import { savePlot, svg } from "./plot-file.js";

const MARGIN = { top: 14, right: 14, bottom: 40, left: 14 };
const LABEL_WIDTH = 43; // pixels that the label of a peak needs
const LANE_NAME_WIDTH = 68;
const NARROWEST = 0.02; // ppm

function scale([from, to], [start, end]) {
  const map = (value) => start + ((value - from) / (to - from)) * (end - start);
  map.invert = (pixel) => from + ((pixel - start) / (end - start)) * (to - from);
  map.pixels = [start, end];
  return map;
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

function span(peaks, axis) {
  return extent(peaks.map((peak) => peak[axis]).filter(Number.isFinite));
}

function padded([low, high], least) {
  const room = Math.max((high - low) * 0.06, least);
  return [low - room, high + room];
}

function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const values = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) values.push(Number((n * step).toFixed(6)));
  return values;
}

function inView(layer, [low, high]) {
  if (layer.peaks) return layer.peaks.filter(({ x, to }) => x === null || [x, to?.[0]].some((at) => at >= low && at <= high));
  const step = (layer.to - layer.from) / (layer.heights.length - 1);
  const first = Math.max(0, Math.floor((low - layer.from) / step));
  const heights = layer.heights.slice(first, Math.max(0, Math.ceil((high - layer.from) / step) + 1));
  return heights.map((y, n) => ({ x: layer.from + (first + n) * step, y }));
}

function peakShape(name, attributes, peak, position = peak.x) {
  const tip = svg("title", {}, `${position} ppm${peak.tone === "removed" ? ", removed" : ""}`);
  return svg(name, { ...attributes, class: peak.tone, "data-shift": peak.x, ...linked(peak) }, tip);
}

function linked(peak) {
  return peak.key ? { "data-peaks": peak.key } : {};
}

// A stick is too thin to point at.
function targets(peaks, x, y) {
  return peaks.filter((peak) => peak.key).map((peak) => {
    const [top, bottom] = extent([y(peak.base ?? 0), y(peak.y)]);
    return peakShape("rect", { x: x(peak.x) - 4, y: top, width: 8, height: bottom - top }, { ...peak, tone: "target" });
  });
}

function circles(r) {
  return (peaks, x, y) => peaks.map((peak) => peakShape("circle", { cx: x(peak.x), cy: y(peak.y), r }, peak, `${peak.x}, ${peak.y}`));
}

function labels(peaks, x, top) {
  const taken = [];
  return peaks.flatMap((peak) => {
    const at = x(peak.x);
    if (taken.some((other) => Math.abs(other - at) < LABEL_WIDTH)) return [];
    taken.push(at);
    return svg("text", { x: at, y: top(peak), class: `label ${peak.tone}`, ...linked(peak) }, peak.x.toFixed(2).replace("-0.00", "0.00"));
  });
}

const PAINTERS = {
  trace: (points, x, y) => [
    svg("polyline", { points: points.map((point) => `${x(point.x).toFixed(1)},${y(point.y).toFixed(1)}`).join(" ") }),
  ],
  sticks: (peaks, x, y) => [
    ...targets(peaks, x, y),
    ...peaks.map((peak) => peakShape("path", { d: `M${x(peak.x)},${y(peak.base ?? 0)}V${y(peak.y)}` }, peak)),
    ...labels(peaks, x, (peak) => y(peak.y) + (peak.y < 0 ? 12 : -4)),
  ],
  marks: (peaks, x) => [
    ...peaks.map((peak) => peakShape("path", { d: `M${x(peak.x)},${MARGIN.top + 4}v9` }, peak)),
    ...labels(peaks, x, () => MARGIN.top),
  ],
  points: circles(4),
  tags: (peaks, x, y) =>
    peaks.map((peak) => svg("text", { x: x(peak.x) + 5, y: y(peak.y) - 3, class: peak.tone, ...linked(peak) }, peak.label)),
  rings: circles(7),
  links: (peaks, x, y) =>
    peaks.map((peak) => peakShape("path", { d: `M${x(peak.x)},${y(peak.y)}L${x(peak.to[0])},${y(peak.to[1])}` }, peak)),
  levels: (peaks, x, y) => peaks.map((peak) => peakShape("path", { d: `M0,${y(peak.y)}H${x.pixels[0]}` }, peak, peak.y)),
};

export class Plot {
  constructor(element, figure) {
    this.figure = figure;
    this.is2D = Boolean(figure.yLabel);
    const height = figure.height ?? (this.is2D ? 340 : 230);
    this.svg = svg("svg", { class: "plot", role: "img", "aria-label": figure.title, height });
    element.append(this.svg, this.#toolbar());
    this.#zoomByDragging();
    this.reset();
    new ResizeObserver(() => this.draw()).observe(element);
  }

  reset() {
    const peaks = this.figure.layers.flatMap((layer) => layer.peaks ?? []);
    this.gain = 1;
    this.zoom(padded(span(peaks, "x"), 0.5), this.is2D && padded(span(peaks, "y"), 5));
  }

  zoom(xRange, yRange) {
    if (xRange[1] - xRange[0] < NARROWEST || (yRange && yRange[1] - yRange[0] < NARROWEST)) return;
    Object.assign(this, { xRange, yRange });
    this.draw();
  }

  draw() {
    const { width, height } = this.svg.getBoundingClientRect();
    if (!width) return;
    const left = this.is2D ? 54 : this.figure.lanes ? LANE_NAME_WIDTH : MARGIN.left;
    const box = { left, right: width - MARGIN.right, bottom: height - MARGIN.bottom };
    const shown = this.figure.layers.map((layer) => inView(layer, this.xRange));
    this.x = scale(this.xRange, [box.right, box.left]);
    this.y = this.is2D
      ? scale(this.yRange, [MARGIN.top, box.bottom])
      : scale(this.#heights(this.figure.lanes ? this.figure.layers.flatMap((layer) => layer.peaks) : shown.flat()), [box.bottom - 4, MARGIN.top + 18]);
    const layers = this.figure.layers.map(({ type }, n) => svg("g", { class: type }, ...PAINTERS[type](shown[n], this.x, this.y)));
    // An inner <svg> clips what leaves the frame.
    const frame = { x: left - MARGIN.left * !this.is2D, height: box.bottom };
    const clip = svg("svg", { ...frame, width, viewBox: `${frame.x} 0 ${width} ${frame.height}` }, ...layers);
    this.svg.replaceChildren(clip, this.#axes(box));
  }

  #heights(points) {
    const [low, high] = extent([0, ...points.map((point) => point.y ?? 0)]);
    const room = low < -0.1 * high ? (high - low) * 0.08 : 0; // for the labels of peaks that point down
    return [(low - room) / this.gain, (high || 1e-9) / this.gain];
  }

  #axes({ left, right, bottom }) {
    const parts = [svg("path", { d: `M${left},${bottom}H${right}` })];
    for (const value of ticks(this.xRange, (right - left) / 70)) {
      const x = this.x(value);
      parts.push(svg("path", { d: `M${x},${bottom}v5` }), svg("text", { x, y: bottom + 18, class: "tick-x" }, value));
    }
    parts.push(svg("text", { x: (left + right) / 2, y: bottom + 35 }, this.figure.xLabel));
    for (const lane of this.figure.lanes ?? []) {
      const y = this.y(lane.y);
      parts.push(svg("path", { d: `M${left},${y}H${right}`, class: "lane" }), svg("text", { x: left - 8, y: y + 4, class: "tick-y" }, lane.name));
    }
    if (this.is2D) {
      parts.push(svg("path", { d: `M${left},${MARGIN.top}V${bottom}` }));
      for (const value of ticks(this.yRange, 7)) {
        const y = this.y(value);
        parts.push(svg("path", { d: `M${left},${y}h-5` }), svg("text", { x: left - 8, y: y + 4, class: "tick-y" }, value));
      }
      parts.push(svg("text", { transform: `translate(11,${bottom / 2}) rotate(-90)` }, this.figure.yLabel));
    }
    return svg("g", { class: "axes" }, ...parts);
  }

  #toolbar() {
    const stretch = (range, factor, move = 0) => {
      const half = (range[1] - range[0]) / 2;
      const centre = range[0] + half * (1 + move);
      return [centre - half * factor, centre + half * factor];
    };
    const magnify = (factor) => () => this.zoom(stretch(this.xRange, factor), this.yRange && stretch(this.yRange, factor));
    const pan = (move) => () => this.zoom(stretch(this.xRange, 1, move), this.yRange);
    const actions = { "Zoom in": magnify(0.5), "Zoom out": magnify(2), Left: pan(0.6), Right: pan(-0.6) };
    const lift = (move) => () => this.zoom(this.xRange, stretch(this.yRange, 1, move));
    if (this.is2D) Object.assign(actions, { Up: lift(-0.6), Down: lift(0.6) });
    else if (!this.figure.lanes) actions.Taller = () => ((this.gain *= 3), this.draw());
    actions.Reset = () => this.reset();
    if (document.querySelector("[data-provenance]")) actions["Save SVG"] = () => this.#save();
    const bar = Object.assign(document.createElement("div"), { className: "plot-tools hint" });
    bar.append(Object.assign(document.createElement("span"), { textContent: `Drag to zoom. ${this.figure.key ?? ""}` }));
    for (const [textContent, onclick] of Object.entries(actions)) {
      bar.append(Object.assign(document.createElement("button"), { type: "button", textContent, onclick }));
    }
    return bar;
  }

  #save() {
    const provenance = [...document.querySelectorAll("[data-provenance]")].map((line) => line.textContent.trim());
    savePlot(this.svg, this.figure.title, [this.figure.key, ...provenance].filter(Boolean));
  }

  #zoomByDragging() {
    const band = svg("rect", { class: "band" });
    let start = null;
    const place = (event) => {
      const { left, top } = this.svg.getBoundingClientRect();
      return { x: event.clientX - left, y: event.clientY - top };
    };
    const dragged = (event) => ({ xs: extent([start.x, place(event).x]), ys: extent([start.y, place(event).y]) });
    const stop = () => ((start = null), band.remove());
    this.svg.onpointerdown = (event) => {
      if (event.button) return;
      start = place(event);
      this.svg.setPointerCapture(event.pointerId);
    };
    this.svg.onpointermove = (event) => {
      if (!start) return;
      const { xs, ys } = dragged(event);
      const [y, height] = this.is2D ? [ys[0], ys[1] - ys[0]] : [0, "100%"];
      for (const [key, value] of Object.entries({ x: xs[0], width: xs[1] - xs[0], y, height })) band.setAttribute(key, value);
      this.svg.append(band);
    };
    this.svg.onpointerup = (event) => {
      if (!start) return;
      const { xs, ys } = dragged(event);
      stop();
      const yRange = this.is2D && ys[1] - ys[0] > 5 ? extent(ys.map(this.y.invert)) : this.yRange;
      if (xs[1] - xs[0] > 5) this.zoom(extent(xs.map(this.x.invert)), yRange);
    };
    this.svg.onpointercancel = stop;
    this.svg.ondblclick = () => this.reset();
  }
}

customElements.define(
  "nmr-plot",
  class extends HTMLElement {
    connectedCallback() {
      this.plot ??= new Plot(this, JSON.parse(this.querySelector("script").textContent));
    }
  },
);
