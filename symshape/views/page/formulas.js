// Evaluating the table of formulas as `dims.evaluate` does: with whole numbers of any length, rounding down.

const MAX_SIZE = 2n ** 63n - 1n;

function floorDivide(a, b) {
  if (b === 0n) {
    return 0n;
  }
  const wasRoundedUp = a % b !== 0n && a < 0n !== b < 0n;
  return a / b - BigInt(wasRoundedUp);
}

function smaller(a, b) {
  return a < b ? a : b;
}

function larger(a, b) {
  return a > b ? a : b;
}

function ascending(a, b) {
  return Number(a > b) - Number(a < b);
}

function broadcast(sizes) {
  const stretching = sizes.filter((size) => size !== 1n);
  return stretching.length ? stretching.reduce(larger) : 1n;
}

const OPERATORS = {
  sum: (terms) => terms.reduce((a, b) => a + b),
  product: (factors) => factors.reduce((a, b) => a * b),
  floordiv: ([a, b]) => floorDivide(a, b),
  mod: ([a, b]) => a - b * floorDivide(a, b),
  min: (operands) => operands.reduce(smaller),
  max: (operands) => operands.reduce(larger),
  broadcast,
  ge: ([a, b]) => BigInt(a >= b),
  le: ([a, b]) => BigInt(a <= b),
  eq: ([a, b]) => BigInt(a === b),
  ne: ([a, b]) => BigInt(a !== b),
};

/** Return a function from a row to its value at these sizes, or to null if the sizes do not decide it. */
function evaluator(table, sizes) {
  const known = new Map();

  function evaluate(row) {
    if (!known.has(row)) {
      known.set(row, compute(table[row]));
    }
    return known.get(row);
  }

  function select(condition, then, otherwise) {
    const holds = evaluate(condition);
    if (holds === null) {
      return null;
    }
    return evaluate(holds ? then : otherwise);
  }

  function compute([operator, ...operands]) {
    switch (operator) {
      case "integer":
        return BigInt(operands[0]);
      case "input":
        return sizes[operands[0]];
      case "open":
        return null;
      case "select":
        return select(...operands);
    }
    const values = operands.map(evaluate);
    return values.includes(null) ? null : OPERATORS[operator](values);
  }

  return evaluate;
}

/** Return the two sides of each comparison in a formula. */
function comparisonsIn(table, formula) {
  const rows = new Set([formula]);
  const comparisons = [];
  for (const row of rows) {
    const [operator, ...operands] = table[row];
    if (["ge", "le", "eq", "ne"].includes(operator)) {
      comparisons.push(operands);
    }
    if (operator !== "integer" && operator !== "input") {
      operands.forEach((operand) => rows.add(operand));
    }
  }
  return comparisons;
}
