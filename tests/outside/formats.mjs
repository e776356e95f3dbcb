// Checks the readers against others: Mermaid's parser, SCION's expected states, and plain XML and JSON parsers.
// Each argument is a folder of models. One that is not there is skipped.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import classDiagram from '@mermaid-js/diagram-class';
import flowchart from '@mermaid-js/diagram-flowchart';
import sequence from '@mermaid-js/diagram-sequence';
import state from '@mermaid-js/diagram-state';
import { JSDOM } from 'jsdom';
import mermaid from 'mermaid';

const { DOMParser } = new JSDOM('').window;

const files = process.argv.slice(2).filter(fs.existsSync).flatMap((folder) =>
  fs.readdirSync(folder, { recursive: true }).sort().map((name) => path.join(folder, name)));
const text = (file) => fs.readFileSync(file, 'utf8');
const named = (pattern) => files.filter((file) => pattern.test(file) && !file.includes('LICENSES'));
const expectation = (file) => file.replace(/\.scxml$/, '.json');

const scion = named(/\/scxml\/.*\.scxml$/);
const xmi = named(/\.(xmi|uml|xml)$/);
const uml1 = xmi.filter((file) => text(file).includes('xmi.version'));
const graphwalker = named(/\.json$/).filter((file) => text(file).includes('"models"'));
const mermaids = named(/\.(mmd|md)$/).filter((file) => mermaidSources(file).length > 0);
const needsJavaScript = (file) => /\/assign\/|assign-current-small-step\/test0\./.test(file);

function run(...args) {
  return spawnSync(process.env.MUTARENA, args, { encoding: 'utf8', timeout: 120_000, maxBuffer: 1 << 28 });
}

function output(...args) {
  const { status, stdout, stderr } = run(...args);
  assert.equal(status, 0, stderr);
  return stdout;
}

const read = (file) => JSON.parse(output('check', '--json', file)).diagrams;
const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();
const same = (ours, theirs) => assert.deepEqual(sorted(ours), sorted(theirs));

function mermaidSources(file) {
  return file.endsWith('.mmd') ? [text(file)] : [...text(file).matchAll(/^```mermaid\n([^]*?)^```/gm)].map((it) => it[1]);
}

/** A label's letters and digits, as we split it at its brackets and slash. Mermaid keeps entities encoded. */
function letters(...parts) {
  const decoded = parts.join(' ').replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code));
  return decoded.replace(/<\/?(br|b|i)\s*\/?>|&\w+;|[^\p{L}\p{N}]/gu, '');
}

const parsers = { state, sequence, class: classDiagram, activity: flowchart };

const comparisons = {
  state(ours, { states, transitions }) {
    const stars = new Set(states.filter((it) => ['start', 'end'].includes(it.kind)).map((it) => it.id));
    const name = (id) => (stars.has(id) ? '[*]' : id);
    same(ours.states, states.map((it) => it.id).filter((id) => !stars.has(id)));
    same(
      ours.transitions.filter((it) => it.kind !== 'internal').map((it) => [it.from, it.to, letters(it.event, it.guard, it.action)]),
      transitions.map((it) => [name(it.from), name(it.to), letters(it.label)]),
    );
  },
  sequence(ours, model) {
    const messages = ({ statements }) =>
      statements.flatMap((it) => (it.kind === 'message' ? [it] : (it.sections ?? []).flatMap(messages)));
    same(ours.participants, model.participants.map((it) => it.id));
    assert.deepEqual(
      ours.messages.map((it) => [it.from, it.to, letters(it.event)]),
      messages(model).map((it) => [it.from, it.to, letters(it.text)]),
    );
  },
  class(ours, { classes }) {
    same(ours.classes, classes.map((it) => it.id));
    for (const { id, methods } of classes) {
      for (const { name } of methods) assert.ok(ours.members.some((it) => it.includes(`${id}.${name}(`)), name);
    }
  },
  activity(ours, { vertices, edges }) {
    // Starts and ends have no text of ours, so we know them only by their kind.
    const mark = (name) => (/^\((start|end) at line|^(start|end)$/i.test(name) ? '*' : letters(name));
    const name = (id) => mark(vertices.find((it) => it.id === id).text);
    same(
      ours.transitions.map((it) => [mark(it.from), mark(it.to), letters(it.guard)]),
      edges.filter((it) => it.stroke !== 'invisible').map((it) => [name(it.start), name(it.end), letters(it.text)]),
    );
  },
};

describe("what we read is what Mermaid's parser reads", () => {
  for (const file of mermaids) {
    test(file, async () => {
      const diagrams = read(file);
      assert.equal(diagrams.length, mermaidSources(file).length);
      for (const [at, source] of mermaidSources(file).entries()) {
        await mermaid.parse(source);
        const { kind } = diagrams[at];
        comparisons[kind](diagrams[at], parsers[kind].parse(source, { config: {} }).model);
      }
    });
  }
});

describe('every transition and message of an XMI file is read', () => {
  for (const file of xmi.filter((it) => !uml1.includes(it))) {
    test(file, () => {
      const page = new DOMParser().parseFromString(text(file), 'text/xml');
      const all = (tag) => [...page.getElementsByTagName(tag)];
      const names = new Map(all('subvertex').map((it) => [it.getAttribute('xmi:id'), it.getAttribute('name')]));
      const given = new Set(names.values());
      const ours = (list) => read(file).flatMap((diagram) => diagram[list] ?? []);
      same(
        ours('transitions').map((it) => [it.from, it.to].map((name) => (given.has(name) ? name : ''))),
        all('transition').map((it) => ['source', 'target'].map((end) => names.get(it.getAttribute(end)) ?? '')),
      );
      assert.equal(ours('messages').length, all('message').length);
    });
  }
  for (const file of uml1) {
    test(`${file} is refused`, () => {
      const { status, stderr } = run('check', file);
      assert.equal(status, 2);
      assert.match(stderr, /this is UML 1\.\d/);
    });
  }
});

describe('every edge of a GraphWalker file is read', () => {
  for (const file of graphwalker) {
    test(file, () => {
      const { models } = JSON.parse(text(file).replace(/^\/\*[^]*?\*\//, ''));
      const shared = (vertex) => models.flatMap((it) => it.vertices).find((it) => it.sharedState === vertex.sharedState);
      const edges = models.flatMap(({ vertices, edges }) => {
        const vertex = (id) => vertices.find((it) => it.id === id) ?? { name: 'Start' };
        const name = (id) => (vertex(id).sharedState ? shared(vertex(id)) : vertex(id)).name;
        return edges.map((it) => [name(it.sourceVertexId), name(it.targetVertexId), it.name ?? '', Boolean(it.guard)]);
      });
      const ours = read(file).flatMap((it) => it.transitions).filter((it) => it.from !== '[*]');
      same(ours.map((it) => [it.from, it.to, it.event ?? '', Boolean(it.guard)]), edges);
    });
  }
});

describe("simulate gives SCION's configurations", () => {
  for (const file of scion.filter((it) => !needsJavaScript(it))) {
    test(file, () => {
      const expected = JSON.parse(text(expectation(file)));
      // For these two, the W3C algorithm gives what SCION calls its legacy semantics.
      const { initialConfiguration, events } = /more-parallel\/test10b?\./.test(file) ? expected.legacySemantics : expected;
      const lines = output('simulate', '--json', file, ...events.map((it) => it.event.name)).trim().split('\n');
      assert.deepEqual(
        lines.map((line) => JSON.parse(line).sort()),
        [initialConfiguration, ...events.map((it) => it.nextConfiguration)].map((states) => states.sort()),
      );
    });
  }
  for (const file of scion.filter(needsJavaScript)) {
    test(`${file} is refused`, () => {
      const { status, stderr } = run('simulate', file);
      assert.equal(status, 2);
      assert.match(stderr, /JavaScript/);
    });
  }
});

describe('each model that describes behaviour gives a suite', () => {
  const SUITES = { state: 'statechart:transition', sequence: 'collaboration:message-path', activity: 'usecase:scenario', usecase: 'usecase:scenario' };
  const models = [...mermaids, ...xmi, ...graphwalker, ...named(/\.scxml$|usecases\.md$/)];
  for (const file of models.filter((it) => !uml1.includes(it) && !needsJavaScript(it))) {
    test(file, () => {
      const diagrams = read(file);
      // A chart that comes to rest by itself, with no event to send, has nothing for a test to do.
      const hasSteps = !file.endsWith('.scxml') || diagrams[0].transitions.some((it) => it.event);
      for (const suite of new Set(diagrams.flatMap((it) => (hasSteps && SUITES[it.kind]) || []))) {
        const { tests } = JSON.parse(output('generate', file, '--suite', suite, '--format', 'json'));
        assert.ok(tests.some((it) => it.steps.length > 0), `${suite} has no step`);
      }
    });
  }
});
