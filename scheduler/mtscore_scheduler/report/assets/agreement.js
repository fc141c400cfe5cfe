// How well each metric and combination agrees with the human judgments.

const KINDS = {
  metric: { label: "single metric", colour: COLOURS.other },
  formula: { label: "fixed formula", colour: "#4fa38f" },
  "held-out": { label: "fitted, held out", colour: "#6a4fb3" },
  "in-sample": { label: "fitted, in sample", colour: "#c9a227" },
};
const AGREEMENTS = {
  ndcg: "Mean NDCG",
  times_best: "Times best",
  pairwise_accuracy: "Pairwise accuracy",
  tie_calibrated_accuracy: "Tie-calibrated",
  soft_pairwise_accuracy: "Soft pairwise",
  pearson: "Pearson",
  kendall: "Kendall τ-b",
};
const agreementText = (key, value) => (key === "times_best" ? count(value) : fixed(value, 4));
const methodTitle = (name) => name.replace(/[^(),]+/g, titled).replaceAll(",", ", ");
const methodsBy = (key) => [...report.agreement.methods].sort(by((method) => negated(method[key])));

const methodChart = (key, note) => (width) => {
  const rows = methodsBy(key).map((method) => ({ ...method, name: methodTitle(method.name), value: method[key], colour: KINDS[method.kind].colour }));
  const label = (row) => agreementText(key, row.value);
  const option = bars(rows, width, AGREEMENTS[key], label, (row) => tip(row.name, KINDS[row.kind].label, `${AGREEMENTS[key]}: ${label(row)}`));
  const kinds = Object.keys(KINDS).filter((kind) => rows.some((row) => row.kind === kind));
  return {
    ...option,
    heading: AGREEMENTS[key],
    note,
    height: option.height + 28,
    grid: { ...option.grid, top: 32 },
    xAxis: { ...option.xAxis, scale: key === "ndcg" },
    legend: { top: 0, selectedMode: false, itemWidth: 10, itemHeight: 10, textStyle: { fontSize: 11 } },
    series: [option.series, ...kinds.map((kind) => ({ type: "scatter", name: KINDS[kind].label, color: KINDS[kind].colour, data: [] }))],
  };
};

function agreementTable() {
  const holder = el("div.scroll");
  const draw = (sortedBy) => {
    const columns = Object.entries(AGREEMENTS).map(([key, title]) => {
      const best = methodsBy(key)[0][key];
      return { title, onSort: () => draw(key), cell: (row) => el(row[key] === best ? "td.best.top" : "td", agreementText(key, row[key])) };
    });
    const method = { title: "Method", cell: (row) => el("td", { title: KINDS[row.kind].label }, methodTitle(row.name)) };
    fill(holder, table([method, ...columns], methodsBy(sortedBy), Object.keys(AGREEMENTS).indexOf(sortedBy) + 1));
  };
  draw("ndcg");
  return el("div.card", el("h3", "Agreement with the human judgments"), el("p.note", "Higher is better. Click a heading to sort."), holder);
}

function weightChart({ axes, satisfied }, width) {
  const { weights, best, pairs } = report.agreement.grid;
  const metrics = report.agreement.grid.metrics.map(titled);
  const side = Math.min(width - 120, 380);
  const [x, y] = axes;
  const percent = (number) => (100 * number) / pairs;
  const cells = satisfied.flatMap((column, i) => column.map((number, j) => [i, j, percent(number)]));
  const shares = cells.map((cell) => cell[2]).sort((one, other) => one - other);
  const [min, max] = [shares[Math.floor(shares.length * 0.03)], shares.at(-1)];
  const held = metrics.map((name, at) => `${name} at ${best[at]}`).filter((_, at) => !axes.includes(at));
  const axis = (at) => ({
    type: "category",
    data: weights[at],
    name: `weight of ${metrics[at]}`,
    axisLabel: { interval: (_, weight) => weights[at].length < 12 || Math.round(weight * 1e4) % 2000 === 0 },
  });
  return {
    heading: `Weight grid of ${metrics[x]} and ${metrics[y]}`,
    note: `The share of human preferences satisfied${held.length ? `, with ${listing(held)}` : ""}. The ring marks the best point.`,
    height: side + 56,
    grid: { left: 48, top: 10, width: side, height: side },
    xAxis: axis(x),
    yAxis: { ...axis(y), nameGap: 32 },
    visualMap: {
      min, max: Math.max(max, min + 1e-9), seriesIndex: 0, left: side + 60, top: 4, itemWidth: 12, hoverLink: false, textStyle: { fontSize: 11 },
      text: [`${max.toFixed(2)}%`, `≤ ${min.toFixed(2)}%`],
      inRange: { color: ["#f6f3e4", "#b9dcc0", "#4fa9b8", "#2a62a6", "#1d2461"] },
    },
    tooltip: { formatter: ({ value: [i, j, share] }) => tip(`${share.toFixed(2)}% satisfied`, `${metrics[x]} ${weights[x][i]}, ${metrics[y]} ${weights[y][j]}`) },
    series: [
      { type: "heatmap", data: cells, progressive: 0, emphasis: { disabled: true } },
      {
        type: "scatter",
        z: 5,
        clip: false,
        symbolSize: 14,
        itemStyle: { color: "transparent", borderColor: "#ff5a1f", borderWidth: 3, opacity: 1 },
        data: [[weights[x].indexOf(best[x]), weights[y].indexOf(best[y]), percent(report.agreement.grid.satisfied)]],
      },
    ],
  };
}

function weightGrid() {
  const { best, satisfied, pairs, verdict, planes, job } = report.agreement.grid;
  const metrics = report.agreement.grid.metrics.map(titled);
  let plane = planes[0];
  const map = chart((width) => weightChart(plane, width), "canvas", false);
  const names = planes.map(({ axes }) => listing(axes.map((at) => metrics[at])));
  const summary = el(
    "div.card",
    el("h3", "The best weights"),
    el("p.note", `${job ? `From fit ${job}` : "Searched for this report"}. Each metric is scaled to 0–1, with error rates reversed.`),
    el("div.weights", metrics.map((name, at) => el("p", el("strong", `${best[at]}`), el("span.note", name)))),
    el("p.after", `They satisfy ${count(satisfied)} of ${counted(pairs, "human preference")} (${((100 * satisfied) / pairs).toFixed(2)}%).`),
    el("p.after", verdict),
    planes.length > 1 && el("div.controls.after", menu("Show the grid of", names, (at) => ((plane = planes[at]), map.draw()))),
  );
  return el("div.row", summary, map);
}

function showAgreement() {
  if (!report.agreement) return;
  const { methods, units, level, pairs, notices, grid } = report.agreement;
  const single = methods?.find((method) => method.kind === "metric");
  const fixedChart = (describe) => chart(describe, "svg", false);
  section(
    "judgments",
    "Judgments",
    methods &&
      el(
        "p.lead",
        el("strong", methodTitle(methods[0].name)),
        ` ranks the systems most like the judgments, by mean NDCG over ${counted(units, level)} with ${counted(pairs, "preference")}.`,
        single !== methods[0] && ` The best single metric is ${methodTitle(single.name)}.`,
      ),
    el("p.caution", notices.join(" ")),
    methods && [
      el(
        "div.row",
        fixedChart(methodChart("ndcg", "1 is the human ranking. The axis does not start at zero.")),
        fixedChart(methodChart("times_best", `The ${level}s in which no other method ranked better.`)),
      ),
      agreementTable(),
      grid && weightGrid(),
    ],
  );
}
