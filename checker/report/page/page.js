// Builds the page from the JSON in #data. Text goes in only as text nodes, never as markup.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const EFFECTS = {
  fatal: ["bad", "leads to harm"],
  verdict: ["bad", "changes the result"],
  output: ["warn", "changes the output"],
};

// Control characters and direction overrides are shown as escapes.
function visible(text) {
  return String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0"));
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity))
    if (child || child === 0) node.append(child instanceof Node ? child : visible(child));
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);
const addTo = (id, ...children) => fill(document.getElementById(id), {}, children);
const note = (text) => element("p", { class: "faint" }, text);
const count = (number) => Math.round(number || 0).toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const withCode = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
const place = (location) => `${(location.file || "?").split("/").pop()}:${location.line || "?"}`;
const moment = (time) => time.replace("T", " ").replace("Z", " UTC");

function duration(seconds) {
  if (seconds < 120) return `${Number(seconds.toPrecision(seconds < 10 ? 2 : 3))} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function showOutcome({ summary: { campaign } }) {
  const ending = { running: "last written", failed: "failed", interrupted: "interrupted" };
  addTo("outcome",
    note(`Started ${moment(campaign.started)}, ${ending[campaign.state] || "ended"} ` +
      `${moment(campaign.updated)}.`),
    campaign.error && element("pre", {}, campaign.error),
    campaign.notes.map((text) => element("p", {}, text)));
}

// The tests that need attention come first.
function showVerdicts({ summary }) {
  const rank = ({ verdict }) => (verdict.lacking ? 0 : verdict.result === "searched" ? 2 : 1);
  const tests = (summary.tests || []).filter((test) => test.verdict)
    .sort((one, other) => rank(one) - rank(other));
  document.getElementById("verdicts").hidden = !tests.length;
  addTo("verdicts", element("table", {}, tests.map(({ name, verdict }) =>
    element("tr", { class: verdict.lacking ? "lacking" : "" },
      element("th", { scope: "row", class: "code" }, name), element("td", {}, verdict.text)))));
}

function showFigures({ summary }) {
  const figures = {
    Problems: count((summary.groups || []).length),
    Runs: count(summary.runs),
    Time: duration(summary.seconds || 0),
    "Concurrent call pairs": count(summary.pairs),
  };
  for (const [name, value] of Object.entries(figures))
    addTo("figures", element("div", {}, element("dt", {}, name), element("dd", {}, value)));
}

function sourceView(finding, location) {
  if (!location) return [note("This step has no source line.")];
  const lines = (finding.sources || {})[location.file] || {};
  const near = Object.keys(lines).filter((line) => Math.abs(line - location.line) <= 6);
  const row = (line) => element("span", { class: Number(line) === location.line ? "current" : "" },
    `${line.padStart(5)}  ${lines[line]}`);
  return [
    element("div", { class: "code" }, `${location.function} at ${place(location)}`),
    near.length ? element("pre", { tabindex: 0 }, near.map(row)) : note("The source was not found."),
  ];
}

// One lane for each thread, with time running down. Choosing a step shows its source.
function timeline(finding) {
  const story = finding.story || [];
  const threads = [...new Set(story.map((step) => step.thread).filter(Boolean))]
    .sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const source = element("div", { class: "source", "aria-live": "polite" });
  const buttons = [];

  function choose(button, step) {
    for (const other of buttons) other.setAttribute("aria-pressed", other === button);
    source.replaceChildren(...sourceView(finding, step.location));
  }

  function stepButton(step) {
    const index = buttons.length;
    const button = element("button", { class: `step ${step.type}`, type: "button" },
      element("b", {}, `${index + 1}. ${step.thread} `), withCode(step.text),
      step.remark && `, ${step.remark}`,
      step.location && element("span", { class: "code" }, place(step.location)));
    buttons.push(button);
    for (const event of ["focus", "click"])
      button.addEventListener(event, () => choose(button, step));
    button.addEventListener("keydown", (event) => {
      const next = buttons[index + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
    choose(button, step);
    return button;
  }

  const row = (step) => element("tr", {}, step.thread
    ? threads.map((thread) => element("td", {}, thread === step.thread && stepButton(step)))
    : element("td", { colspan: threads.length }, step.text));
  const table = element("table", { "aria-label": "The steps to the bug, a column for each thread" },
    element("tr", {}, threads.map((thread) => element("th", { scope: "col" }, thread))),
    story.map(row));
  return element("div", { class: "split" }, element("div", { class: "lanes" }, table), source);
}

function findingView(finding, isOpen) {
  const effect = EFFECTS[(finding.impact || {}).effect];
  const view = element("details", { class: "finding", id: finding.id },
    element("summary", {},
      element("span", { class: finding.kind === "race" ? "badge" : "badge bad" }, finding.kind),
      effect && element("span", { class: `badge ${effect[0]}` }, effect[1]),
      finding.baseline && element("span", { class: "badge" }, "in the baseline"),
      finding.undecided && element("span", { class: "badge" }, "undecided"),
      withCode(finding.title),
      element("span", { class: "faint code" },
        (finding.locations || []).slice(0, 2).map(place).join(", "))),
    element("div", {},
      finding.undecided && element("p", {}, element("b", {}, "Undecided: "), finding.undecided.replace("\n ", ";")),
      finding.impact && element("p", {}, element("b", {}, "Impact: "), finding.impact.text),
      timeline(finding),
      element("details", {}, element("summary", {}, "Full report, with the command to replay it"),
        element("pre", { tabindex: 0 }, finding.report))));
  view.open = isOpen || location.hash === `#${finding.id}`;
  return view;
}

function showFindings({ summary, findings }) {
  if (!findings.length)
    addTo("findings", note(summary.campaign.exit_status === 0
      ? "None. That is no proof that there is no bug."
      : "None, but the campaign did not complete its search."));
  for (const group of summary.groups || []) {
    const views = findings.filter((finding) => group.findings.includes(finding.id))
      .map((finding) => findingView(finding, finding === findings[0]));
    addTo("findings", views.length < 2 ? views
      : element("div", { class: "group" }, element("h3", {}, withCode(group.title)), views));
  }
}

function showApart({ summary }) {
  const titled = (item) => [withCode(item.title), " ", element("code", { class: "faint" }, item.path)];
  const lists = [
    ["fixed", "Fixed: they no longer reproduce", titled],
    ["timing_dependent", "Timing-dependent: they need a longer hold than was allowed", titled],
    ["unconfirmed", "Unconfirmed: seen, but they did not replay", titled],
    ["suppressed", "Suppressed", (item) => [withCode(item.title), ", by ", item.suppressed_by]],
    ["unused_suppressions", "Unused suppressions",
      (item) => [element("code", {}, item.entry), ` at ${place(item)}`]],
    ["always_failing", "Tests that failed in every run", (name) => element("code", {}, name)],
  ].filter(([key]) => (summary[key] || []).length);
  if (!lists.length) addTo("apart", note("Nothing is fixed, suppressed or unconfirmed."));
  for (const [key, title, describe] of lists)
    addTo("apart", element("details", { id: key },
      element("summary", {}, `${title} (${summary[key].length})`),
      element("ul", {}, summary[key].map((item) => element("li", {}, describe(item))))));
}

function showCoverage({ summary }) {
  const samples = [[0, 0, 0], ...(summary.coverage || []),
    [summary.seconds || 0, summary.runs, summary.pairs || 0]];
  const [left, right, top, bottom] = [70, 780, 24, 200];
  const lastTime = Math.max(...samples.map(([seconds]) => seconds)) || 1;
  const tick = Math.ceil(Math.max(1, ...samples.map(([, , pairs]) => pairs)) / 4);
  const x = (seconds) => left + ((right - left) * seconds) / lastTime;
  const y = (pairs) => bottom - ((bottom - top) * pairs) / (4 * tick);
  const label = `${count(summary.pairs)} concurrent call pairs after ${duration(lastTime)}`;
  addTo("coverage", shape("svg", { viewBox: "0 0 810 230", role: "img", "aria-label": label },
    shape("text", { x: left, y: 12 }, "Concurrent call pairs"),
    [0, 1, 2, 3, 4].map((step) => [
      shape("line", { x1: left, x2: right, y1: y(step * tick), y2: y(step * tick) }),
      shape("text", { x: left - 8, y: y(step * tick) + 4, "text-anchor": "end" }, count(step * tick)),
      shape("text", { x: x((lastTime * step) / 4), y: bottom + 20, "text-anchor": "middle" },
        duration((lastTime * step) / 4)),
    ]),
    shape("polyline", {
      points: samples.map(([seconds, , pairs]) => `${x(seconds)},${y(pairs)}`).join(" "),
    })));
}

function showTogether({ functions }) {
  if (!functions.length) {
    addTo("together", note("The campaign was too short to name the functions."));
    return;
  }
  const partners = (one, digit) => functions.filter((_, index) => one.with[index] === digit);
  const chooser = element("select", { id: "function", size: 14, class: "code" },
    functions.map((one) =>
      element("option", {}, `${one.name} (${partners(one, "1").length} of ${functions.length})`)));
  const columns = [element("div", {}), element("div", {})];

  function show() {
    const chosen = functions[chooser.selectedIndex];
    [["1", "Has run together with"], ["0", "Not seen together with"]].forEach(([digit, title], i) =>
      columns[i].replaceChildren(
        element("h3", {}, `${title} (${partners(chosen, digit).length})`),
        element("ul", { tabindex: 0, class: "code" }, partners(chosen, digit).map((other) =>
          element("li", {}, other.name, element("span", { class: "faint" }, ` ${place(other)}`))))));
  }

  chooser.selectedIndex = 0;
  chooser.addEventListener("change", show);
  show();
  addTo("together",
    note("Two functions have run together if one thread entered one while another stood in the " +
      "other. This comes from a sample of the runs, and inlined functions count as their callers."),
    element("div", { class: "partners" },
      element("div", {}, element("h3", {}, element("label", { for: "function" }, "Function")), chooser),
      columns));
}

document.addEventListener("DOMContentLoaded", () => {
  const data = JSON.parse(document.getElementById("data").textContent);
  for (const show of [showOutcome, showVerdicts, showFigures, showFindings, showApart, showCoverage,
    showTogether]) show(data);
});
