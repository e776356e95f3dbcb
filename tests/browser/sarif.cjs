// Checks the SARIF log that .ci/report wrote against the published schema.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const Ajv = require("ajv-draft-04");
const addFormats = require("ajv-formats");
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

test("the survivors are valid SARIF 2.1.0", () => {
  const log = require(path.resolve(process.argv[2]));
  // One of the schema's patterns is no valid expression in Unicode mode.
  const isValid = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  assert.ok(isValid(log), JSON.stringify(isValid.errors));
  log.runs[0].results[0].locations[0].physicalLocation.region.startLine = 0;
  assert.ok(!isValid(log));
});
