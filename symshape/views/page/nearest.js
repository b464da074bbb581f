// The nearest sizes that meet every constraint: those with the least sum of differences, and then the smaller.
//
// Symbols that constraints tie together are solved together, by branch and bound. A symbol tries the valid sizes
// around the wanted one, and around each size at which one of its comparisons turns. The search widens until its
// budget is spent, so it may miss nearer sizes. What it returns has passed every constraint.

const WIDTHS = [1, 4, 16, 64];
const SIZES_SCANNED_PER_WIDTH = 16;
const MAX_EVALUATIONS = 20000;
const MAX_TURNS = 3;
const COST_OF_EMPTYING = MAX_SIZE ** 2n;

/** Return sets of sizes, the nearest first: one that keeps the edited symbol, and any nearer on either side of it. */
function offersFor(model, wanted, edited) {
  const aroundEdited = tiedTo(model, edited);
  const mended = mendAllBut(model, wanted, aroundEdited);
  if (mended === null) {
    return [];
  }
  if (holdAround(model, aroundEdited, mended)) {
    return [mended];
  }
  const [lower, kept, higher] = [-1, 0, 1].map((side) => new Search(model, mended, edited, side).nearest());
  const costOf = (sizes) => (sizes === null ? Infinity : distance(sizes, mended));
  const moved = [lower, higher].filter((sizes) => costOf(sizes) < costOf(kept));
  const offers = [...moved, kept].filter((sizes) => sizes !== null);
  offers.sort((a, b) => ascending(costOf(a), costOf(b)));
  return offers.filter((sizes, rank) => rank === 0 || costOf(sizes) < COST_OF_EMPTYING);
}

function mendAllBut(model, wanted, spared) {
  const done = new Set(spared);
  let sizes = wanted;
  for (const symbol of wanted.keys()) {
    if (sizes !== null && !done.has(symbol)) {
      tiedTo(model, symbol).forEach((member) => done.add(member));
      sizes = new Search(model, sizes, symbol).nearest();
    }
  }
  return sizes;
}

/** Return the symbol and those that constraints tie to it, each after one of its neighbours. */
function tiedTo(model, symbol) {
  const members = new Set([symbol]);
  for (const member of members) {
    const neighbours = model.symbols[member].conditions.flatMap((condition) => condition.symbols);
    neighbours.forEach((neighbour) => members.add(neighbour));
  }
  return [...members];
}

function costOfMove(size, wanted) {
  if (size === 0n && wanted !== 0n) {
    return COST_OF_EMPTYING;
  }
  return larger(size - wanted, wanted - size);
}

function distance(sizes, wanted) {
  return sizes.reduce((sum, size, symbol) => sum + costOfMove(size, wanted[symbol]), 0n);
}

/** Yield a progression's members from a size on, downwards (-1n) or upwards (1n). */
function* membersFrom({ least, greatest, step }, start, direction) {
  const within = larger(least, smaller(start, greatest));
  const below = within - ((within - least) % step);
  let size = below < within && direction > 0n ? below + step : below;
  while (least <= size && size <= greatest) {
    yield size;
    size += direction * step;
  }
}

/** Return the first few sizes at which `sideAt` changes, found by doubling and then halving. */
function turnsOf(sideAt) {
  const turns = [];
  let side = sideAt(0n);
  for (let high = 1n; high <= MAX_SIZE && turns.length < MAX_TURNS; high = 2n * high + 1n) {
    const next = sideAt(high);
    if (next !== side) {
      turns.push(firstWhere((size) => sideAt(size) !== side, high / 2n, high));
    }
    side = next;
  }
  return turns;
}

function firstWhere(holds, low, high) {
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  return high;
}

/** Moves one symbol and those tied to it. With a `side`, that symbol ends lower (-1), the same (0) or higher (1). */
class Search {
  constructor(model, wanted, symbol, side = null) {
    this.model = model;
    this.wanted = wanted;
    this.symbol = symbol;
    this.side = side;
    this.members = tiedTo(model, symbol);
    this.known = wanted.map((size, other) => (this.members.includes(other) ? model.symbols[other].first : size));
    this.best = null;
    this.bestCost = Infinity;
    this.evaluations = 0;
  }

  nearest() {
    this.consider(this.wanted);
    this.consider(this.known);
    for (const width of WIDTHS) {
      for (const first of this.members) {
        this.extend(this.wanted, tiedTo(this.model, first), 0n, width);
      }
    }
    return this.best;
  }

  consider(sizes) {
    const cost = distance(sizes, this.wanted);
    const isBetter = cost < this.bestCost || (cost === this.bestCost && this.isSmaller(sizes));
    if (isBetter && this.allows(this.symbol, sizes[this.symbol]) && holdAround(this.model, this.members, sizes)) {
      this.best = sizes;
      this.bestCost = cost;
    }
  }

  isSmaller(sizes) {
    const symbol = sizes.findIndex((size, other) => size !== this.best[other]);
    return symbol >= 0 && sizes[symbol] < this.best[symbol];
  }

  allows(symbol, size) {
    return symbol !== this.symbol || this.side === null || ascending(size, this.wanted[symbol]) === this.side;
  }

  get isOver() {
    return this.bestCost === 0n || this.evaluations > MAX_EVALUATIONS;
  }

  /** Choose sizes for the `open` symbols, in their order. */
  extend(sizes, open, cost, width) {
    if (open.length === 0) {
      this.consider(sizes);
    }
    if (open.length === 0 || this.isOver) {
      return;
    }
    const [symbol, ...later] = open;
    for (const size of this.candidates(sizes, symbol, later, width)) {
      const total = cost + costOfMove(size, this.wanted[symbol]);
      if (total <= this.bestCost) {
        this.extend(sizes.with(symbol, size), later, total, width);
      }
    }
  }

  /** Return sizes that meet the conditions in which no later symbol has a part, the nearest first. */
  candidates(sizes, symbol, later, width) {
    const { conditions, progressions } = this.model.symbols[symbol];
    const wanted = this.wanted[symbol];
    const decided = conditions.filter((condition) => !condition.symbols.some((other) => later.includes(other)));
    const fits = (size) => this.allows(symbol, size) && allHold(decided, this.valuesAt(sizes.with(symbol, size)));
    if (symbol === this.symbol && this.side === 0) {
      return [wanted].filter(fits);
    }

    const found = new Set();
    for (const start of this.starts(sizes, symbol, later)) {
      for (const progression of progressions) {
        scan(membersFrom(progression, start, -1n), fits, width, found);
        scan(membersFrom(progression, start, 1n), fits, width, found);
      }
    }
    return [...found].sort((a, b) => ascending(costOfMove(a, wanted), costOfMove(b, wanted)));
  }

  /** The later symbols may stay as they are wanted, or have to go as far as the sizes that are known to run. */
  starts(sizes, symbol, later) {
    const { conditions, least } = this.model.symbols[symbol];
    const starts = new Set([this.wanted[symbol], this.known[symbol], least]);
    const settings = [sizes];
    if (later.length) {
      settings.push(sizes.map((size, other) => (later.includes(other) ? this.known[other] : size)));
    }
    for (const comparison of conditions.flatMap((condition) => condition.comparisons)) {
      for (const setting of settings) {
        const sideAt = (size) => ascending(...comparison.map(this.valuesAt(setting.with(symbol, size))));
        turnsOf(sideAt).forEach((turn) => starts.add(turn));
      }
    }
    return starts;
  }

  valuesAt(sizes) {
    this.evaluations += 1;
    return evaluator(this.model.formulas, sizes);
  }
}

/** Add to `found` the first `width` sizes that fit, if they come soon enough. */
function scan(sizes, fits, width, found) {
  let toTry = width * SIZES_SCANNED_PER_WIDTH;
  let toFind = width;
  for (const size of sizes) {
    if (found.has(size) || fits(size)) {
      found.add(size);
      toFind -= 1;
    }
    toTry -= 1;
    if (toFind === 0 || toTry === 0) {
      return;
    }
  }
}

function allHold(conditions, evaluate) {
  return conditions.every((condition) => evaluate(condition.formula) !== 0n);
}

function holdAround(model, symbols, sizes) {
  const evaluate = evaluator(model.formulas, sizes);
  return symbols.every((symbol) => allHold(model.symbols[symbol].conditions, evaluate));
}
