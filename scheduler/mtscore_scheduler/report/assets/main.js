// Unpacking the data, and laying out the page.

async function unpack() {
  const binary = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function showFacts() {
  const { job, systems, documents } = report;
  const facts = [
    job.language,
    counted(systems.length, "system"),
    counted(job.segments, "segment"),
    documents && counted(documents.total, "document"),
    counted(job.references, "reference"),
    `scored ${job.scored}${job.name ? ` as job ${job.id}` : ""}`,
    ...Object.entries(job.tags).map((tag) => tag.join("=")),
  ];
  document.getElementById("facts").textContent = facts.filter(Boolean).join(" · ");
}

function showChoices() {
  const choice = (key, label, options) => {
    const made = menu(label, options, (at) => choose({ [key]: at }));
    redraws.push(() => (made.querySelector("select").selectedIndex = chosen[key]));
    return made;
  };
  const systems = [["first", "System A"], ["second", "System B"]].map(([key, label]) => choice(key, el(`span.${key}`, label), report.systems));
  fill(document.getElementById("choices"), choice("metric", "Metric", report.metrics.map((of) => of.title)), chosen.second != null && systems);
}

function showMethod() {
  const notes = [
    report.comparison.method,
    report.comparison.baseline != null && `There are too many systems for all pairs, so each is tested against ${report.comparison.baseline}.`,
    "Corpus scores, intervals and tests use every segment. Human and imported scores are compared on the segments that both systems have.",
    report.sentences.some(({ lines }) => lines.some((line) => line.endsWith(" […]"))) && `Lines over ${count(report.longestLine)} characters are shown cut, but were scored whole.`,
  ];
  const signatures = definitions(report.metrics.map((of) => [of.title, el("code", of.signature)]));
  section(
    "method",
    "Method",
    el("p.lead", notes.filter(Boolean).join(" ")),
    el("div.card", el("h3", "Signatures"), el("p.note", "Scores can be compared when their signatures and references are the same."), signatures),
  );
}

unpack().then((contents) => {
  report = contents;
  report.sentences.sort(by((sentence) => sentence.segment));
  for (const of of report.metrics) of.title = titled(of.name);
  indexTests();
  [chosen.first, chosen.second = null] = ranking();
  for (const show of [showFacts, showChoices, showLeaderboard, showSlices, showTrend, showBreakdowns, showStars, showSentences, showAgreement, showSelection, showMethod]) show();
  choose({});
  // This runs after the charts, which wait their turn in the same queue.
  setTimeout(() => {
    if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    document.body.dataset.ready = "true";
  });
});
