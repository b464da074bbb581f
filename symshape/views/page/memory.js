// The totals, the chart of memory over the steps, and what is alive at one of them.

const MOST_COLUMNS = 600;
const MOST_ALIVE = 5;
const MOST_NAMES = 5;
const LEVELS = 4;

/** A formula may be negative at sizes that do not run. */
function amountOf(amount, evaluate) {
  return amount === null ? 0n : larger(evaluate(amount.formula), 0n);
}

function amountText(amount, evaluate, unit) {
  if (amount === null) {
    return "not known";
  }
  return atMost(!amount.isExact, unit(amountOf(amount, evaluate)));
}

function atMost(isBound, text) {
  return isBound ? `\u2264 ${text}` : text;
}

function memoryByStep(lifetimes, stepCount, bytesByType) {
  const changes = new Array(stepCount + 2).fill(0n);
  for (const { type, first, last } of lifetimes) {
    changes[first] += bytesByType[type];
    changes[last + 1] -= bytesByType[type];
  }
  let alive = 0n;
  return changes.slice(0, stepCount).map((change) => (alive += change));
}

/** Return the highest step of each column, so that no spike is lost where a column has several. */
function highestSteps(memory) {
  const count = Math.min(memory.length, MOST_COLUMNS);
  const steps = [];
  memory.forEach((bytes, step) => {
    const column = Math.floor((step * count) / memory.length);
    if (column === steps.length || bytes > memory[steps[column]]) {
      steps[column] = step;
    }
  });
  return steps;
}

/** Return the distance between the chart's lines: a power of two, which is round in any unit. */
function levelFor(peak) {
  return 2 ** Math.ceil(Math.log2(Math.max(Number(peak) / LEVELS, 1)));
}

function someOf(names) {
  const distinct = [...new Set(names)];
  const more = distinct.length > MOST_NAMES ? ` and ${withCommas(distinct.length - MOST_NAMES)} more` : "";
  return distinct.slice(0, MOST_NAMES).join(", ") + more;
}

function showWhatIsLeftOut(model, unsized, bounded) {
  const notes = [
    ["Sizes that depend on the data count at their worst", bounded.map(({ name }) => name)],
    ["Memory leaves out values whose size has no known bound", unsized.map(({ name }) => name)],
    ["Multiply-accumulates leave out ops without a count", model.uncounted],
  ];
  for (const [note, names] of notes) {
    if (names.length) {
      byId("left-out").append(element("li", "", `${note}: ${someOf(names)}.`));
    }
  }
}

class MemoryView {
  constructor(model) {
    this.model = model;
    this.steps = model.steps.length ? model.steps : ["the start"];
    /** The step that the user points at. With none, the peak is shown. */
    this.chosen = null;

    const bytesOf = (lifetime) => model.types[lifetime.type].bytes;
    const unsized = model.lifetimes.filter((lifetime) => bytesOf(lifetime) === null);
    const bounded = model.lifetimes.filter((lifetime) => bytesOf(lifetime)?.isExact === false);
    this.isPartial = unsized.length > 0;
    this.isBound = bounded.length > 0 && !this.isPartial;
    showWhatIsLeftOut(model, unsized, bounded);
    byId("weights").textContent = inBytes(BigInt(model.weights));
    byId("last-step").textContent = withCommas(this.steps.length);

    const chart = byId("chart");
    chart.setAttribute("aria-valuemax", this.steps.length);
    chart.addEventListener("pointermove", (event) => this.point(event));
    chart.addEventListener("pointerdown", (event) => this.point(event));
    chart.addEventListener("mouseleave", () => this.choose(null));
    chart.addEventListener("keydown", (event) => this.press(event));
  }

  show({ evaluate }) {
    this.evaluate = evaluate;
    this.bytesByType = this.model.types.map((type) => amountOf(type.bytes, evaluate));
    this.memory = memoryByStep(this.model.lifetimes, this.steps.length, this.bytesByType);
    this.columns = highestSteps(this.memory);
    const peak = this.memory.reduce(larger);
    this.peakStep = this.memory.indexOf(peak);
    this.showTotals(peak);
    this.draw(peak);
    this.choose(this.chosen);
  }

  showTotals(peak) {
    byId("peak").textContent = atMost(this.isBound, inBytes(peak));
    byId("peak").title = `${withCommas(peak)} bytes`;
    byId("peak").classList.toggle("partial", this.isPartial);
    byId("macs").textContent = amountText(this.model.macs, this.evaluate, inWords);
    byId("macs").classList.toggle("partial", this.model.uncounted.length > 0);
  }

  draw(peak) {
    const level = levelFor(peak);
    const lines = Math.min(Math.max(Math.ceil(Number(peak) / level), 1), LEVELS);
    const heights = this.columns.map((step) => (100 * Number(this.memory[step])) / (lines * level));
    const outline = heights.map((height) => `V${(100 - height).toFixed(1)}h1`);
    byId("plot").setAttribute("viewBox", `0 0 ${this.columns.length} 100`);
    byId("area").setAttribute("d", `M0,100${outline.join("")}V100`);
    const labels = Array.from({ length: lines }, (_, line) => inBytes((lines - line) * level, 0));
    fill(byId("levels"), labels.map((label) => element("div", "", clipped("span", "", label))));
  }

  point(event) {
    const { left, width } = byId("plot").getBoundingClientRect();
    const column = Math.floor(((event.clientX - left) / width) * this.columns.length);
    this.choose(this.columns[column] ?? null);
  }

  press(event) {
    const step = this.chosen ?? this.peakStep;
    const page = Math.ceil(this.steps.length / 20);
    const targets = {
      ArrowLeft: step - 1,
      ArrowDown: step - 1,
      ArrowRight: step + 1,
      ArrowUp: step + 1,
      PageDown: step - page,
      PageUp: step + page,
      Home: 0,
      End: Infinity,
    };
    if (event.key === "Escape") {
      this.choose(null);
    } else if (event.key in targets) {
      event.preventDefault();
      this.choose(Math.max(0, Math.min(targets[event.key], this.steps.length - 1)));
    }
  }

  choose(chosen) {
    this.chosen = chosen;
    const step = chosen ?? this.peakStep;
    const place = `${step === this.peakStep ? "the peak, " : ""}step ${withCommas(step + 1)}`;
    const heading = `${atMost(this.isBound, inBytes(this.memory[step]))} at ${place}`;
    byId("step").replaceChildren(element("strong", "", heading), clipped("small", "", this.steps[step]));
    byId("cursor").style.left = `${(100 * (step + 0.5)) / this.steps.length}%`;
    byId("chart").setAttribute("aria-valuenow", step + 1);
    byId("chart").setAttribute("aria-valuetext", `${heading}: ${this.steps[step]}`);
    this.listAlive(step);
  }

  listAlive(step) {
    const alive = this.model.lifetimes.filter(({ first, last }) => first <= step && step <= last);
    alive.sort((a, b) => ascending(this.bytesByType[b.type], this.bytesByType[a.type]));
    fill(byId("alive"), alive.slice(0, MOST_ALIVE).map((lifetime) => this.aliveItem(lifetime, this.memory[step])));
    if (alive.length > MOST_ALIVE) {
      byId("alive").append(element("li", "faint", `and ${withCommas(alive.length - MOST_ALIVE)} more`));
    }
  }

  aliveItem({ name, type }, total) {
    const bytes = amountText(this.model.types[type].bytes, this.evaluate, inBytes);
    const label = element("code", "clipped", element("bdi", "", name));
    label.title = name;
    const item = element("li", "", label, element("span", "", bytes));
    item.style.setProperty("--share", `${(100n * this.bytesByType[type]) / larger(total, 1n)}%`);
    return item;
  }
}
