// Munkova's icon graphs: a star per sentence, with a ray per metric, clockwise from the top.

const STAR_CELL = 60;
const KEY_HEIGHT = 96;
const STARS_PER_PAGE = 48;

function rayEnds([x, y], lengths) {
  return lengths.map((length, ray) => {
    const angle = (2 * Math.PI * ray) / lengths.length;
    return [x + length * Math.sin(angle), y - length * Math.cos(angle)];
  });
}

/** The shapes of one star, inside an outline that stands for 100 on every ray. */
function starShapes(centre, radius, values, colour) {
  const ends = rayEnds(centre, values.map((value) => (radius * Math.min(value, 100)) / 100));
  return [
    { type: "polygon", shape: { points: rayEnds(centre, values.map(() => radius)) }, style: { fill: "#f7f8fa", stroke: "#dde2e9" } },
    { type: "polygon", shape: { points: ends }, style: { fill: `${colour}55`, stroke: colour, lineJoin: "round" } },
    ...ends.map(([x2, y2]) => ({ type: "line", shape: { x1: centre[0], y1: centre[1], x2, y2 }, style: { stroke: colour, lineWidth: 0.7 } })),
  ];
}

const smallText = (text, [x, y], align = "center") => (
  { type: "text", x, y, style: { text, align, verticalAlign: "middle", fill: COLOURS.muted, fontSize: 10.5, fontFamily: FONT } }
);

function starChart(title, names, sentences, width, onClick) {
  const places = names.map((name) => report.metrics.findIndex((of) => of.name === name));
  const valuesOf = (sentence) => places.map((place) => sentence.scores[place][chosen.first]);
  const isGood = report.metrics[places[0]].higherIsBetter;
  const colour = isGood ? COLOURS.first : "#b83a45";
  const columns = [16, 12, 8, 6, 4].find((each) => each * (STAR_CELL - 10) <= width) ?? 3;
  const renderItem = ({ dataIndex }) => {
    const centre = [((dataIndex % columns) + 0.5) * (width / columns), KEY_HEIGHT + Math.floor(dataIndex / columns) * STAR_CELL + 23];
    const label = smallText(`${sentences[dataIndex].segment}`, [centre[0], centre[1] + (names.length > 3 ? 28 : 21)]);
    return { type: "group", children: [...starShapes(centre, names.length > 3 ? 21 : 23, valuesOf(sentences[dataIndex]), colour), label] };
  };
  const middle = [width / 2, 44];
  const labels = rayEnds(middle, names.map(() => 32)).map((end, ray) =>
    smallText(titled(names[ray]), end, Math.abs(end[0] - middle[0]) < 1 ? "center" : end[0] > middle[0] ? "left" : "right"),
  );
  const describe = (sentence) =>
    tip(
      `Segment ${sentence.segment}`,
      el("span.note", names.map((name, ray) => `${titled(name)} ${fixed(valuesOf(sentence)[ray], 1)}`).join(" · ")),
      [["Output", sentence.lines[chosen.first]], ["Reference", referencesOf(sentence)[0]]].map(([role, line]) => [
        el("strong", `${role}: `),
        line.length > 300 ? `${line.slice(0, 300)}…` : line,
      ]),
    );
  return {
    heading: title,
    note: isGood ? "Larger is better." : "Smaller is better. Rays stop at 100.",
    height: KEY_HEIGHT + Math.ceil(sentences.length / columns) * STAR_CELL,
    graphic: [...starShapes(middle, 22, names.map(() => 100), COLOURS.other), ...labels].map((shape) => ({ ...shape, silent: true })),
    tooltip: { formatter: ({ dataIndex }) => describe(sentences[dataIndex]) },
    series: { type: "custom", coordinateSystem: "none", renderItem, data: sentences.map((sentence) => sentence.segment) },
    onClick: ({ dataIndex }) => onClick(sentences[dataIndex]),
  };
}

function showStars() {
  if (!Object.keys(report.families).length) return;
  const orders = Object.entries(ORDERS);
  let [order, shown, opened] = [0, [], null];
  const detail = live("div", () => opened && sentenceCard(opened));
  const open = (sentence) => fill(detail, sentenceCard((opened = sentence))).scrollIntoView({ block: "nearest", behavior: "smooth" });
  const turn = () => (shown = pages.slice([...report.sentences].sort(by(orders[order][1])), STARS_PER_PAGE));
  const draw = () => (turn(), charts.forEach((card) => card.draw()));
  const pages = pager(draw);
  redraws.push(turn);
  const charts = Object.entries(report.families).map(([title, names]) => chart((width) => starChart(title, names, shown, width, open)));
  section(
    "stars",
    "Icon graphs",
    live("p.lead", () => ["A star for each sentence of ", systemName(chosen.first), ", with a ray per metric. Point at a star for its text, or click it."]),
    el("p.caution", selectionNotice()),
    el("div.controls", menu("Sort", orders.map(([name]) => name), (at) => ((order = at), pages.rewind(), draw())), pages.element),
    el("div.row.thirds", charts),
    detail,
  );
}
