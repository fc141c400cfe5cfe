// The reader's choices, and the page's plain parts. Users' text only ever becomes text nodes.

let report;
/** Places in `report.metrics` and `report.systems`. `second` is null if there is one system. */
const chosen = { metric: 0, first: 0, second: null };
const redraws = [];

const metric = () => report.metrics[chosen.metric];
const chosenSystems = () => [...new Set([chosen.first, chosen.second ?? chosen.first])];
const roleOf = (system) => (system === chosen.first ? "first" : system === chosen.second ? "second" : "other");
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const fixed = (value, decimals = metric().decimals) => (value == null ? "–" : value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "").replace("-", "−"));
const signed = (value, decimals) => fixed(value, decimals).replace(/^(?=[\d.]*[1-9])/, "+");
const listing = (names) => new Intl.ListFormat("en-GB").format(names);
/** A metric's name as papers write it. */
const titled = (name) => name.replace(/^bleu(\d)$/, "BLEU-$1").replace(/^chrf(?=\+*$)/, "chrF").replace(/^(bleu|ter|nist|wer|per|cd?er|f1)$/, (all) => all.toUpperCase());
const metricLabel = (of = metric()) => of.title + (of.higherIsBetter ? "" : " (lower is better)");

/** An order for `sort` by rising key, with missing values last. */
const by = (key) => (one, other) => (key(one) ?? Infinity) - (key(other) ?? Infinity) || 0;
const negated = (value, when = true) => (value == null || !when ? value : -value);

function choose(changes) {
  Object.assign(chosen, changes);
  redraws.forEach((redraw) => redraw());
}

/** `el("p.note", {title}, child, ...)`. Children that are null or false are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** An element whose content follows the reader's choices. */
function live(selector, content) {
  const element = el(selector);
  redraws.push(() => fill(element, content()));
  return element;
}

function section(id, title, ...children) {
  document.querySelector("nav").append(el("a", { href: `#${id}` }, title));
  document.querySelector("main").append(el("section", { id }, el("h2", title), children));
}

function menu(label, options, onChange) {
  const select = el("select", { onchange: () => onChange(select.selectedIndex) }, options.map((text) => el("option", text)));
  return el("label", label, select);
}

/** Buttons that step through a list. `slice` gives the current page of it, and updates the label. */
function pager(onTurn) {
  let page = 0;
  const turn = (step) => () => ((page += step), onTurn());
  const back = el("button", { onclick: turn(-1), ariaLabel: "Previous page" }, "←");
  const on = el("button", { onclick: turn(1), ariaLabel: "Next page" }, "→");
  const label = el("span.note");
  return {
    element: el("div.pager", label, back, on),
    rewind: () => (page = 0),
    slice(items, size) {
      page = Math.max(0, Math.min(page, Math.ceil(items.length / size) - 1));
      const end = Math.min(items.length, (page + 1) * size);
      label.textContent = items.length ? `${count(page * size + 1)}–${count(end)} of ${count(items.length)}` : "No match";
      [back.disabled, on.disabled] = [page === 0, end === items.length];
      return items.slice(page * size, end);
    },
  };
}

/** Each column has a `title`, a `cell` for a row and, if it can be sorted by, `onSort`. */
function table(columns, rows, sortedBy) {
  const headings = columns.map((column, at) =>
    el("th", { ariaSort: at === sortedBy ? "other" : null }, el("button", { onclick: column.onSort, title: column.hint ?? "" }, column.title)),
  );
  const body = rows.map((row) => el("tr", columns.map((column) => column.cell(row))));
  return el("table", el("thead", el("tr", headings)), el("tbody", body));
}

const definitions = (entries) => el("dl", entries.map(([term, value]) => [el("dt", term), el("dd", value)]));
const systemName = (system) => el(`span.${roleOf(system)}`, report.systems[system]);
