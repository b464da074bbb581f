// Values as a tree of modules. A group's entries are values and groups, in the program's order.

/** A module with so few values is not worth opening, so they stand in the module around it. */
const MOST_UNGROUPED = 3;
const MOST_LEVELS = 16;
const ROWS_AT_FIRST = 60;

class Group {
  constructor(label, path) {
    this.label = label;
    this.path = path;
    this.entries = [];
    this.children = new Map();
    this.count = 0;
    this.isOpen = false;
  }

  add(value, parts) {
    this.count += 1;
    if (parts.length === 0) {
      this.entries.push(value);
      return;
    }
    const [part, ...rest] = parts;
    if (!this.children.has(part)) {
      this.children.set(part, new Group(part, this.path + part));
      this.entries.push(this.children.get(part));
    }
    this.children.get(part).add(value, rest);
  }

  /** Dissolve small groups, and join each group that holds nothing but another with that one. */
  tidy() {
    this.groups.forEach((group) => group.tidy());
    this.entries = this.entries.flatMap((entry) => (entry instanceof Group ? entry.tidied() : entry));
  }

  tidied() {
    if (this.count <= MOST_UNGROUPED) {
      return this.entries;
    }
    if (this.entries.length > 1) {
      return this;
    }
    const [only] = this.groups;
    only.label = this.label + only.label;
    return only;
  }

  get groups() {
    return this.entries.filter((entry) => entry instanceof Group);
  }
}

/** Cut `encoder/layer.0.attention` before each slash and each dot, but leave a number with its name. */
function partsOf(module) {
  return module ? `/${module}`.split(/(?=\/|\.(?!\d))/, MOST_LEVELS) : [];
}

function treeOf(label, values) {
  const root = new Group(label, "");
  values.forEach((value) => root.add(value, partsOf(value.module)));
  root.tidy();
  openAtFirst(root);
  return root;
}

/** Open one level after another below the root, while the rows are few. */
function openAtFirst(root) {
  let rows = root.entries.length;
  let level = root.groups;
  while (level.length) {
    rows += level.reduce((sum, group) => sum + group.entries.length, 0);
    if (rows > ROWS_AT_FIRST && level.length > 1) {
      return;
    }
    for (const group of level) {
      group.isOpen = true;
    }
    level = level.flatMap((group) => group.groups);
  }
}
