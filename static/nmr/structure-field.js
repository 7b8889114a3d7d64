// <structure-field> adds a Draw button to the input or textarea inside it; see nmr/widgets.py.
// The fields of a page share one dialog, and the editor (1.1 MB) is fetched when that first opens.

const EDITOR = "../vendor/openchemlib/openchemlib.js";

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

class Sketcher {
  constructor() {
    this.canvas = make("div", { className: "canvas" });
    this.status = make("p", { className: "hint", role: "status" });
    this.use = make("button", { className: "primary", onclick: () => this.#accept() }, "Use this structure");
    const cancel = make("button", { onclick: () => this.dialog.close() }, "Cancel");
    const parts = [make("h2", {}, "Draw a structure"), this.canvas, this.status, make("p", { className: "actions" }, this.use, cancel)];
    this.dialog = make("dialog", { className: "sketcher", ariaLabel: "Draw a structure" }, ...parts);
    document.body.append(this.dialog);
  }

  async open(smiles, onDrawn) {
    this.onDrawn = onDrawn;
    this.use.disabled = true;
    this.status.textContent = "Loading the editor…";
    this.dialog.showModal();
    try {
      this.library = await import(EDITOR);
    } catch {
      this.status.textContent = "The editor could not be loaded. Type SMILES instead, or reload the page.";
      return;
    }
    this.editor ??= new this.library.CanvasEditor(this.canvas);
    this.use.disabled = false;
    this.#show(smiles);
  }

  #show(smiles) {
    const { Molecule } = this.library;
    try {
      this.editor.setMolecule(smiles ? Molecule.fromSmiles(smiles) : new Molecule(32, 32));
      this.status.textContent = "Choose a tool, then click or drag. To change an atom, point at it and type its symbol.";
    } catch {
      this.editor.clearAll();
      this.status.textContent = "The editor cannot show what you typed. Cancel to keep it, or draw a new structure.";
    }
  }

  #accept() {
    this.onDrawn(this.editor.getMolecule().toIsomericSmiles());
    this.dialog.close();
  }
}

let sketcher;

customElements.define(
  "structure-field",
  class extends HTMLElement {
    connectedCallback() {
      this.field = this.querySelector("input, textarea");
      this.button ??= make("button", { type: "button", onclick: () => this.#draw() }, "Draw");
      this.button.ariaLabel = `Draw: ${this.field.labels[0]?.textContent ?? "structure"}`;
      this.append(this.button);
    }

    // An input holds one structure, which a drawing replaces. A textarea gains a line.
    #draw() {
      const isList = this.field.matches("textarea");
      sketcher ??= new Sketcher();
      sketcher.open(isList ? "" : this.field.value.trim(), (smiles) => {
        this.field.value = isList ? [this.field.value.trimEnd(), smiles].filter(Boolean).join("\n") : smiles;
        this.field.dispatchEvent(new Event("change", { bubbles: true }));
      });
    }
  },
);
