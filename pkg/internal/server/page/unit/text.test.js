import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dateAndClock, position, size, visible } from '../assets/lib/format.js';
import { andEquals, jqPath } from '../assets/lib/jq.js';

process.env.TZ = 'Asia/Kolkata';

test('a time is typed as it is shown, in the local zone', () => {
  const time = Date.parse('2026-03-05T20:15:30.120Z');
  assert.deepEqual(dateAndClock(time), ['2026-03-06', '01:45:30.120']);
  assert.equal(position('2026-03-06 01:45:30.120'), '2026-03-05T20:15:30.120Z');
  assert.equal(position('2026-03-06'), '2026-03-05T18:30:00.000Z');
  assert.deepEqual(dateAndClock(Date.parse(position('9:05'))), [dateAndClock(Date.now())[0], '09:05:00.000']);
});

test('other positions, and impossible times, are left to the server', () => {
  for (const typed of ['', '42', '15m', 'beginning', '2026-03-05T10:15:30Z', '2026-02-30', '25:00']) assert.equal(position(typed), typed);
});

test('invisible and reordering characters are spelt out', () => {
  assert.equal(visible('a\u202eb\u0000\u001b\r\n\té👩‍💻'), 'a\\u202eb\\u0000\\u001b\\r\n\té👩‍💻');
});

test('sizes', () => {
  assert.deepEqual([0, 999, 1000, 1_234_567].map(size), ['0 B', '999 B', '1 kB', '1.23 MB']);
});

test('a field name stays a name in a filter', () => {
  assert.equal(jqPath(['value', 'a b', 0, '") or true #', 'id']), '.value["a b"][0]["\\") or true #"].id');
  assert.equal(andEquals('.a or .b', ['value', 'id'], '9007199254740993'), '(.a or .b) and .value.id == 9007199254740993');
});
