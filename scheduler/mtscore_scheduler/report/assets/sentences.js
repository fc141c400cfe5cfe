// Sentences side by side. A sentence's `lines` are each system's output, then the references, then any source.

const SENTENCES_PER_PAGE = 8;
const referencesOf = (sentence) => sentence.lines.slice(report.systems.length, report.systems.length + report.job.references);
const sourceOf = (sentence) => sentence.lines[report.systems.length + report.job.references];
/** Higher is better, whatever the metric. */
const qualityOf = (sentence, system = chosen.first) => negated(sentence.scores[chosen.metric][system], !metric().higherIsBetter);

function leadOf(sentence) {
  const [first, second] = [qualityOf(sentence), qualityOf(sentence, chosen.second)];
  return first == null || second == null ? null : first - second;
}

const ORDERS = {
  "In order": (sentence) => sentence.segment,
  "Worst first": (sentence) => qualityOf(sentence),
  "Best first": (sentence) => negated(qualityOf(sentence)),
};
const PAIR_ORDERS = {
  "Largest difference": (sentence) => leadOf(sentence) == null ? null : -Math.abs(leadOf(sentence)),
  "Most in favour of A": (sentence) => negated(leadOf(sentence)),
  "Most in favour of B": leadOf,
};

const targetText = (content) => el("p", { lang: report.textLanguage, dir: "auto" }, content.length ? content : el("span.note", "(blank)"));

/** The ways to mark an output. Each gives the text to compare it with, and whether to show what it lacks. */
function markings() {
  const reference = (sentence) => referencesOf(sentence).find((line) => line.trim()) ?? "";
  const other = (sentence, system) => sentence.lines[system === chosen.first ? chosen.second : chosen.first];
  return Object.entries({
    "Changes from the reference": report.job.references && { base: reference },
    "Changes and omissions": report.job.references && { base: reference, withMissing: true },
    "Changes between A and B": chosen.second != null && { base: other },
  }).filter(([, marking]) => marking);
}

function sentenceCard(sentence, { base, withMissing } = markings()[0][1]) {
  const references = referencesOf(sentence).map((line, at, all) => [all.length > 1 ? `Ref. ${at + 1}` : "Reference", targetText(line)]);
  const source = sourceOf(sentence) == null ? [] : [["Source", el("p.source", { dir: "auto" }, sourceOf(sentence))]];
  const shown = report.metrics.filter((of) => of === metric() || of.name === "human");
  const outputs = chosenSystems().map((system) => {
    const scores = shown.map((of) => [of, sentence.scores[report.metrics.indexOf(of)][system]]).filter(([, score]) => score != null);
    const figures = scores.map(([of, score]) => `${of.title} ${fixed(score, of.decimals - 1)}`).join(" · ");
    return el("div", el("h3", systemName(system), el("span.note", figures)), targetText(marked(base(sentence, system), sentence.lines[system], withMissing)));
  });
  const title = el("h3", `Segment ${sentence.segment} `, sentence.document && el("span.note", sentence.document));
  return el("article.card.sentence", title, definitions([...source, ...references]), el("div.outputs", outputs));
}

function selectionNotice() {
  const [kept, all] = [report.sentences.length, report.job.segments];
  const notable = report.systems.length > 1 ? "each system's worst and those where it differs most from the others" : "the worst";
  return kept < all ? `This file holds a sample of ${count(kept)} of the ${count(all)} segments: by ${report.metrics[0].title}, ${notable}, and as many at random.` : "";
}

let findSentences;

function showSentences() {
  const orders = Object.entries(chosen.second == null ? { "Worst first": null, ...ORDERS } : { ...PAIR_ORDERS, ...ORDERS });
  let [order, marking] = [0, 0];
  const list = el("div");
  const pages = pager(draw);
  const restart = () => (pages.rewind(), draw());
  const search = el("input", { type: "search", placeholder: "Search text, a “word” or a #number", ariaLabel: "Search", oninput: restart });
  const folded = (text) => text.normalize().toLowerCase();

  function matches(sentence, query) {
    if (/^#\d+$/.test(query)) return `#${sentence.segment}` === query;
    const texts = [...chosenSystems().map((system) => sentence.lines[system]), ...sentence.lines.slice(report.systems.length), sentence.document ?? ""];
    const word = /^["“](.+)["”]$/.exec(query)?.[1];
    const words = (text) => ` ${tokensOf(text).map((token) => token.word).join(" ")} `;
    return texts.map(folded).some((text) => text.includes(word ?? query) && (!word || words(text).includes(words(word))));
  }

  function draw() {
    const query = folded(search.value.trim());
    const found = report.sentences.filter((sentence) => !query || matches(sentence, query)).sort(by(orders[order][1]));
    fill(list, pages.slice(found, SENTENCES_PER_PAGE).map((sentence) => sentenceCard(sentence, markings()[marking][1])));
  }

  findSentences = (word) => {
    search.value = `“${word}”`;
    restart();
    document.getElementById("sentences").scrollIntoView();
  };
  redraws.push(restart);
  section(
    "sentences",
    "Sentences",
    live("p.lead", () => chosen.second == null
      ? [systemName(chosen.first), `, sorted by ${metric().title}.`]
      : ["A is ", systemName(chosen.first), " and B is ", systemName(chosen.second), `. Sorting goes by ${metric().title}; best and worst are A's.`]),
    el("p.caution", selectionNotice()),
    el(
      "div.controls",
      menu("Sort", orders.map(([name]) => name), (at) => ((order = at), restart())),
      menu("Mark", markings().map(([name]) => name), (at) => ((marking = at), draw())),
      search,
      pages.element,
    ),
    list,
  );
}
