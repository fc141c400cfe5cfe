// Corpus scores, their intervals, and which differences are significant.

const placeOf = (name) => report.systems.indexOf(name);
/** Best first. */
const estimatesOf = (of = metric()) => report.comparison.estimates.filter((row) => row.metric === of.name);
const ranking = () => estimatesOf().map((row) => placeOf(row.system));
const interval = (row, format = fixed, decimals) => `95% interval ${format(row.low, decimals)} to ${format(row.high, decimals)}`;
const probability = (p) => (p < 0.0001 ? "< 0.0001" : `= ${p.toFixed(4)}`);
const coverage = (row) => row.rated != null && `${count(row.rated)} of ${counted(report.job.segments, "segment")} rated`;

const tests = new Map();
const testKey = (...names) => JSON.stringify(names);

function indexTests() {
  const opposite = { better: "worse", worse: "better", unclear: "unclear" };
  for (const row of report.comparison.comparisons.filter((each) => each.delta != null)) {
    const reversed = { system: row.baseline, baseline: row.system, delta: -row.delta, low: -row.high, high: -row.low };
    tests.set(testKey(row.metric, row.system, row.baseline), row);
    tests.set(testKey(row.metric, row.baseline, row.system), { ...row, ...reversed, verdict: opposite[row.verdict] });
  }
}

const testOf = (system, baseline, of = metric()) => tests.get(testKey(of.name, system, baseline));

function verdict() {
  const [best, ...rest] = estimatesOf().filter((row) => row.score != null);
  const name = el("strong", best.system);
  if (!rest.length) return [name, ` scores ${fixed(best.score)} by ${metricLabel()}, with a ${interval(best)}.`];
  const results = rest.map((row) => testOf(best.system, row.system));
  const close = results.filter((test) => test && test.verdict !== "better").map((test) => test.baseline);
  const lead = [name, ` leads by ${metricLabel()} with ${fixed(best.score)}`];
  if (close.length) return [lead, `, but cannot be told apart from ${close.length > 4 ? `${close.length} other systems` : listing(close)}.`];
  return [lead, results.every(Boolean) ? `, significantly ahead of ${rest.length > 1 ? "every other system" : rest[0].system}.` : "."];
}

function intervalChart(width) {
  const rows = estimatesOf();
  const hasGroups = rows.some((row) => row.group);
  const groupWidth = hasGroups ? 14 + 7.5 * Math.min(8, Math.max(...rows.map((row) => row.group?.length ?? 0))) : 0;
  const scoreWidth = 14 + 7.5 * Math.max(...rows.map((row) => fixed(row.score).length));
  const renderItem = ({ dataIndex }, api) => {
    const row = rows[dataIndex];
    if (row.score == null) return null;
    const [[low, y], [x], [high]] = [row.low, row.score, row.high].map((value) => api.coord([value, dataIndex]));
    const colour = colourOf(placeOf(row.system));
    const text = (content, left, style) => ({ type: "text", x: left, y, style: { text: content, verticalAlign: "middle", fontSize: 12, fontFamily: FONT, ...style } });
    const children = [
      ...dotInInterval(x, y, low, high, colour),
      text(fixed(row.score), width - groupWidth - 2, { align: "right", fill: COLOURS.ink, fontWeight: 600 }),
      text(row.group ?? "", width - groupWidth + 10, { fill: COLOURS.muted, width: groupWidth - 4, overflow: "truncate" }),
    ];
    return { type: "group", children };
  };
  return {
    heading: `${metric().title} with 95% intervals`,
    note: hasGroups ? "Systems that share a letter cannot be told apart. The test is paired, so it can separate systems whose intervals overlap." : "",
    height: ROW_HEIGHT * rows.length + 84,
    grid: { left: 0, right: groupWidth + scoreWidth, top: 8, bottom: 44 },
    xAxis: { scale: true, name: metricLabel(), splitNumber: width < 450 ? 3 : 5 },
    yAxis: systemAxis(ranking(), width),
    tooltip: { formatter: ({ dataIndex: at }) => tip(rows[at].system, `${fixed(rows[at].score)}, ${interval(rows[at])}`, coverage(rows[at])) },
    series: { type: "custom", renderItem, clip: false, encode: { x: [1, 2], y: 0 }, data: rows.map((row, at) => [at, row.low, row.high]) },
    onClick: ({ dataIndex }) => choose({ first: ranking()[dataIndex] }),
  };
}

function pairChart(width) {
  const { baseline } = report.comparison;
  const names = estimatesOf().map((row) => row.system);
  const columns = baseline == null ? names : [baseline];
  const cells = names.flatMap((row, y) => columns.map((column, x) => ({ x, y, test: testOf(row, column) }))).filter((cell) => cell.test);
  const fills = { better: "#bfe5cf", worse: "#f6cfd0", unclear: "#f2f4f7" };
  const largest = Math.max(0, ...cells.map(({ test }) => Math.abs(test.delta)));
  const decimals = metric().decimals - (largest >= 20 ? 2 : 1);
  const hasRoom = (width - 150) / columns.length > 5.2 * (fixed(largest, decimals).length + 1);
  const axis = systemAxis(ranking(), width);
  return {
    heading: `Differences in ${metric().title}`,
    note: `The row's score less that of ${baseline ?? "the system with the column's rank"}. Green is significantly better, red significantly worse, grey unclear.`,
    height: ROW_HEIGHT * names.length + 84,
    grid: { left: 0, right: 2, top: 8, bottom: 44 },
    xAxis: { type: "category", data: baseline == null ? names.map((_, at) => at + 1) : columns, name: baseline == null ? "rank" : "" },
    yAxis: { ...axis, data: names.map((name, at) => `${at + 1}. ${name}`) },
    visualMap: { show: false, inRange: { opacity: 1 } },
    tooltip: {
      formatter({ dataIndex }) {
        const { test } = cells[dataIndex];
        const significance = `p ${probability(test.p)}, adjusted p ${probability(test.p_adjusted)}: ${test.verdict}`;
        return tip(`${test.system} against ${test.baseline}`, `${signed(test.delta)}, ${interval(test, signed)}`, significance, coverage(test));
      },
    },
    series: {
      type: "heatmap",
      itemStyle: { borderColor: "#fff", borderWidth: 2, borderRadius: 4 },
      label: { show: hasRoom, fontSize: 10, formatter: ({ value }) => signed(value[2], decimals) },
      data: cells.map(({ x, y, test }) => ({
        value: [x, y, test.delta],
        itemStyle: { color: fills[test.verdict] },
        label: test.verdict === "unclear" ? { color: COLOURS.muted } : { color: COLOURS.ink, fontWeight: 600 },
      })),
    },
    onClick: ({ dataIndex }) => choose({ first: placeOf(cells[dataIndex].test.system), second: placeOf(cells[dataIndex].test.baseline) }),
  };
}

function scoreTable() {
  const columns = report.metrics.map((of, place) => {
    const rows = estimatesOf(of);
    const cell = (system) => {
      const row = rows.find((each) => each.system === report.systems[system]);
      const isBest = rows.length > 1 && row.score === rows[0].score;
      const isTop = isBest || testOf(row.system, rows[0].system, of)?.verdict === "unclear";
      const title = [row.score != null && interval(row, fixed, of.decimals), row.group && `group ${row.group}`, coverage(row)].filter(Boolean).join(", ");
      return el(`td${isTop ? ".top" : ""}${isBest ? ".best" : ""}`, { title }, fixed(row.score, of.decimals));
    };
    return { title: of.title + (of.higherIsBetter ? "" : " ↓"), hint: of.signature, cell, onSort: () => choose({ metric: place }) };
  });
  return table([{ title: "System", cell: (system) => el("td", systemName(system)) }, ...columns], ranking(), chosen.metric + 1);
}

function showLeaderboard() {
  const several = report.systems.length > 1;
  const legend = "The best is bold, and green marks those that cannot be told from it. Click a metric to use it throughout.";
  section(
    "leaderboard",
    "Leaderboard",
    live("p.lead", verdict),
    el("p.caution", report.comparison.cautions.join(" ")),
    el("div.row", chart(intervalChart), several && chart(pairChart)),
    el("div.card", el("h3", "All metrics"), several && el("p.note", legend), live("div.scroll", scoreTable)),
  );
}
