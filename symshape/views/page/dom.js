// Making elements, and wording amounts. A string only ever becomes a text node.

const BYTE_UNITS = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
const COUNT_UNITS = ["", "thousand", "million", "billion", "trillion"];

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A call takes only so many arguments, and a model may have more rows than that. */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    parent.append(child);
  }
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/** Text that may be cut short, and is whole in its tooltip. */
function clipped(tag, className, text) {
  const made = element(tag, `clipped ${className}`, text);
  made.title = text;
  return made;
}

function wordsOf(formula) {
  return formula.split(/(\p{ID_Continue}+)/u);
}

/** Return a formula's text with each symbol coloured by its kind. */
function painted(formula, kinds) {
  const words = wordsOf(formula).map((word) => (kinds.has(word) ? element("var", kinds.get(word), word) : word));
  const code = element("code", "");
  fill(code, words);
  return code;
}

function withCommas(number) {
  return number.toLocaleString("en");
}

function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function scaled(amount, base, units, leastDigits) {
  let power = 0;
  while (power + 1 < units.length && amount >= base ** (power + 1)) {
    power += 1;
  }
  const digits = { minimumFractionDigits: power ? leastDigits : 0, maximumFractionDigits: 2 };
  const number = (Number(amount) / base ** power).toLocaleString("en", digits);
  return `${number} ${units[power]}`.trim();
}

function inBytes(amount, leastDigits = 2) {
  return scaled(amount, 1024, BYTE_UNITS, leastDigits);
}

function inWords(count) {
  return scaled(count, 1000, COUNT_UNITS, 2);
}
