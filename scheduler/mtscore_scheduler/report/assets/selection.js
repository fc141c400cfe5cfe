// The ways of picking each segment's translation, compared.

function strategyTable() {
  const { strategies, systems } = report.selection;
  const columns = [
    ["Strategy", (row) => row.name],
    ["Kind", (row) => row.kind],
    ["Average score", (row) => fixed(row.average_score, 3)],
    ["Hit rate", (row) => `${fixed(100 * row.hit_rate, 1)}%`],
    ["Over best-system", (row) => signed(row.gain, 3)],
    ["95% interval", (row) => row.interval?.map((end) => signed(end, 3)).join(" to ") ?? "–"],
    ...systems.map((name, at) => [name, (row) => count(Math.round(row.picks[at]))]),
  ].map(([title, text]) => ({ title, cell: (row) => el(row.kind === "held-out" ? "td.best" : "td", text(row)) }));
  return el(
    "div.card",
    el("h3", "Human scores of each strategy's picks"),
    el("p.note", "The hit rate is the share of picks with their segment's top score. The last columns count each system's picks."),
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
    notes.map((note) => el("p.note", note)),
    el("p.caution", notices.join(" ")),
    strategyTable(),
    el("details.card", el("summary", "The two-phase rules, trained on all the judgments"), rules.map((rule) => el("p", el("code", rule)))),
  );
}
