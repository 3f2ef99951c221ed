// The list of findings, and what each shows when it is opened.

const EFFECTS = {
  fatal: ["bad", "leads to harm"],
  verdict: ["bad", "changes the result"],
  output: ["warn", "changes the output"],
};

const testsOf = (finding) => finding.tests || [];
const shellWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The folder in which this copy of the page lies, if a shell here can name it; else "".
function ownFolder() {
  if (location.protocol !== "file:" || location.host || /^\/[a-z]:/i.test(location.pathname)) return "";
  try {
    return decodeURIComponent(location.pathname.replace(/[^/]*$/, ""));
  } catch {
    return ""; // Its name is not UTF-8.
  }
}

function replayView(finding) {
  const command = `conzz-validate ${shellWord(ownFolder() + finding.path)}`;
  const text = element("code", {}, command);
  const copy = button({ class: "plain", "aria-label": "Copy the replay command" }, () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(() => (copy.textContent = "Copied"), () => {});
  }, "Copy");
  return [
    element("div", { class: "replay" }, text, copy),
    element("p", { class: "faint" }, withCode(
      (ownFolder() ? "It needs the rest of the output folder beside this page. "
        : "The path is within the output folder, once you have downloaded that. ") +
      "On another machine, run it in your own build of the project, or add `-- PROGRAM`.")),
  ];
}

function findingBody(finding) {
  const fact = (name, ...text) => element("p", {}, element("b", {}, `${name}: `), text);
  return element("div", {},
    finding.undecided && fact("Undecided", finding.undecided.replace("\n ", ";")),
    finding.impact && fact("Impact", finding.impact.text),
    finding.memory?.reach && fact("Memory", finding.memory.reach),
    finding.memory?.repair && fact("Repair", finding.memory.repair),
    testsOf(finding).length > 1 && fact("Tests", element("code", {}, finding.tests.join(", "))),
    finding.message && element("pre", { class: "message" }, finding.message),
    finding.scenario && element("pre", { class: "message", "aria-label": "The calls of each thread", tabindex: 0 },
      finding.scenario),
    timeline(finding),
    replayView(finding),
    element("details", {}, element("summary", {}, "Full report"),
      element("pre", { tabindex: 0 }, finding.report)),
    element("a", { href: `#${finding.id}` }, "Link to this finding"));
}

// Its body is made when it is first opened.
function findingView(finding) {
  const effect = EFFECTS[finding.impact?.effect];
  const [test, ...others] = testsOf(finding);
  const facts = [finding.id, [...new Set(finding.locations.slice(0, 2).map(place))].join(", "),
    test && `in ${test}${others.length ? ` and ${others.length} more` : ""}`];
  const node = element("details", { class: "finding", id: finding.id },
    element("summary", {},
      element("span", { class: finding.kind === "race" ? "badge" : "badge bad" }, finding.kind),
      effect && element("span", { class: `badge ${effect[0]}` }, effect[1]),
      finding.baseline && element("span", { class: "badge" }, "in the baseline"),
      finding.undecided && element("span", { class: "badge" }, "undecided"),
      withCode(finding.title),
      element("span", { class: "facts faint code" },
        facts.filter(Boolean).map((text) => element("span", {}, text)))));
  const addBody = () => node.children.length > 1 || node.append(findingBody(finding));
  node.addEventListener("toggle", addBody);
  return { node, open: () => (addBody(), (node.open = true)) };
}

// Returns a function that leaves only the findings of the test with a given name.
function showFindings({ summary, findings }) {
  if (!findings.length) {
    addTo("findings", note(summary.campaign.exit_status === 0
      ? "None. That is no proof that there is no bug."
      : "None, but the campaign did not complete its search."));
    return () => {};
  }
  const views = new Map(findings.map((finding) => [finding.id, findingView(finding)]));
  const groups = new Map((summary.groups || []).filter((group) => group.findings.length > 1)
    .flatMap((group) => group.findings.map((id) => [id, group])));
  const list = element("div", {});

  // The campaign's own order keeps each group together.
  function draw(shown, order) {
    list.replaceChildren();
    let parent = list;
    shown.forEach(({ id }, i) => {
      const group = order === 0 && groups.get(id);
      if (!group) parent = list;
      else if (group !== groups.get(shown[i - 1]?.id))
        parent = list.appendChild(element("div", { class: "group" },
          element("h3", {}, withCode(group.title))));
      parent.append(views.get(id).node);
    });
    return shown.map(({ id }) => views.get(id).node);
  }

  const by = (text) => (one, other) => byText(text(one), text(other));
  const filters = {
    Kind: choicesOf(findings, (finding) => [finding.kind], "all kinds"),
    Test: choicesOf(findings, testsOf, "all tests"),
  };
  if (findings.some((finding) => finding.baseline))
    filters.Baseline = choicesOf(findings, (finding) => [finding.baseline ? "known" : "new"], "new and known");
  const { controls, more, reset } = listing({
    id: "findings", noun: "finding", items: findings, filters, draw,
    words: (finding) => [finding.id, finding.kind, finding.title.replaceAll("`", ""), testsOf(finding),
      finding.locations.map((each) => `${each.file}:${each.line} ${each.function}`)].flat().join(" "),
    orders: [
      ["harm", () => 0],
      ["kind", by((finding) => finding.kind)],
      ["file", by((finding) => place(finding.locations[0] || {}))],
      ["test", by((finding) => testsOf(finding)[0] || "")],
      ["first found", (one, other) => (one.first_run || 0) - (other.first_run || 0)],
    ],
  });
  addTo("findings", controls, list, more);

  function followLink() {
    const view = views.get(location.hash.slice(1));
    if (!view) return false;
    if (!view.node.isConnected) reset({}, true);
    view.open();
    view.node.scrollIntoView();
    view.node.firstChild.focus();
    return true;
  }
  addEventListener("hashchange", followLink);
  if (!followLink()) views.get(findings[0].id).open();

  return (name) => {
    const [first] = reset({ Test: Math.max(0, filters.Test.findIndex((choice) => choice[2] === name)) }, false);
    document.getElementById("findings").scrollIntoView();
    first.firstChild.focus();
  };
}
