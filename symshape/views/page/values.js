// The table of values. Only the rows of open groups are made, and only those follow the sizes.

const ROWS_PER_BATCH = 100;
/** More inputs or outputs than this are shut away at first. */
const MOST_ENDS_SHOWN = 12;
const COLUMNS = 5;

function shapeText(type, textOfDim) {
  const dims = type.dims.map(textOfDim);
  return type.around.map((text, gap) => text + (dims[gap] ?? "")).join("");
}

/** Where the sizes decide the rank, return the type that they pick. */
function caseAt(type, evaluate) {
  if (type.cases === undefined) {
    return type;
  }
  const [condition, then, otherwise] = type.cases;
  const holds = evaluate(condition);
  if (holds === null) {
    return type;
  }
  return caseAt(holds ? then : otherwise, evaluate);
}

/** A dim that the sizes do not decide stays a formula, of its other symbols. */
function dimAt(dim, evaluate, sizesByName) {
  const size = evaluate(dim.formula);
  if (size !== null) {
    return String(size);
  }
  const words = wordsOf(dim.text).map((word) => sizesByName.get(word) ?? word);
  return words.join("");
}

/** A value's name often begins with its module, which the group above it shows. */
function nameWithin(group, name) {
  const prefix = `${group.path}/`;
  return group.path && name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

function tableRow(className, depth, ...cells) {
  const row = element("tr", className, ...cells);
  row.dataset.depth = depth;
  row.style.setProperty("--depth", depth);
  return row;
}

function wideRow(className, depth, ...children) {
  const cell = element("td", "", ...children);
  cell.colSpan = COLUMNS;
  return tableRow(className, depth, cell);
}

class ValuesView {
  constructor(model) {
    this.model = model;
    this.formulas = model.types.map((type) => shapeText(type, (dim) => dim.text));
    /** The cells that follow the sizes, by their row. */
    this.cells = new WeakMap();
    this.setting = null;
    byId("search").addEventListener("input", () => this.list());
    byId("bookkeeping").addEventListener("change", () => this.list());
    this.list();
  }

  show({ sizes, evaluate }) {
    const sizesByName = new Map(this.model.symbols.map(({ name }, symbol) => [name, sizes[symbol]]));
    this.setting = { evaluate, sizesByName };
    for (const row of byId("values").querySelectorAll(".value")) {
      this.update(row);
    }
  }

  update(row) {
    const { evaluate, sizesByName } = this.setting;
    const { type, shape, memory } = this.cells.get(row);
    const picked = caseAt(type, evaluate);
    const text = shapeText(picked, (dim) => dimAt(dim, evaluate, sizesByName));
    if (text !== shape.textContent) {
      shape.replaceChildren(painted(text, this.model.kinds));
    }
    memory.textContent = amountText(picked.bytes, evaluate, inBytes);
  }

  matches({ name, source, type }, words) {
    const text = `${name} ${source} ${this.model.types[type].dtype}${this.formulas[type]}`.toLowerCase();
    return words.every((word) => text.includes(word));
  }

  list() {
    const words = byId("search").value.toLowerCase().match(/\S+/g) ?? [];
    const isShown = (value) => !value.isBookkeeping || byId("bookkeeping").checked;
    const rows = [];
    let shown = 0;
    let hidden = 0;
    for (const [label, values] of Object.entries(this.model.values)) {
      const matching = values.filter((value) => this.matches(value, words));
      const root = treeOf(label, matching.filter(isShown));
      root.isOpen = label === "In between" || words.length > 0 || root.count <= MOST_ENDS_SHOWN;
      if (root.count) {
        rows.push(...this.groupRows(root, label, 0));
      }
      shown += root.count;
      hidden += matching.length - root.count;
    }
    fill(byId("values"), rows.length ? rows : [wideRow("faint", 0, "Nothing matches.")]);
    byId("matches").textContent = withCommas(shown) + (hidden ? `, and ${withCommas(hidden)} hidden` : "");
  }

  groupRows(group, label, depth) {
    const count = element("small", "", withCommas(group.count));
    const toggle = button("", () => this.toggle(group, row, depth), label, count);
    toggle.setAttribute("aria-expanded", group.isOpen);
    const row = wideRow("group", depth, toggle);
    return group.isOpen ? [row, ...this.entryRows(group, 0, depth + 1)] : [row];
  }

  toggle(group, row, depth) {
    group.isOpen = !group.isOpen;
    row.querySelector("button").setAttribute("aria-expanded", group.isOpen);
    while (Number(row.nextSibling?.dataset.depth) > depth) {
      row.nextSibling.remove();
    }
    if (group.isOpen) {
      row.after(...this.entryRows(group, 0, depth + 1));
    }
  }

  entryRows(group, start, depth) {
    const end = start + ROWS_PER_BATCH;
    const rows = group.entries.slice(start, end).flatMap((entry) => {
      if (entry instanceof Group) {
        return this.groupRows(entry, entry.label.slice(1), depth);
      }
      return this.valueRow(group, entry, depth);
    });
    return end < group.entries.length ? [...rows, this.moreRow(group, end, depth)] : rows;
  }

  moreRow(group, start, depth) {
    const showMore = () => {
      const rows = this.entryRows(group, start, depth);
      row.replaceWith(...rows);
      rows[0].tabIndex = -1;
      rows[0].focus(); // the button is gone
    };
    const text = `Show more of the other ${withCommas(group.entries.length - start)}`;
    const row = wideRow("more", depth, button("", showMore, text));
    return row;
  }

  valueRow(group, value, depth) {
    const type = this.model.types[value.type];
    const name = element("td", "name", element("div", "", nameWithin(group, value.name)));
    name.title = value.name;
    const op = element("td", "op", element("div", "", value.source.split(" ", 1)[0]));
    op.title = value.source;
    const formula = painted(this.formulas[value.type], this.model.kinds);
    const written = element("td", "type", element("span", "faint", type.dtype), formula);
    const shape = element("td", "shape");
    const memory = element("td", "memory");
    const row = tableRow("value", depth, name, op, written, shape, memory);
    this.cells.set(row, { type, shape, memory });
    if (this.setting !== null) {
      this.update(row);
    }
    return row;
  }
}
