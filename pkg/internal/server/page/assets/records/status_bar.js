// The bar below the records: what the reader is doing, paging and download.

import { h, refresh } from '../lib/dom.js';
import { count, plural } from '../lib/format.js';
import { go } from '../lib/route.js';
import { button } from '../ui/controls.js';
import { NOWHERE } from './toolbar.js';

/** @import { KafkaRecord } from '../backend/record.js' */
/** @import { Reader } from './reader.js' */

/**
 * @param {string} topic
 * @param {KafkaRecord[]} records
 */
function download(topic, records) {
  const href = URL.createObjectURL(new Blob(records.flatMap(({ json }) => [json, '\n']), { type: 'application/jsonl' }));
  h('a', { href, download: `${topic}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} topic
 * @param {Reader} reader
 * @param {() => void} showNewest
 */
export function statusBar(topic, reader, showNewest) {
  const quiet = { className: 'quiet' };
  const first = button('Oldest', () => go({ ...NOWHERE, from: 'beginning' }), quiet);
  const older = button('Older', () => go({ ...NOWHERE, before: reader.stretch.before }), { ...quiet, icon: 'left', shortcut: '[' });
  const newer = button('Newer', () => go({ from: '', before: '', after: reader.stretch.after }), { className: 'quiet reversed', icon: 'right', shortcut: ']' });
  const last = button('Newest', showNewest, quiet);
  const save = button('Download', () => download(topic, reader.stretch.records), { className: 'quiet collapsible', icon: 'download' });
  save.title = 'Download the loaded records as JSON lines';
  const state = h('span', { className: 'state', role: 'status' });
  const total = h('span', 'dim total');
  const progress = h('progress');
  const scanned = h('span', 'dim');
  const scanning = h('span', 'scanning', progress, scanned, button('Stop', () => reader.stopScan(), { className: 'small' }));

  /** @param {boolean} isAtEnd whether the table shows its last row */
  function draw(isAtEnd) {
    const { stretch, scan, tail, problem } = reader;
    const [tone, label] = { on: ['good', 'Live'], connecting: ['warn', problem ? 'Reconnecting' : 'Connecting'], off: ['', 'Paused'] }[tail];
    refresh(state, h('span', `dot ${tone}`), label);
    refresh(total, plural(stretch.records.length, 'record'));
    scanning.hidden = !scan?.scanned;
    if (scan?.scanned) {
      progress.value = scan.scanned / (scan.scanned + scan.remaining);
      refresh(scanned, `${count(scan.scanned)} searched, ${count(scan.remaining)} to go`);
    }
    first.disabled = older.disabled = !stretch.hasOlder;
    newer.disabled = !stretch.hasNewer;
    last.disabled = tail !== 'off' && isAtEnd;
    save.disabled = stretch.records.length === 0;
  }

  return { element: h('footer', 'status-bar', state, total, scanning, h('span', 'spacer'), first, older, newer, last, save), draw };
}
