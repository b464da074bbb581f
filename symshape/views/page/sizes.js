// A field and a slider for each symbol, and the verdict on the sizes that they give.

/** Where nothing stops it sooner, a slider goes to this many times the first size. */
const SLIDER_REACH = 16n;
const LEAST_SLIDER_STEPS = 15n;
const MOST_SLIDER_STEPS = 1000000n;

function parseSize(text) {
  const digits = text.trim();
  return /^\d+$/.test(digits) && BigInt(digits) <= MAX_SIZE ? BigInt(digits) : null;
}

/** The field takes any size, and the slider only those of the symbol's progression. */
class SizeField {
  constructor(symbol, onChange) {
    this.symbol = symbol;
    this.size = symbol.first;
    this.onChange = onChange;
    this.field = element("input", "");
    this.field.type = "number";
    this.field.min = "0";
    this.field.setAttribute("aria-label", symbol.name);
    this.field.addEventListener("input", () => this.readField());
    this.field.addEventListener("blur", () => this.write());
    this.slider = element("input", "");
    this.slider.type = "range";
    this.slider.max = this.stepsTo(larger(symbol.first * SLIDER_REACH, this.sizeAfter(LEAST_SLIDER_STEPS)));
    this.slider.disabled = symbol.least === symbol.greatest;
    this.slider.setAttribute("aria-label", `${symbol.name}, among its valid sizes`);
    this.slider.addEventListener("input", () => onChange(this.sizeAfter(BigInt(this.slider.value))));
    const name = element("div", "name", element("var", "input", symbol.name), element("small", "", symbol.valid));
    this.element = element("div", "field", name, this.slider, this.field);
  }

  sizeAfter(steps) {
    return this.symbol.least + steps * this.symbol.step;
  }

  stepsTo(size) {
    const { least, greatest, step } = this.symbol;
    const steps = larger(smaller(size, greatest) - least, 0n) / step;
    return Number(smaller(steps, MOST_SLIDER_STEPS));
  }

  readField() {
    const size = parseSize(this.field.value);
    this.field.setAttribute("aria-invalid", size === null);
    if (size !== null) {
      this.onChange(size);
    }
  }

  write() {
    this.field.value = this.size;
    this.field.setAttribute("aria-invalid", false);
  }

  show(size) {
    this.size = size;
    if (parseSize(this.field.value) !== size) {
      this.write();
    }
    this.slider.max = Math.max(this.slider.max, this.stepsTo(size));
    this.slider.value = this.stepsTo(size);
    this.slider.setAttribute("aria-valuetext", size);
  }
}

/** What a program requires may rest on what was assumed, so a broken assumption leaves it open whether it runs. */
function verdictOn(model, broken) {
  if (broken.some((constraint) => constraint.kind === "assumed")) {
    const advice = "The formulas need not hold here. To find out, infer again with --bind.";
    return { state: "outside", title: "Outside what is assumed", detail: advice };
  }
  if (broken.length) {
    return { state: "fails", title: "Does not run at these sizes", detail: "" };
  }
  if (model.unchecked.length) {
    const warning = `${counted(model.unchecked.length, "unchecked op")} may still refuse them.`;
    return { state: "holds", title: "These sizes meet the constraints", detail: warning };
  }
  if (model.constraints.some((constraint) => constraint.formula === null && constraint.kind !== "bound")) {
    return { state: "holds", title: "These sizes meet the constraints", detail: "Others depend on the data." };
  }
  return { state: "holds", title: "Runs at these sizes", detail: "" };
}

class SizesView {
  constructor(model, onChange) {
    this.model = model;
    this.onChange = onChange;
    this.sizes = model.symbols.map((symbol) => symbol.first);
    this.edited = 0;
    this.fields = model.symbols.map((symbol, number) => new SizeField(symbol, (size) => this.edit(number, size)));
    fill(byId("fields"), this.fields.map((field) => field.element));
    if (this.fields.length === 0) {
      byId("fields").append(element("p", "faint", "The inputs have fixed shapes."));
    }
  }

  edit(symbol, size) {
    this.edited = symbol;
    this.onChange(this.sizes.with(symbol, size));
  }

  show({ sizes, broken }) {
    this.sizes = sizes;
    this.fields.forEach((field, symbol) => field.show(sizes[symbol]));
    const { state, title, detail } = verdictOn(this.model, broken);
    document.body.dataset.verdict = state;
    byId("verdict").className = state;
    byId("verdict").replaceChildren(element("strong", "", title), element("p", "", detail));
    if (broken.length) {
      byId("verdict").append(this.offers());
    }
  }

  offers() {
    const offers = offersFor(this.model, this.sizes, this.edited);
    if (offers.length === 0) {
      return element("p", "", "Found no valid sizes near these.");
    }
    return element("div", "offers", "Nearest valid:", ...offers.map((sizes) => this.offer(sizes)));
  }

  offer(sizes) {
    const moved = [...sizes.keys()].filter((symbol) => sizes[symbol] !== this.sizes[symbol]);
    const text = moved.map((symbol) => `${this.model.symbols[symbol].name}=${sizes[symbol]}`).join(", ");
    const take = () => {
      this.onChange(sizes);
      byId("verdict").focus(); // the button is gone
    };
    return button("offer", take, text);
  }
}
