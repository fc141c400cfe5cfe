// The ways of picking each segment's translation, compared.

/** The selectors beside chance, the oracle, and the best of the single metrics. */
function gainChart(width) {
  const { strategies } = report.selection;
  const bestMetric = strategies.find((row) => row.kind === "metric");
  const rows = strategies.filter((row) => row.interval && (row === bestMetric || !["system", "metric"].includes(row.kind)));
  const renderItem = ({ dataIndex }, api) => {
    const row = rows[dataIndex];
    const [[x, y], [low], [high]] = [row.gain, ...row.interval].map((value) => api.coord([value, dataIndex]));
    return { type: "group", children: dotInInterval(x, y, low, high, row.kind === "held-out" ? COLOURS.first : COLOURS.other) };
  };
  const describe = (row) => tip(row.name, `${signed(row.gain, 3)}, ${interval({ low: row.interval[0], high: row.interval[1] }, signed, 3)}`);
  return {
    heading: "Gain over the best single system, with 95% intervals",
    note: `Held-out strategies are blue.${bestMetric ? " Only the best single metric is shown." : ""}`,
    height: ROW_HEIGHT * rows.length + 60,
    grid: { left: 0, right: 14, top: 8, bottom: 44 },
    xAxis: { name: "average human score of the picks, less that of best-system" },
    yAxis: rowAxis(rows.map((row) => row.name), width),
    tooltip: { formatter: ({ dataIndex }) => describe(rows[dataIndex]) },
    series: { type: "custom", renderItem, clip: false, encode: { x: [1, 2], y: 0 }, data: rows.map((row, at) => [at, ...row.interval]) },
  };
}

function strategyTable() {
  const { strategies, systems } = report.selection;
  const columns = [
    ["Strategy", (row) => row.name],
    ["Kind", (row) => row.kind],
    ["Average score", (row) => fixed(row.average_score, 3)],
    ["Hit rate", (row) => `${fixed(100 * row.hit_rate, 1)}%`],
    ["Over best-system", (row) => signed(row.gain, 3)],
    ["95% interval", (row) => row.interval?.map((end) => signed(end, 3)).join(" to ") ?? "–"],
    ...systems.map((name, at) => [name, (row) => (row.picks[at] ? count(Math.round(row.picks[at])) : "")]),
  ].map(([title, text]) => ({ title, cell: (row) => el(row.kind === "held-out" ? "td.best" : "td", text(row)) }));
  return el(
    "div.card",
    el("h3", "Human scores of each strategy's picks"),
    el("p.note", "Held-out strategies are bold. The hit rate is the share of picks with their segment's top score. The last columns count each system's picks."),
    el("div.scroll", table(columns, strategies)),
  );
}

function showSelection() {
  if (!report.selection) return;
  const { segments, folds, rules, notes, notices } = report.selection;
  const heldOut = folds > 1 && ` A held-out strategy picks in each of ${folds} folds after training on the others.`;
  section(
    "selection",
    "Selection",
    el("p.lead", `Picking one system's output in each of ${counted(segments, "rated segment")}.`, heldOut),
    el("ul", notes.map((note) => el("li", note))),
    el("p.caution", notices.join(" ")),
    chart(gainChart, "svg", false),
    strategyTable(),
    el("details.card", el("summary", "The two-phase rules, trained on all the judgments"), rules.map((rule) => el("p", el("code", rule)))),
  );
}
