// Corpus scores of this and other jobs, across the values of a tag.

const MOST_TREND_SYMBOLS = 60;

/** A line per system. Where every value has one system, named after its checkpoint perhaps, they make one line. */
function trendLines(scores) {
  const { rows, values } = report.trend;
  const lines = new Map();
  rows.forEach(({ system, at }, row) => {
    const name = rows.length === values.length ? report.systems[chosen.first] : system;
    if (!lines.has(name)) lines.set(name, values.map(() => null));
    lines.get(name)[at] = scores?.[row] ?? null;
  });
  return lines;
}

/** `column` is 0 for the macro-average, and then each test set. */
function trendChart(column) {
  const { across, values, numbers, own, rows, testSets } = report.trend;
  const scores = report.trend.scores[metric().name]?.[column];
  const xOf = (at) => numbers?.[at] ?? at;
  const lines = trendLines(scores);
  const series = [...lines].map(([name, points]) => {
    const role = roleOf(placeOf(name));
    const isAlone = (at) => points[at - 1] == null && points[at + 1] == null;
    const symbol = role === "second" ? "diamond" : "circle";
    return {
      type: "line",
      name,
      data: points.map((score, at) => ({ value: [xOf(at), score], symbol: values.length <= MOST_TREND_SYMBOLS || isAlone(at) ? symbol : "none" })),
      color: COLOURS[role],
      z: role === "other" ? 2 : 4,
      symbol,
      showAllSymbol: true,
      symbolSize: { first: 7, second: 9, other: 5 }[role],
      lineStyle: { width: role === "other" ? 1 : 2.5 },
      emphasis: { disabled: true },
    };
  });
  if (values.includes(own.value)) {
    const lineStyle = { color: COLOURS.other, type: "dashed" };
    series[0].markLine = { silent: true, symbol: "none", label: { show: false }, lineStyle, data: [{ xAxis: xOf(values.indexOf(own.value)) }] };
  }
  const describe = (at) => {
    const shown = [...rows.keys()].filter((row) => rows[row].at === at).sort(by((row) => negated(scores?.[row], metric().higherIsBetter)));
    return tip(`${across}=${values[at]}`, shown.slice(0, 15).map((row) => `${fixed(scores?.[row])} ${rows[row].system}`));
  };
  const named = rows.length === values.length ? [] : chosenSystems().map((system) => report.systems[system]).filter((name) => lines.has(name));
  const notes = [
    column === 0 && "The unweighted mean, drawn only where every test set has a comparable score.",
    !scores?.some((score) => score != null) && `There is nothing to draw for ${metric().title}.`,
    named.length > 0 && lines.size > named.length && "The other systems are grey.",
  ];
  return {
    heading: column ? `${metric().title} on ${testSets[column - 1]}` : `${metric().title}, macro-average of ${counted(testSets.length, "test set")}`,
    note: notes.filter(Boolean).join(" ") || "Point at a value for its scores.",
    height: 340,
    grid: { left: 46, right: 24, top: 34, bottom: 44 },
    legend: chosenLegend(named),
    xAxis: { name: across, splitLine: { show: false }, ...(numbers ? { scale: true } : { type: "category", data: values }) },
    yAxis: { scale: true, name: metricLabel(), nameGap: 36 },
    tooltip: { trigger: "axis", formatter: ([point]) => describe(point.dataIndex) },
    series,
  };
}

function showTrend() {
  if (!report.trend) return;
  const { across, values, own, testSets, gaps } = report.trend;
  const order = [...testSets.keys()].sort(by((at) => (testSets[at] === own.testSet ? -1 : at)));
  let shown = order[0];
  const single = chart(() => trendChart(shown + 1));
  const pick = (at) => ((shown = order[at]), single.draw());
  const mark = values.includes(own.value) && ` The dashed line marks this job's, ${own.value}.`;
  section(
    "trend",
    "Trend",
    el("p.lead", `Corpus scores of tagged jobs at ${counted(values.length, "value")} of ${across}.`, mark),
    gaps.slice(0, 10).map((gap) => el("p.caution", gap)),
    gaps.length > 10 && el("p.caution", `For ${count(gaps.length - 10)} more, run: mtscore results --tag ${across}`),
    testSets.length > 1 && el("div.controls", menu("Test set", order.map((at) => testSets[at]), pick)),
    el("div.row", testSets.length > 1 && chart(() => trendChart(0)), single),
  );
}
