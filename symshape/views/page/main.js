// Reading the data, and showing every view at the same sizes.

const EVERY_SIZE = { least: 0n, greatest: MAX_SIZE, step: 1n };

function readSymbol(given, conditions) {
  const progression = {
    least: BigInt(given.least),
    greatest: BigInt(given.greatest ?? MAX_SIZE),
    step: BigInt(given.step),
  };
  const progressions = given.isComplete ? [progression] : [progression, EVERY_SIZE];
  return { ...given, ...progression, first: BigInt(given.first), progressions, conditions };
}

/** The conditions are those constraints that the inputs' sizes decide. */
function readModel() {
  const data = JSON.parse(byId("data").textContent);
  const conditions = data.constraints.filter((constraint) => constraint.formula !== null);
  for (const condition of conditions) {
    condition.comparisons = comparisonsIn(data.formulas, condition.formula);
  }
  const conditionsOn = (symbol) => conditions.filter((condition) => condition.symbols.includes(symbol));
  const symbols = data.symbols.map((given, symbol) => readSymbol(given, conditionsOn(symbol)));
  return { ...data, symbols, conditions, kinds: new Map(data.kinds) };
}

function showHeader(model) {
  const counts = [
    counted(model.steps.length, "step"),
    counted(model.symbols.length, "input symbol"),
    counted(model.constraints.length, "constraint"),
  ];
  document.title = `${model.title} - symshape`;
  byId("title").textContent = model.title;
  byId("summary").textContent = counts.join(" \u00b7 ");
}

function showNotes(model) {
  const warnings = model.warnings.map((warning) => element("li", "warning", warning));
  const notes = model.notes.map((note) => element("li", "", note));
  fill(byId("notes"), [...warnings, ...notes]);
  byId("notes-section").hidden = warnings.length + notes.length === 0;
}

function main() {
  const model = readModel();
  const views = [
    new SizesView(model, showAt),
    new ConstraintsView(model),
    new GraphView(model),
    new MemoryView(model),
    new ValuesView(model),
  ];

  function showAt(sizes) {
    const evaluate = evaluator(model.formulas, sizes);
    const broken = model.conditions.filter((condition) => evaluate(condition.formula) === 0n);
    views.forEach((view) => view.show({ sizes, evaluate, broken }));
  }

  showHeader(model);
  showNotes(model);
  showAt(model.symbols.map((symbol) => symbol.first));
}

main();
