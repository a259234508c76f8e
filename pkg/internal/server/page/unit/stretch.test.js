import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MAX_CHARACTERS, MAX_RECORDS, Stretch } from '../assets/records/stretch.js';

/** The records from start up to end, with offsets as cursors. */
const batch = (start, end, size = 1) => ({ records: Array.from({ length: end - start }, (_, index) => start + index), before: `${start}`, after: `${end}`, size });

test('the cursors enclose exactly the records that are left', () => {
  const stretch = new Stretch();
  stretch.prepend(batch(50, 100));
  stretch.prepend(batch(0, 50));
  for (let start = 100, length = 1; start < 4 * MAX_RECORDS; start += length, length = (length * 7) % 401) {
    stretch.append(batch(start, start + length));
    stretch.trim();
    assert.ok(stretch.records.length <= MAX_RECORDS);
    assert.deepEqual(stretch.records, batch(Number(stretch.before), Number(stretch.after)).records);
    assert.equal(stretch.hasOlder, stretch.before !== '0');
  }
});

test('large records are bounded by size, and the newest stays', () => {
  const stretch = new Stretch();
  stretch.append(batch(0, 1, MAX_CHARACTERS / 2));
  stretch.append(batch(1, 2, 2 * MAX_CHARACTERS));
  stretch.trim();
  assert.deepEqual(stretch.records, [1]);
});
