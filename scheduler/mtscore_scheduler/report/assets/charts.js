// A chart in its card: drawn for the width at hand, and saved as SVG or PNG.

const COLOURS = { first: "#1f62c9", second: "#c2560c", other: "#8793a3", faint: "#ccd3dd", ink: "#1b2430", muted: "#5b6675", line: "#e9ecf1" };
const FONT = "Inter, Helvetica, Arial, sans-serif";
const ROW_HEIGHT = 28;
const colourOf = (system) => COLOURS[roleOf(system)];

const axisStyle = {
  axisLine: { show: false },
  axisTick: { show: false },
  axisLabel: { color: COLOURS.muted, hideOverlap: true },
  splitLine: { lineStyle: { color: COLOURS.line } },
  nameLocation: "middle",
  nameGap: 28,
  nameTextStyle: { color: COLOURS.muted },
};
echarts.registerTheme("report", { textStyle: { fontFamily: FONT }, valueAxis: axisStyle, categoryAxis: axisStyle });

/** ECharts would read a string as HTML, so a tooltip is always made of elements. */
const tip = (title, ...lines) => el("div.tip", el("h3", title), lines.flat().filter(Boolean).map((line) => el("p", line)));

/** The axis of a chart with a row per name, from the top. */
function rowAxis(names, width, colour = () => COLOURS.ink) {
  const axisLabel = { interval: 0, hideOverlap: false, width: Math.min(190, width * 0.34), overflow: "truncate", color: (_, row) => colour(row) };
  return { type: "category", data: names, inverse: true, axisLabel };
}

const systemAxis = (systems, width) => rowAxis(systems.map((system) => report.systems[system]), width, (row) => (roleOf(systems[row]) === "other" ? COLOURS.ink : colourOf(systems[row])));

const dotInInterval = (x, y, low, high, fill) => [
  { type: "rect", shape: { x: low, y: y - 5, width: high - low, height: 10, r: 5 }, style: { fill, opacity: 0.28 } },
  { type: "circle", shape: { cx: x, cy: y, r: 5 }, style: { fill } },
];

/** Horizontal bars, each with its label at its end. */
function bars(rows, width, axisName, label, tooltip) {
  return {
    height: 22 * rows.length + 54,
    grid: { left: 0, right: 78, top: 4, bottom: 44 },
    xAxis: { name: axisName, splitNumber: 3, max: "dataMax", axisLabel: { showMaxLabel: false }, splitLine: { show: false } },
    yAxis: rowAxis(rows.map((row) => row.name), width * 1.2),
    tooltip: { formatter: ({ dataIndex }) => tooltip(rows[dataIndex]) },
    series: {
      type: "bar",
      barWidth: 13,
      data: rows.map(({ value, colour }) => ({ value, itemStyle: { color: colour, borderRadius: [0, 2, 2, 0] } })),
      label: { show: true, position: "right", color: COLOURS.muted, fontSize: 11, formatter: ({ dataIndex }) => label(rows[dataIndex]) },
    },
  };
}

function save(title, option, width, format) {
  const size = { width, height: option.height };
  const isVector = format === "svg";
  const copy = isVector ? echarts.init(null, "report", { ...size, renderer: "svg", ssr: true }) : echarts.init(el("div"), "report", size);
  copy.setOption({ ...option, backgroundColor: "#fff" });
  // XML allows no control characters.
  const href = isVector
    ? `data:image/svg+xml;charset=utf-8,${encodeURIComponent(copy.renderToSVGString().toWellFormed().replace(/[\0-\x08\v\f\x0e-\x1f]/g, " "))}`
    : copy.getDataURL({ pixelRatio: 4 });
  copy.dispose();
  el("a", { href, download: `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "")}.${format}` }).click();
}

/**
 * `describe(width)` gives an ECharts option with four more keys: `heading`, `note`, `height` and `onClick`.
 * The card's `draw` calls it again, as does any change of width or of the reader's choices.
 */
function chart(describe, renderer = "svg", followsChoices = true) {
  const [heading, note, area] = [el("h3"), el("p.note"), el("div", { role: "img" })];
  let instance, option, width, waiting;
  const saving = ["svg", "png"].map((format) =>
    el("button", { title: `Save as ${format.toUpperCase()}`, onclick: () => save(option.heading, option, width, format) }, format.toUpperCase()),
  );
  const card = el("figure.card", el("figcaption", heading, el("div.saving", saving), note), area);
  card.draw = () => {
    if (!(width = area.clientWidth)) return;
    option = { animation: false, ...describe(width) };
    option.tooltip = { confine: true, transitionDuration: 0, borderColor: COLOURS.faint, textStyle: { color: COLOURS.ink }, ...option.tooltip };
    area.ariaLabel = heading.textContent = option.heading;
    fill(note, option.note);
    area.style.height = `${option.height}px`;
    instance ??= echarts.init(area, "report", { renderer }).on("click", (event) => option.onClick?.(event));
    // ECharts copies an option deeply, which an element does not survive.
    delete option.note;
    instance.clear();
    instance.resize();
    instance.setOption(option);
  };
  // Each chart is a task of its own, so that the page stays responsive.
  const drawSoon = () => (waiting ??= setTimeout(() => ((waiting = null), card.draw())));
  redraws.push(() => (followsChoices || !instance) && drawSoon());
  new ResizeObserver(() => area.clientWidth !== width && drawSoon()).observe(area);
  return card;
}
