import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compact, entries, indent, isContainer, lookUp, tokens } from '../assets/lib/json.js';

/** A seeded source of choices. */
function chooser(seed) {
  return (choices) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return choices[(seed >>> 8) % choices.length];
  };
}

const TEXTS = ['', 'tea', '"', '\\', '\\"', '\\\\', '{[', ']}', ',', ':', ' a b ', '\n', '😀', '__proto__'];

function generate(choose, depth) {
  const some = (make) => Array.from({ length: choose([0, 1, 2, 4]) }, make);
  const kind = choose(depth > 0 ? ['leaf', 'array', 'object'] : ['leaf']);
  if (kind === 'array') return some(() => generate(choose, depth - 1));
  if (kind === 'object') return Object.fromEntries(some(() => [choose(TEXTS), generate(choose, depth - 1)]));
  return choose([null, true, false, 0, -1.5e-7, choose(TEXTS) + choose(TEXTS)]);
}

function rebuild(json) {
  if (!isContainer(json)) return JSON.parse(json);
  const children = entries(json).map(([key, child]) => [key, rebuild(child)]);
  return json[0] === '[' ? children.map(([, child]) => child) : Object.fromEntries(children);
}

test('agrees with the built-in JSON on generated documents', () => {
  for (let seed = 1; seed <= 2000; seed++) {
    const value = generate(chooser(seed), 4);
    const [tight, spaced] = [JSON.stringify(value), JSON.stringify(value, null, 2)];
    assert.deepEqual(rebuild(tight), value);
    assert.deepEqual(rebuild(spaced), value);
    assert.equal(indent(tight), spaced);
    assert.equal(compact(spaced), tight);
  }
});

test('loses nothing of a text that is cut off anywhere', () => {
  for (let seed = 1; seed <= 200; seed++) {
    const json = JSON.stringify(generate(chooser(seed), 3));
    for (let end = 0; end < json.length; end++) assert.equal([...tokens(json.slice(0, end))].join(''), json.slice(0, end));
  }
});

test('keeps digits, the order of keys and repeated keys', () => {
  assert.deepEqual(entries('{"2":9007199254740993,"1":1.10,"2":1e400}'), [['2', '9007199254740993'], ['1', '1.10'], ['2', '1e400']]);
});

test('looks a path up as jq does', () => {
  const json = '{"a":[{"b":1},{"b":2,"b":3}],"s":"[1]"}';
  assert.equal(lookUp(json, ['a', 1, 'b']), '3');
  assert.equal(lookUp(json, ['a', '1']), undefined);
  assert.equal(lookUp(json, ['s', 0]), undefined);
  assert.equal(lookUp(json, ['missing', 'b']), undefined);
});

test('indents deep nesting in linear space', () => {
  const json = '['.repeat(10_000) + ']'.repeat(10_000);
  assert.ok(indent(json).length < 50 * json.length);
});
