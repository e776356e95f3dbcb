// The subject chooser, the models' coverage and the browser of mutants. Users' text goes in only as text nodes.
"use strict";

const PAGE_OF_MUTANTS = 50;
const PAGE_OF_LINES = 1500;
const CONTEXT_LINES = 2;
const DETECTED = "3";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const fileOf = (mutant) => mutant.edits[0][0];
const lineOf = (mutant) => mutant.edits[0][1][0];
const isMissed = (mutant) => mutant.verdict === "survived" || mutant.verdict === "unreached";
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function linesOf(data, file) {
  data.lines ??= new Map();
  if (!data.lines.has(file)) data.lines.set(file, data.files[file].split(/\r?\n/));
  return data.lines.get(file);
}

// Descriptions quote code in backticks, which the code itself may hold too.
function withCode(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, at) => (at % 2 ? element("code", "", part) : part)) : [text];
}

function codeLine(className, number, ...parts) {
  return element("div", `line ${className}`, element("span", "number", number), element("code", "", ...parts));
}

function diff(data, [file, [firstLine, firstColumn], [lastLine, lastColumn], replacement]) {
  const lines = linesOf(data, file);
  // Columns count characters, which a string's own indexes do not.
  const before = [...lines[firstLine - 1]].slice(0, firstColumn - 1).join("");
  const after = [...lines[lastLine - 1]].slice(lastColumn - 1).join("");
  const whole = lines.slice(firstLine - 1, lastLine).join("\n");
  const original = whole.slice(before.length, whole.length - after.length);
  const context = (from, to) => lines.slice(from, to).map((text, at) => codeLine("", from + at + 1, text));
  return element(
    "div",
    "code diff",
    ...context(Math.max(0, firstLine - 1 - CONTEXT_LINES), firstLine - 1),
    codeLine("removed", "−", before, element("mark", "", original), after),
    codeLine("added", "+", before, element("mark", "", replacement), after),
    ...context(lastLine, lastLine + CONTEXT_LINES),
  );
}

function fates(data, mutant) {
  const UNKNOWN = "not run (--first-kill)";
  const groups = new Map([...data.fates].reverse().concat(UNKNOWN).map((words) => [words, []]));
  [...mutant.fates].forEach((fate, index) => {
    const { name, repeats } = data.suites[index];
    const count = mutant.partly?.[index];
    groups.get(data.fates[fate] ?? UNKNOWN).push(count ? `${name} (${count} of ${repeats} repeats)` : name);
  });
  const row = ([words, names]) => (names.length ? [element("dt", "", words), element("dd", "", names.join(", "))] : []);
  return element("dl", "", ...[...groups].flatMap(row));
}

function detectingTest({ suite, name, steps, length }, index) {
  const items = steps.map((step) => element("li", "", element("code", "", step)));
  if (length > steps.length) items.push(element("li", "", `and ${counted(length - steps.length, "more step")}`));
  if (length === 0) return element("p", "test", element("code", "", name));
  const title = element("summary", "", `${name} (${suite}, ${counted(length, "step")})`);
  const test = element("details", "test", title, element("ol", "", ...items));
  test.open = index === 0 && length <= 20;
  return test;
}

function explanation(data, mutant) {
  const origin = mutant.origin === "seeded" ? "seeded " : "";
  const parts = [element("p", "note", `${mutant.id}: ${origin}${mutant.level} fault in ${mutant.unit}, ${mutant.operator}`)];
  for (const edit of mutant.edits) {
    if (mutant.edits.length > 1) parts.push(element("p", "", edit[0]));
    parts.push(diff(data, edit));
  }
  if (mutant.reason) parts.push(element("p", "", `Equivalent: ${mutant.reason}`));
  parts.push(fates(data, mutant));
  if (mutant.tests.length > 0) {
    const title = mutant.detecting ? `Detected by ${counted(mutant.detecting, "test")}. The shortest:` : "First detected by:";
    parts.push(element("h4", "", title), ...mutant.tests.map((test, index) => detectingTest(data.tests[test], index)));
  }
  return element("div", "explanation", ...parts);
}

// Its explanation is built only when it is first opened, which keeps long lists quick.
function mutantRow(data, mutant) {
  const summary = element(
    "summary",
    "",
    element("span", `verdict ${mutant.verdict}`, mutant.verdict),
    element("code", "place", `${fileOf(mutant)}:${lineOf(mutant)}`),
    element("span", "description", ...withCode(mutant.description)),
  );
  const row = element("details", "mutant", summary);
  row.addEventListener("toggle", () => row.append(explanation(data, mutant)), { once: true });
  return row;
}

function sourceLine(data, text, number, mutants) {
  if (!mutants) return codeLine("", number, text);
  const missed = mutants.filter(isMissed).length;
  const line = codeLine(missed ? "removed" : "added", number, text);
  const button = element("button", "", missed ? `${missed} of ${mutants.length} missed` : counted(mutants.length, "mutant"));
  let list;
  button.addEventListener("click", () => {
    if (list) return (list.hidden = !list.hidden);
    list = element("div", "inline", ...mutants.map((mutant) => mutantRow(data, mutant)));
    list.firstChild.open = mutants.length === 1;
    line.after(list);
  });
  line.append(button);
  return line;
}

function matching(data, filters) {
  const search = filters.search.value.trim().toLowerCase();
  const [verdict, file, found, missed] = ["verdict", "file", "found", "missed"].map((name) => filters[name].value);
  const plain = ["level", "operator", "origin"].map((name) => [name, filters[name].value]).filter(([, value]) => value);
  return data.mutants.filter(
    (mutant) =>
      (!verdict || (verdict === "undetected" ? isMissed(mutant) : mutant.verdict === verdict)) &&
      plain.every(([name, value]) => mutant[name] === value) &&
      (!file || fileOf(mutant) === file) &&
      (!found || mutant.fates[found] === DETECTED) &&
      (!missed || mutant.fates[missed] < DETECTED) &&
      (!search || `${mutant.id} ${mutant.description} ${mutant.unit}`.toLowerCase().includes(search)),
  );
}

function startBrowser(section, data) {
  section.append(document.getElementById("browser").content.cloneNode(true));
  const [form, count, results, more] = [".filters", ".count", ".results", ".more"].map((it) => section.querySelector(it));
  const filters = form.elements;
  const offer = (name, options) => filters[name].append(new Option("any", ""), ...options);
  const distinct = (value) => [...new Set(data.mutants.map(value))].sort().map((it) => new Option(it, it));
  offer("verdict", [new Option("survived or unreached", "undetected"), ...distinct((mutant) => mutant.verdict)]);
  for (const name of ["level", "operator", "origin"]) offer(name, distinct((mutant) => mutant[name]));
  offer("file", distinct(fileOf));
  for (const name of ["found", "missed"]) offer(name, data.suites.map((suite, index) => new Option(suite.name, index)));
  if (data.mutants.some(isMissed)) filters.verdict.value = "undetected";

  function showInPages(items, size, build) {
    let shown = 0;
    more.onclick = () => {
      results.append(...items.slice(shown, shown + size).map((item, at) => build(item, shown + at)));
      shown += size;
      more.hidden = shown >= items.length;
    };
    results.replaceChildren();
    more.onclick();
  }

  function update() {
    const mutants = matching(data, filters);
    const file = filters.file.value;
    const hint = file ? "" : " Choose a file to see them in its source.";
    count.textContent = `${mutants.length} of ${counted(data.mutants.length, "mutant")}.${hint}`;
    results.classList.toggle("code", Boolean(file));
    if (!file) return showInPages(mutants, PAGE_OF_MUTANTS, (mutant) => mutantRow(data, mutant));
    const byLine = [];
    for (const mutant of mutants) (byLine[lineOf(mutant)] ??= []).push(mutant);
    showInPages(linesOf(data, file), PAGE_OF_LINES, (text, at) => sourceLine(data, text, at + 1, byLine[at + 1]));
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
}

function startCoverage(section, data) {
  const chooser = section.querySelector("select");
  const options = data.suites.flatMap((suite, index) => (suite.generated ? [new Option(suite.name, index)] : []));
  chooser.append(new Option("all suites", ""), ...options);
  chooser.addEventListener("input", () => {
    for (const arrow of section.querySelectorAll("[data-suites]")) {
      const { suites } = arrow.dataset;
      const isTaken = chooser.value ? suites.split(" ").includes(chooser.value) : suites !== "";
      arrow.setAttribute("class", isTaken ? "taken" : "missed");
    }
  });
}

function showArticle(chosen) {
  document.querySelectorAll("article").forEach((article, index) => {
    article.hidden = index !== chosen;
    const json = article.querySelector("script");
    if (article.hidden || !json) return;
    const data = JSON.parse(json.textContent);
    json.remove();
    startBrowser(article.querySelector(".mutants"), data);
    const models = article.querySelector(".models");
    if (models) startCoverage(models, data);
  });
}

const subject = document.getElementById("subject");
subject?.addEventListener("input", () => showArticle(subject.selectedIndex));
showArticle(subject?.selectedIndex ?? 0);
