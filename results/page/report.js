// Draws the report from the JSON in the page. Users' text only ever becomes text nodes.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const tooltip = document.getElementById("tooltip");

const COLOURS = ["#2b7bd0", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8a6fd1", "#8c8c8c"];
const DASHES = ["none", "7 4", "2 3", "9 3 2 3"];
const AXES = { env_steps: "Env steps", wall_seconds: "Seconds", share_done: "Share of the run" };
const STATISTICS = { median: "Median", iqm: "IQM", mean: "Mean", optimality_gap: "Optimality gap" };

const tasks = report.sections.filter((section) => section.source !== "normalised");

// A variant looks the same in every section, and stays hidden in all once it is hidden in one.
const labels = [...new Set(report.sections.flatMap((section) => section.variants.map((v) => v.label)))];
const hidden = new Set();

// ---- Elements ----

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function table(header, rows, attributes = {}) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "scroll" },
    html("table", attributes, row("th", header), rows.map((cells) => row("td", cells))));
}

function paint(variant) {
  const index = labels.indexOf(variant.label);
  const colour = COLOURS[index % COLOURS.length];
  const dashes = DASHES[Math.floor(index / COLOURS.length) % DASHES.length];
  return { fill: colour, stroke: colour, "stroke-dasharray": dashes };
}

function named(variant) {
  const stroke = svg("line", { class: "line", x2: 22, y1: 5, y2: 5, ...paint(variant) });
  return [svg("svg", { class: "swatch" }, stroke), variant.label];
}

// ---- Numbers ----

const format = (options) => new Intl.NumberFormat("en", options).format;
const figure = format({ maximumSignificantDigits: 4 });
const compact = format({ notation: "compact", maximumSignificantDigits: 4 });
const whole = format({ maximumFractionDigits: 0 });
const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

// Maps the span of `values` onto the pixels from `start` to `end`, and has round ticks within it.
function scale(values, start, end, margin) {
  const known = values.filter((value) => value !== null);
  let low = known.reduce((a, b) => Math.min(a, b), Infinity);
  let high = known.reduce((a, b) => Math.max(a, b), -Infinity);
  const level = high - low <= 1e-9 * Math.abs(high);
  const pad = level ? Math.abs(high) / 10 || 1 : (high - low) * margin;
  [low, high] = [low - pad, high + pad];
  const place = (value) => start + ((value - low) / (high - low)) * (end - start);
  const unit = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((gap) => (high - low) / gap <= 7.5);
  place.ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) place.ticks.push(i * step + 0);
  return place;
}

// ---- Curves ----

function showTooltip(event, title, lines) {
  tooltip.replaceChildren(html("b", {}, title), ...lines.map((line) => html("div", {}, line)));
  tooltip.hidden = false;
  const left = event.clientX > innerWidth / 2 ? -tooltip.offsetWidth - 16 : 16;
  tooltip.style.left = `${event.clientX + left}px`;
  tooltip.style.top = `${Math.max(0, Math.min(event.clientY, innerHeight - tooltip.offsetHeight))}px`;
}

const changesOf = (variant) => variant.runs.flatMap((run) => run.changes.map((change) => [run, change]));

// A point is [place, value, low, high].
function chart(variants, axis, quantity) {
  const width = Math.min(560, innerWidth - 40);
  const [height, left, right, top, bottom] = [340, 62, width - 16, 12, 296];
  const points = variants.flatMap((variant) => variant.curves[axis]);
  const x = scale([0, ...points.map((point) => point[0])], left, right, 0);
  const y = scale(points.flatMap((point) => point.slice(1)), bottom, top, 0.04);
  const path = (curve, column) => curve.map((point) => `${x(point[0])},${y(point[column])}`).join(" ");
  const band = (curve) => `${path(curve, 2)} ${path([...curve].reverse(), 3)}`;
  const opacity = Math.min(0.16, 0.7 / variants.length); // or many bands would hide the lines
  const cursor = svg("line", { class: "cursor", y1: top, y2: bottom, visibility: "hidden" });

  function follow(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const pixel = ((event.clientX - box.left) * width) / box.width;
    const nearest = (curve) =>
      curve.reduce((a, b) => (Math.abs(x(b[0]) - pixel) < Math.abs(x(a[0]) - pixel) ? b : a));
    const [place] = nearest(points);
    fill(cursor, { x1: x(place), x2: x(place), visibility: "visible" }, []);
    const lines = variants
      .filter((variant) => variant.curves[axis].at(-1)[0] >= place)
      .map((variant) => [variant, nearest(variant.curves[axis])])
      .sort((a, b) => b[1][1] - a[1][1])
      .slice(0, 12)
      .map(([variant, point]) => [named(variant), ": ", html("b", {}, figure(point[1]))]);
    showTooltip(event, `${AXES[axis]}: ${compact(place)}`, lines);
  }

  function leave() {
    tooltip.hidden = true;
    cursor.setAttribute("visibility", "hidden");
  }

  const text = (attributes, words) => svg("text", { "text-anchor": "middle", ...attributes }, words);
  return svg("svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${quantity} against ${AXES[axis]}`,
      onpointermove: follow, onpointerleave: leave },
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      text({ x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, compact(tick)),
    ]),
    x.ticks.map((tick) => [
      svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
      text({ x: x(tick), y: bottom + 17 }, compact(tick)),
    ]),
    text({ x: (left + right) / 2, y: height - 6 }, AXES[axis]),
    text({ transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }, quantity),
    variants.filter((variant) => variant.curves[axis][0][2] !== null).map((variant) =>
      svg("polygon", { class: "band", opacity, points: band(variant.curves[axis]), ...paint(variant) })),
    variants.map((variant) => {
      const [place, value] = variant.curves[axis].at(-1);
      return [
        svg("polyline", { class: "line", points: path(variant.curves[axis], 1), ...paint(variant) }),
        svg("circle", { cx: x(place), cy: y(value), r: 3, fill: paint(variant).fill }),
      ];
    }),
    cursor,
    variants.map((variant) => changesOf(variant).map(([run, change]) => {
      const place = x(change[`onset_${axis}`]);
      if (place > right) return [];
      function tell(event) {
        event.stopPropagation();
        showTooltip(event, `A change in seed ${run.seed}`, [named(variant), change.description]);
      }
      return svg("g", { class: "change", ...paint(variant), onpointermove: tell },
        svg("line", { x1: place, x2: place, y1: top, y2: bottom }),
        svg("path", { d: `M${place - 6} ${top - 10}h12l-6 11z` }));
    })));
}

function curves(section) {
  const overall = section.source === "normalised";
  const quantity = overall ? `normalised ${report.metric}` : report.metric;
  const charts = html("div", { class: "charts" });
  function draw() {
    const shown = section.variants.filter((variant) => !hidden.has(variant.label));
    const axes = shown.length ? Object.keys(shown[0].curves) : [];
    charts.replaceChildren(...axes.map((axis) => chart(shown, axis, quantity)));
  }
  function toggle(variant, button) {
    if (!hidden.delete(variant.label)) hidden.add(variant.label);
    button.setAttribute("aria-pressed", !hidden.has(variant.label));
    draw();
  }
  draw();
  const captions = {
    evaluation: "The mean over seeds of evaluations on separate episodes, without exploration",
    training: "The mean over seeds of the training log, whose returns are of the last 1,000 episodes, with their exploration",
    normalised: "The IQM over all tasks and seeds, with each task's range taken as 0 to 1",
  };
  return [
    html("h2", {}, "Learning curves"),
    html("p", {}, captions[section.source], ". Bands are 95% bootstrap intervals. Click a name to hide it.",
      section.variants.some((variant) => changesOf(variant).length > 0) ? " A triangle marks where a change began." : ""),
    html("div", { class: "legend" }, section.variants.map((variant) =>
      html("button",
        { "aria-pressed": !hidden.has(variant.label), onclick: (event) => toggle(variant, event.currentTarget) },
        named(variant)))),
    charts,
  ];
}

// ---- Tables ----

function scores(section) {
  const merit = (variant) => (section.range[1] < section.range[0] ? -1 : 1) * variant.aggregates.iqm.value;
  const ranked = [...section.variants].sort((a, b) => merit(b) - merit(a));
  const columns = Object.keys(STATISTICS).map((statistic) => {
    const x = scale(ranked.flatMap((variant) => Object.values(variant.aggregates[statistic])), 2, 168, 0);
    return (variant) => {
      const { value, low, high } = variant.aggregates[statistic];
      if (low === null) return figure(value);
      const [from, to] = [x(low), x(high)];
      return [
        figure(value),
        html("small", {}, ` ${figure(low)} to ${figure(high)}`),
        svg("svg", { class: "bar" },
          svg("line", { class: "grid", x2: 170, y1: 7, y2: 7 }),
          svg("rect", { class: "interval", x: from, width: to - from, y: 2, height: 10, ...paint(variant) }),
          svg("line", { class: "estimate", x1: x(value), x2: x(value), y2: 14 })),
      ];
    };
  });
  const [worst, best] = section.range.map(figure);
  const remarks = [
    "With 95% stratified bootstrap intervals, and the best IQM first.",
    "Each column of bars spans only its own intervals.",
  ];
  if (section.source === "normalised") remarks.push("The median and the mean are of the tasks' means.");
  else remarks.push(`The task's range is ${worst} to ${best}. The median is of the tasks' means, so here it is the mean.`);
  remarks.push(`The gap is the mean shortfall from ${best}.`);
  const strata = section.source === "normalised" ? tasks.length : 1;
  if (ranked.some((variant) => variant.run_count < 5 * strata))
    remarks.push("With fewer than five seeds an interval is too narrow, and with one there is none.");
  return [
    html("h2", {}, "Final scores"),
    html("p", {}, remarks.join(" ")),
    table(["Variant", "Runs", ...Object.values(STATISTICS)],
      ranked.map((variant) => [
        named(variant), variant.run_count + (variant.finished ? "" : ", unfinished"), ...columns.map((cell) => cell(variant)),
      ]),
      { class: "scores" }),
  ];
}

function settings({ differences, variants }) {
  if (differences.length === 0) return [];
  const value = (variant, key) => variant.settings[key] ?? "–";
  // The longer list goes down the page.
  const grid = differences.length > variants.length
    ? table(["Setting", ...variants.map(named)], differences.map((key) => [key, ...variants.map((v) => value(v, key))]))
    : table(["Variant", ...differences], variants.map((v) => [named(v), ...differences.map((key) => value(v, key))]));
  return [html("h2", {}, "Settings that differ"), grid];
}

function changes(section) {
  const rows = section.variants.flatMap((variant) => changesOf(variant).map(([run, change]) => [
    named(variant), run.seed, whole(change.onset_env_steps), whole(change.env_steps), change.description,
  ]));
  if (rows.length === 0) return [];
  return [html("h2", {}, "Changes"), table(["Variant", "Seed", "Began at step", "Found at step", "What moved"], rows)];
}

function runs(section) {
  const rows = section.variants.flatMap((variant) => variant.runs.map((run) => [
    run.run, named(variant), run.seed, whole(run.env_steps) + (run.finished ? "" : ", unfinished"),
    figure(run.wall_seconds), figure(run.score),
  ]));
  if (rows.length === 0) return [];
  return [html("h2", {}, "Runs"), table(["Run", "Variant", "Seed", "Env steps", "Seconds", "Score"], rows)];
}

// ---- The league ----

const MEASURES = { win_rates: "Win rate", margins: "Score less the opponent's" };

// With two sides, the rows are one's and the columns the other's.
function heatMap({ members, table: rows }, measure) {
  const all = members.map((_, place) => place);
  const sides = [...new Set(members.map((member) => member.side))];
  const [down, across] = [0, 1].map((side) => all.filter((place) => sides.length !== 2 || members[place].side === sides[side]));
  const name = (place) => (sides.length > 1 ? `${members[place].side} ` : "") + members[place].name;
  const values = down.flatMap((row) => across.map((column) => rows[row][measure][column]));
  const [even, reach] = measure === "win_rates" ? [0.5, 0.5] : [0, Math.max(1e-9, ...values.map(Math.abs))];
  const side = Math.max(12, Math.min(34, 620 / across.length));
  const gutter = Math.min(220, 14 + 6.6 * Math.max(...all.map((place) => name(place).length)));
  const rating = (place) => ("rating" in members[place] ? `${whole(members[place].rating)} ± ${whole(members[place].rating_error)}` : "");

  function cell(row, column, x, y) {
    const value = rows[row][measure][column];
    const box = { x, y, width: side - 1, height: side - 1 };
    if (value === null) return svg("rect", { ...box, class: "unmet" });
    const words = measure === "win_rates" ? whole(100 * value) : format({ maximumSignificantDigits: 2 })(+value.toFixed(2) + 0);
    const tell = (event) => showTooltip(event, `${name(row)} against ${name(column)}`,
      Object.entries(MEASURES).map(([key, title]) => `${title}: ${figure(rows[row][key][column])}`));
    return svg("g", { class: "payoff", onpointermove: tell },
      svg("rect", { ...box, fill: value > even ? COLOURS[0] : COLOURS[3], "fill-opacity": 0.85 * Math.abs(value - even) / reach }),
      side >= 28 ? svg("text", { x: x + side / 2, y: y + side / 2 + 3, "text-anchor": "middle" }, words) : []);
  }

  const [width, height] = [gutter + side * across.length, gutter + side * down.length];
  const middle = (index) => gutter + side * (index + 0.5) + 3;
  return svg("svg", { class: "heat", width: width + 100, height, role: "img", "aria-label": MEASURES[measure],
    onpointerleave: () => (tooltip.hidden = true) },
    svg("text", { x: width + 8, y: gutter - 6 }, "Elo"),
    across.map((column, j) => svg("text", { transform: `translate(${middle(j)} ${gutter - 6}) rotate(-90)` }, name(column))),
    down.map((row, i) => [
      svg("text", { x: gutter - 6, y: middle(i), "text-anchor": "end" }, name(row)),
      across.map((column, j) => cell(row, column, gutter + side * j, gutter + side * i)),
      svg("text", { x: width + 8, y: middle(i) }, rating(row)),
    ]));
}

function payoffs(section) {
  const leagues = section.variants.flatMap((variant) => variant.runs.filter((run) => run.payoffs));
  if (leagues.length === 0) return [];
  const choose = (names) => html("select", { onchange: draw }, names.map((name) => html("option", {}, name)));
  const [run, measure] = [choose(leagues.map((league) => league.run)), choose(Object.values(MEASURES))];
  const picture = html("div", { class: "scroll" });
  function draw() {
    picture.replaceChildren(heatMap(leagues[run.selectedIndex].payoffs, Object.keys(MEASURES)[measure.selectedIndex]));
  }
  draw();
  return [
    html("h2", {}, "League payoffs"),
    html("p", {}, "The row against the column: blue where it is ahead, orange where it is behind, and dotted where they have not met. ",
      "Snapshots are oldest first, so steady progress is blue below the diagonal, and orange there is forgetting or a cycle."),
    html("div", { class: "legend" }, run, measure),
    picture,
  ];
}

// ---- The page ----

function show(section) {
  document.getElementById("tabs").replaceChildren(...report.sections.map((other) =>
    html("button", { "aria-current": other === section, onclick: () => show(other) }, other.name)));
  document.getElementById("section").replaceChildren(
    ...[curves, scores, payoffs, settings, changes, runs].flatMap((part) => part(section)));
}

const total = tasks.flatMap((task) => task.variants).reduce((sum, variant) => sum + variant.run_count, 0);
document.getElementById("scope").append(
  `${report.metric} of ${count(total, "run")}: ${count(labels.length, "variant")} on ${count(tasks.length, "task")}`);
if (report.notes.length > 0) {
  document.getElementById("notes").append(html("details", report.notes.length <= 5 ? { open: "" } : {},
    html("summary", {}, count(report.notes.length, "note")),
    html("ul", {}, report.notes.map((note) => html("li", {}, note)))));
}
show(report.sections[0]);
