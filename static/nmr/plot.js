// A zoomable SVG plot of spectra, with ppm falling from left to right.
//
//   new Plot(element, {title, key, xLabel, yLabel, layers})
//
// A plot with a yLabel is two-dimensional. Each layer has a `type`, which names its painter below. A peak is
// {x, y, tone}; its tone becomes a CSS class. <nmr-plot> makes a Plot from the JSON script inside it.

const MARGIN = { top: 14, right: 14, bottom: 40, left: 14 };
const LABEL_WIDTH = 38; // pixels that the label of a peak needs
const NARROWEST = 0.02; // ppm

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function scale([from, to], [start, end]) {
  const map = (value) => start + ((value - from) / (to - from)) * (end - start);
  map.invert = (pixel) => from + ((pixel - start) / (end - start)) * (to - from);
  return map;
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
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
  if (layer.peaks) return layer.peaks.filter((peak) => peak.x >= low && peak.x <= high);
  const step = (layer.to - layer.from) / (layer.heights.length - 1);
  const first = Math.max(0, Math.floor((low - layer.from) / step));
  const heights = layer.heights.slice(first, Math.max(0, Math.ceil((high - layer.from) / step) + 1));
  return heights.map((y, n) => ({ x: layer.from + (first + n) * step, y }));
}

function peakShape(name, attributes, peak, position = peak.x) {
  const tip = svg("title", {}, `${position} ppm${peak.tone === "removed" ? ", removed" : ""}`);
  return svg(name, { ...attributes, class: peak.tone, "data-shift": peak.x }, tip);
}

function labels(peaks, x, top) {
  const taken = [];
  return peaks.flatMap((peak) => {
    const at = x(peak.x);
    if (taken.some((other) => Math.abs(other - at) < LABEL_WIDTH)) return [];
    taken.push(at);
    return svg("text", { x: at, y: top(peak), class: `label ${peak.tone}` }, peak.x.toFixed(2).replace("-0.00", "0.00"));
  });
}

const PAINTERS = {
  trace: (points, x, y) => [
    svg("polyline", { points: points.map((point) => `${x(point.x).toFixed(1)},${y(point.y).toFixed(1)}`).join(" ") }),
  ],
  sticks: (peaks, x, y) => [
    ...peaks.map((peak) => peakShape("path", { d: `M${x(peak.x)},${y(0)}V${y(peak.y)}` }, peak)),
    ...labels(peaks, x, (peak) => y(peak.y) + (peak.y < 0 ? 12 : -4)),
  ],
  marks: (peaks, x) => [
    ...peaks.map((peak) => peakShape("path", { d: `M${x(peak.x)},${MARGIN.top + 4}v9` }, peak)),
    ...labels(peaks, x, () => MARGIN.top),
  ],
  points: (peaks, x, y) =>
    peaks.map((peak) => peakShape("circle", { cx: x(peak.x), cy: y(peak.y), r: 4 }, peak, `${peak.x}, ${peak.y}`)),
};

export class Plot {
  constructor(element, figure) {
    this.figure = figure;
    this.is2D = Boolean(figure.yLabel);
    this.svg = svg("svg", { class: "plot", role: "img", "aria-label": figure.title, height: this.is2D ? 340 : 230 });
    element.append(this.svg, this.#toolbar());
    this.#zoomByDragging();
    this.reset();
    new ResizeObserver(() => this.draw()).observe(element);
  }

  reset() {
    const peaks = this.figure.layers.flatMap((layer) => layer.peaks ?? []);
    this.gain = 1;
    this.zoom(padded(extent(peaks.map((peak) => peak.x)), 0.5), this.is2D && padded(extent(peaks.map((peak) => peak.y)), 5));
  }

  zoom(xRange, yRange) {
    if (xRange[1] - xRange[0] < NARROWEST || (yRange && yRange[1] - yRange[0] < NARROWEST)) return;
    Object.assign(this, { xRange, yRange });
    this.draw();
  }

  draw() {
    const { width, height } = this.svg.getBoundingClientRect();
    if (!width) return;
    const box = { left: this.is2D ? 54 : MARGIN.left, right: width - MARGIN.right, bottom: height - MARGIN.bottom };
    const shown = this.figure.layers.map((layer) => inView(layer, this.xRange));
    this.x = scale(this.xRange, [box.right, box.left]);
    this.y = this.is2D
      ? scale(this.yRange, [MARGIN.top, box.bottom])
      : scale(this.#heights(shown.flat()), [box.bottom - 4, MARGIN.top + 18]);
    const layers = this.figure.layers.map(({ type }, n) => svg("g", { class: type }, ...PAINTERS[type](shown[n], this.x, this.y)));
    // An inner <svg> clips what leaves the frame.
    const clip = svg("svg", { width, height: box.bottom }, ...layers);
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
    if (!this.is2D) actions.Taller = () => ((this.gain *= 3), this.draw());
    actions.Reset = () => this.reset();
    const bar = Object.assign(document.createElement("div"), { className: "plot-tools hint" });
    bar.append(Object.assign(document.createElement("span"), { textContent: `Drag to zoom. ${this.figure.key ?? ""}` }));
    for (const [textContent, onclick] of Object.entries(actions)) {
      bar.append(Object.assign(document.createElement("button"), { type: "button", textContent, onclick }));
    }
    return bar;
  }

  #zoomByDragging() {
    const band = svg("rect", { class: "band" });
    let start = null;
    const place = (event) => {
      const { left, top } = this.svg.getBoundingClientRect();
      return { x: event.clientX - left, y: event.clientY - top };
    };
    const span = (event) => ({ xs: extent([start.x, place(event).x]), ys: extent([start.y, place(event).y]) });
    const stop = () => ((start = null), band.remove());
    this.svg.onpointerdown = (event) => {
      if (event.button) return;
      start = place(event);
      this.svg.setPointerCapture(event.pointerId);
    };
    this.svg.onpointermove = (event) => {
      if (!start) return;
      const { xs, ys } = span(event);
      const [y, height] = this.is2D ? [ys[0], ys[1] - ys[0]] : [0, "100%"];
      for (const [key, value] of Object.entries({ x: xs[0], width: xs[1] - xs[0], y, height })) band.setAttribute(key, value);
      this.svg.append(band);
    };
    this.svg.onpointerup = (event) => {
      if (!start) return;
      const { xs, ys } = span(event);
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
