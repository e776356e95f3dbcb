// Uses the reports that .ci/report wrote, as a reader would.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const folder = path.resolve(process.argv[2]);
const REPORTS = ["stored", "demo", "markup", "large"];

// Fails on any console error, dialog or request other than for the page itself.
async function withPage(report, options, use) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  try {
    const page = await browser.newPage(options);
    const url = pathToFileURL(path.join(folder, report, "report.html")).href;
    const faults = [];
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
    page.on("request", (request) => request.url() !== url && faults.push(request.url()));
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

const choose = (page, name, label) => page.locator(`select[name=${name}]:visible`).selectOption({ label });
const places = (page) => page.locator(".results .place").allTextContents();
const lines = (...numbers) => numbers.map((number) => `src/lib.rs:${number}`);

test("the filters select the mutants that they name", () =>
  withPage("stored", {}, async (page) => {
    assert.deepEqual(await places(page), lines(3, 5, 6));
    await choose(page, "level", "integration");
    assert.deepEqual(await places(page), lines(3, 6));
    await choose(page, "verdict", "any");
    await choose(page, "origin", "seeded");
    assert.deepEqual(await places(page), lines(4));
    for (const name of ["level", "origin"]) await choose(page, name, "any");
    await choose(page, "found", "statechart:transition");
    await choose(page, "missed", "baseline:random");
    assert.deepEqual(await places(page), lines(1, 2));
    await page.getByLabel("Search").fill("M1");
    assert.deepEqual(await places(page), lines(2));
  }));

test("a line of source opens on its mutant's diff and detecting test", () =>
  withPage("stored", {}, async (page) => {
    await choose(page, "verdict", "killed");
    await choose(page, "file", "src/lib.rs");
    await page.getByRole("button", { name: "1 mutant" }).first().click();
    assert.equal(await page.locator(".diff .added code").textContent(), "let x = a - b;");
    assert.deepEqual(await page.locator(".test li").allTextContents(), ["add(0)", "total()"]);
  }));

test("markup in names and source is shown, not run", () =>
  withPage("markup", {}, async (page) => {
    await page.getByLabel("Subject").selectOption({ index: 1 });
    await choose(page, "verdict", "killed");
    await page.locator(".mutant:visible > summary").first().click();
    assert.match(await page.locator(".diff .added code").textContent(), /^let x = a -<\/script><img src/);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("a model shows the coverage of the chosen suite", () =>
  withPage("markup", {}, async (page) => {
    await page.getByLabel("Subject").selectOption({ index: 2 });
    const taken = page.locator("article:visible svg .taken");
    await choose(page, "coverage", "statechart:c0");
    assert.equal(await taken.count(), 6);
    await choose(page, "coverage", "statechart:c1");
    assert.equal(await taken.count(), 0);
  }));

test("20,000 mutants are filtered without putting them all on the page", (context) =>
  withPage("large", {}, async (page) => {
    const start = performance.now();
    await choose(page, "verdict", "any");
    assert.match(await page.getByRole("status").textContent(), /^20000 of 20000/);
    await page.getByRole("button", { name: "Show more" }).click();
    assert.equal((await places(page)).length, 100);
    await page.getByLabel("Search").fill("m19999");
    assert.deepEqual(await places(page), ["src/9.rs:2000"]);
    const loaded = await page.evaluate(() => performance.getEntriesByType("navigation")[0].duration);
    context.diagnostic(`loaded in ${Math.round(loaded)} ms, used in ${Math.round(performance.now() - start)} ms`);
  }));

test("no report is wider than a phone, in the dark either", async () => {
  for (const report of REPORTS) {
    await withPage(report, { viewport: { width: 360, height: 740 }, colorScheme: "dark" }, async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, report);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(18, 22, 28)");
    });
  }
});

test("mutation.json follows the published schema", () => {
  const modules = path.join(folder, "node_modules");
  const schema = require(path.join(modules, "mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json"));
  const validate = require("ajv-formats")(new (require("ajv"))()).compile(schema);
  for (const report of REPORTS.filter((name) => name !== "large")) {
    const json = JSON.parse(fs.readFileSync(path.join(folder, report, "mutation.json"), "utf8"));
    assert.ok(validate(json), JSON.stringify(validate.errors));
    Object.values(json.files)[0].mutants[0].status = "Maimed";
    assert.ok(!validate(json));
  }
});
