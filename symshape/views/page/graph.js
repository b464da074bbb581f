// The picture of the constraint graph: three columns of nodes, with the edges drawn in the gaps between them.

const SVG = "http://www.w3.org/2000/svg";
const GRAPH_ROW_HEIGHT = 28;

/** The gap is one unit wide, and a row one unit high. */
function edge(leftRow, rightRow) {
  const from = leftRow + 0.5;
  const to = rightRow + 0.5;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `M0,${from} C0.5,${from} 0.5,${to} 1,${to}`);
  return path;
}

function graphGap(rows) {
  const gap = document.createElementNS(SVG, "svg");
  gap.setAttribute("viewBox", `0 0 1 ${rows}`);
  gap.setAttribute("preserveAspectRatio", "none");
  gap.style.height = `${rows * GRAPH_ROW_HEIGHT}px`;
  return gap;
}

function graphNode(className, label, row) {
  const node = clipped("div", `node ${className}`, label);
  node.style.marginTop = `${row * GRAPH_ROW_HEIGHT + 2}px`;
  return node;
}

function graphColumn(nodes) {
  const column = element("div", "column");
  fill(column, nodes);
  return column;
}

class GraphView {
  constructor(model) {
    const { symbols, facts, ops, rows } = model.graph;
    const byText = new Map(model.constraints.map((constraint) => [constraint.text, constraint]));
    const factNodes = facts.map(({ label, row }) => graphNode("fact", label, row));
    /** Each fact with all that takes its colour: its node, and its edges. */
    this.facts = facts.map(({ label }, fact) => ({ constraint: byText.get(label), parts: [factNodes[fact]] }));

    const left = graphGap(rows);
    const right = graphGap(rows);
    for (const symbol of symbols) {
      symbol.facts.forEach((fact) => this.addEdge(left, fact, edge(symbol.row, facts[fact].row)));
    }
    for (const op of ops) {
      op.facts.forEach((fact) => this.addEdge(right, fact, edge(facts[fact].row, op.row)));
    }

    const symbolNodes = symbols.map(({ kind, label, row }) => graphNode(`symbol ${kind}`, label, row));
    const opNodes = ops.map(({ label, row }) => graphNode("op", label, row));
    byId("graph").append(graphColumn(symbolNodes), left, graphColumn(factNodes), right, graphColumn(opNodes));
    byId("graph-section").hidden = facts.length === 0;
  }

  addEdge(gap, fact, path) {
    gap.append(path);
    this.facts[fact].parts.push(path);
  }

  show({ evaluate }) {
    for (const { constraint, parts } of this.facts) {
      const state = stateOf(constraint, evaluate);
      for (const part of parts) {
        part.dataset.state = state;
      }
    }
  }
}
