// Where the scores come from: their spread, sentence length, documents and words.

const sampleNotice = () =>
  report.sampled < report.job.segments ? `From a random sample of ${count(report.sampled)} of the ${count(report.job.segments)} segments.` : "";

function distributionChart(width) {
  const { low, high, systems: all } = metric().distribution;
  const systems = ranking();
  const shares = (own) => own.bins.map((size) => size / own.bins.reduce((sum, each) => sum + each));
  const tallest = Math.max(...all.filter(Boolean).flatMap(shares));
  const renderItem = ({ dataIndex }, api) => {
    const own = all[systems[dataIndex]];
    if (!own) return null;
    const xOf = (value) => api.coord([Math.min(Math.max(value, low), high), dataIndex])[0];
    const room = api.size([0, 1])[1];
    const floor = api.coord([low, dataIndex])[1] + room * 0.3;
    const [step, colour] = [(xOf(high) - xOf(low)) / own.bins.length, colourOf(systems[dataIndex])];
    const [first, median, third] = own.quartiles.map(xOf);
    const bins = shares(own).map((share, bin) => {
      const height = (share / tallest) * room * 0.78;
      return { type: "rect", shape: { x: xOf(low) + bin * step, y: floor - height, width: step - 1, height }, style: { fill: colour, opacity: 0.45 } };
    });
    const box = { type: "line", shape: { x1: first, x2: third, y1: floor + 1, y2: floor + 1 }, style: { stroke: colour, lineWidth: 2.5 } };
    const middle = { type: "circle", shape: { cx: median, cy: floor + 1, r: 3.5 }, style: { fill: "#fff", stroke: colour, lineWidth: 2 } };
    return { type: "group", children: [...bins, box, middle] };
  };
  const describe = (system) => {
    const [first, median, third] = all[system].quartiles.map((value) => fixed(value));
    return tip(report.systems[system], `Median ${median}, middle half ${first} to ${third}`);
  };
  return {
    heading: `Distribution of ${metric().title} over segments`,
    note: "The line spans the middle half, and the dot is the median.",
    height: breakdownHeight(),
    grid: { left: 0, right: 14, top: 8, bottom: 44 },
    xAxis: { scale: true, min: low, max: high, name: metricLabel(), axisLabel: { showMinLabel: Number.isInteger(low), showMaxLabel: Number.isInteger(high) } },
    yAxis: systemAxis(systems, width),
    tooltip: { formatter: ({ dataIndex }) => describe(systems[dataIndex]) },
    series: { type: "custom", renderItem, encode: { x: 1, y: 0 }, data: systems.map((_, row) => [row, low]) },
  };
}

const breakdownHeight = () => Math.max(300, 30 * report.systems.length + 60);

const chosenLegend = (data) => ({ top: 0, right: 0, selectedMode: false, itemWidth: 12, itemHeight: 12, data, textStyle: { width: 130, overflow: "truncate" } });

/** A series per system over the same groups, with the chosen systems in colour and the others behind them. */
function groupChart(groups, scores, type, symbolSize) {
  const series = report.systems.map((name, system) => {
    const isChosen = roleOf(system) !== "other";
    return {
      type,
      name,
      data: scores.map((row) => row[system]),
      color: isChosen ? colourOf(system) : COLOURS.faint,
      z: isChosen ? 4 : 2,
      symbol: isChosen || type === "scatter" || groups.length < 2 ? (roleOf(system) === "second" ? "diamond" : "circle") : "none",
      symbolSize: symbolSize * { first: 1, second: 1.25, other: 0.7 }[roleOf(system)],
      lineStyle: { width: isChosen ? 2.5 : 1 },
      emphasis: { disabled: true },
    };
  });
  const describe = (group) => {
    const order = [...report.systems.keys()].sort(by((system) => negated(scores[group][system], metric().higherIsBetter)));
    const shown = order.filter((system, rank) => rank < 15 || roleOf(system) !== "other");
    return tip(groups[group].title, shown.map((system) => [`${fixed(scores[group][system])} `, systemName(system)]));
  };
  return {
    grid: { left: 46, right: 8, top: 34, bottom: 44 },
    legend: chosenLegend(chosenSystems().map((system) => report.systems[system])),
    yAxis: { scale: true, name: metricLabel(), nameGap: 32 },
    tooltip: { trigger: "axis", formatter: ([point]) => describe(point.dataIndex) },
    series,
  };
}

function lengthChart() {
  const { ranges, sizes, scores } = report.lengths;
  const names = ranges.map(([shortest, longest]) => (shortest === longest ? `${shortest}` : `${shortest}–${longest}`));
  const groups = names.map((name, at) => ({ title: `${name} tokens, ${counted(sizes[at], "segment")}` }));
  return {
    ...groupChart(groups, scores[metric().name], "line", 7),
    heading: `${metric().title} by sentence length`,
    note: `Groups of about equal size, each scored as a corpus.${report.systems.length > 2 ? " The other systems are grey." : ""}`,
    height: breakdownHeight(),
    xAxis: { type: "category", data: names, name: `length of the ${report.job.references ? "reference" : "first output"} in tokens` },
  };
}

function documentChart(width) {
  const { names, sizes, total } = report.documents;
  const scores = report.documents.scores[metric().name];
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const known = (at) => scores[at].filter((score) => score != null);
  const order = [...names.keys()].filter((at) => known(at).length).sort(by((at) => negated(mean(known(at)), metric().higherIsBetter)));
  const groups = order.map((at) => ({ title: `${names[at]}, ${counted(sizes[at], "segment")}` }));
  const room = (width - 54) / order.length;
  const sample = names.length < total ? ` A random sample of ${count(names.length)} of the ${count(total)} documents.` : "";
  return {
    ...groupChart(groups, order.map((at) => scores[at]), "scatter", Math.min(10, Math.max(4, room))),
    heading: `${metric().title} by document`,
    note: `From the easiest to the hardest, by the mean over systems. Point at one for its name and scores.${sample}`,
    height: 340,
    xAxis: { type: "category", data: order.map((at) => names[at]), name: counted(order.length, "document"), axisLabel: { show: room > 45, interval: 0, width: room - 6, overflow: "truncate" } },
  };
}

const wordChart = (direction) => (width) => {
  const rows = report.words[chosen.first][direction].map(([name, said, expected]) => (
    { name, said, expected, value: Math.abs(said - expected), colour: direction === "over" ? COLOURS.first : COLOURS.other }
  ));
  const system = report.systems[chosen.first];
  const describe = (row) => tip(row.name, `${count(row.said)} in ${system}, ${count(row.expected)} in the reference`);
  return {
    ...bars(rows, width, `${direction === "over" ? "more" : "fewer"} than in the reference`, (row) => `${count(row.said)} : ${count(row.expected)}`, describe),
    heading: `${direction === "over" ? "Over" : "Under"}-produced by ${system}`,
    note: rows.length ? "Counts in the output and in the reference. Click a bar to find its sentences." : "None.",
    onClick: ({ dataIndex }) => findSentences(rows[dataIndex].name),
  };
};

function showBreakdowns() {
  section(
    "breakdown",
    "Breakdown",
    el("p.caution", sampleNotice()),
    el("div.row", chart(distributionChart), chart(lengthChart)),
    report.documents && chart(documentChart),
  );
  if (!report.words.length) return;
  const references = report.job.references > 1 ? "the references do on average" : "the reference does";
  section(
    "words",
    "Words",
    live("p.lead", () => [`The ${report.token} that `, systemName(chosen.first), ` uses more or less often than ${references}.`]),
    el("p.caution", sampleNotice()),
    el("div.row", chart(wordChart("over")), chart(wordChart("under"))),
  );
}
