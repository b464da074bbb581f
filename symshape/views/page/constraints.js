// The list of constraints, each with its op and whether it holds.

const STATE_LABELS = {
  holds: "holds",
  fails: "fails",
  outside: "assumption not met",
  open: "depends on the data",
  unchecked: "unchecked",
};

function stateOf(constraint, evaluate) {
  if (constraint.formula === null) {
    return "open";
  }
  if (evaluate(constraint.formula) !== 0n) {
    return "holds";
  }
  return constraint.kind === "assumed" ? "outside" : "fails";
}

function constraintItem(statement, origin) {
  const mark = element("span", "mark");
  mark.setAttribute("role", "img");
  return element("li", "", mark, statement, element("small", "", origin));
}

function setState(item, state) {
  item.className = state;
  item.firstChild.title = STATE_LABELS[state];
}

class ConstraintsView {
  constructor(model) {
    this.constraints = model.constraints;
    this.items = model.constraints.map(({ text, origin }) => constraintItem(painted(text, model.kinds), origin));
    fill(byId("constraints"), this.items);
    for (const { source, reason } of model.unchecked) {
      const item = constraintItem(element("span", "", source), `unchecked: ${reason}`);
      setState(item, "unchecked");
      byId("constraints").append(item);
    }
    if (byId("constraints").childElementCount === 0) {
      byId("constraints").replaceWith(element("p", "faint", "None."));
    }
    byId("exactness").textContent = model.exactness;
  }

  show({ evaluate }) {
    this.constraints.forEach((constraint, number) => setState(this.items[number], stateOf(constraint, evaluate)));
  }
}
