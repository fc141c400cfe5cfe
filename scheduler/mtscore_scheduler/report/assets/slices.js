// Corpus scores of the segments that share a label, such as a domain.

const sliceName = (at) => report.slices.names[at] || "(blank)";

function sliceChart(width) {
  const { key, names, sizes } = report.slices;
  const groups = names.map((_, at) => ({ title: `${sliceName(at)}, ${counted(sizes[at], "segment")}` }));
  const room = (width - 54) / names.length;
  return {
    ...groupChart(groups, report.slices.scores[metric().name], "scatter", Math.min(12, Math.max(4, room))),
    heading: `${metric().title} by ${key}`,
    note: `Point at a slice for its size and scores.${report.systems.length > 2 ? " The other systems are grey." : ""}`,
    height: 340,
    xAxis: { type: "category", data: names.map((_, at) => sliceName(at)), name: key, axisLabel: { show: room > 45, interval: 0, width: room - 6, overflow: "truncate" } },
  };
}

function sliceTable() {
  const { key, names, sizes } = report.slices;
  const scores = report.slices.scores[metric().name];
  const best = scores.map((row) => Math[metric().higherIsBetter ? "max" : "min"](...row.filter((score) => score != null)));
  const lead = (row) => (row[chosen.first] == null || row[chosen.second] == null ? null : row[chosen.first] - row[chosen.second]);
  const scoreCell = (system) => (at) => el(report.systems.length > 1 && scores[at][system] === best[at] ? "td.best" : "td", fixed(scores[at][system]));
  const columns = [
    { title: key, cell: (at) => el("td", { title: sliceName(at) }, sliceName(at)) },
    { title: "Segments", cell: (at) => el("td", count(sizes[at])) },
    chosenSystems().length > 1 && { title: "A − B", cell: (at) => el("td", signed(lead(scores[at]))) },
    ...ranking().map((system) => ({ title: systemName(system), cell: scoreCell(system) })),
  ];
  return table(columns.filter(Boolean), [...names.keys()]);
}

function showSlices() {
  if (!report.slices) return;
  const { key, names, total } = report.slices;
  const nist = report.metrics.some((of) => of.name === "nist") && " NIST keeps the whole corpus's weights.";
  const note = ["The best in each slice is bold. A small slice's differences may be chance: test them with ", el("code", `mtscore compare ${report.job.id} --by ${key}`), "."];
  section(
    "slices",
    "Slices",
    el("p.lead", `${counted(total, "slice")} by ${key}, each scored as a corpus of its own.`, nist),
    el("p.caution", names.length < total && `A random sample of ${count(names.length)} of them is shown.`),
    chart(sliceChart),
    el("div.card", live("h3", () => `${metricLabel()} of each slice`), report.systems.length > 1 && el("p.note", note), live("div.scroll", sliceTable)),
  );
}
