// A plot of the loaded records over time. A click on a bar selects its first record.

import { fill, h, refresh } from '../lib/dom.js';
import { moment, plural } from '../lib/format.js';

/** @import { KafkaRecord } from '../backend/record.js' */

const MAX_BARS = 90;
const MIN_BARS = 30;

/** @type {[number, string][]} */
const UNITS = [[1, 'ms'], [1000, 's'], [60_000, 'min'], [3_600_000, 'h'], [86_400_000, 'd']];

/**
 * The shortest round interval that covers a span with few enough bars.
 * @param {number} span
 */
function intervalFor(span) {
  const candidates = UNITS.flatMap(([unit, name]) => [1, 2, 5, 10, 20].map((times) => ({ length: unit * times, name: `${times} ${name}` })));
  const days = Math.ceil(span / MAX_BARS / 86_400_000);
  return candidates.find(({ length }) => length >= span / MAX_BARS) ?? { length: days * 86_400_000, name: `${days} d` };
}

/** @param {(record: KafkaRecord) => void} onPick */
export function histogram(onPick) {
  const bars = h('div', 'bars');
  const axis = h('div', 'axis');
  const element = h('figure', { className: 'histogram', role: 'img', ariaLabel: 'Loaded records over time' }, bars, axis);
  /** @type {{count: number, first?: KafkaRecord}[]} */
  let bins = [];
  // The bars are redrawn while the topic is live, so a press must do: the release may come on another element.
  bars.onpointerdown = ({ clientX }) => {
    const { left, width } = bars.getBoundingClientRect();
    const first = bins[Math.floor(((clientX - left) / width) * bins.length)]?.first;
    if (first) onPick(first);
  };

  /**
   * @param {KafkaRecord[]} records
   * @param {KafkaRecord | undefined} selected
   */
  function draw(records, selected) {
    const timed = records.filter(({ time }) => time > 0);
    bins = [];
    if (timed.length === 0) return [bars, axis].forEach((part) => fill(part));
    const earliest = timed.reduce((least, { time }) => Math.min(least, time), Infinity);
    const latest = timed.reduce((most, { time }) => Math.max(most, time), 0);
    const { length, name } = intervalFor(latest - earliest);
    const last = Math.floor(latest / length);
    const first = Math.min(Math.floor(earliest / length), last - MIN_BARS);
    const binOf = (/** @type {number} */ time) => Math.floor(time / length) - first;
    bins = Array.from({ length: last - first + 1 }, () => ({ count: 0 }));
    for (const record of timed) {
      const bin = bins[binOf(record.time)];
      bin.count++;
      bin.first ??= record;
    }
    const peak = Math.max(...bins.map(({ count }) => count));
    refresh(bars, ...bins.map(({ count }, index) => {
      const bar = h('span', selected && binOf(selected.time) === index ? 'current' : '');
      bar.style.height = count ? `max(2px, ${(100 * count) / peak}%)` : '0';
      return h('div', { title: `${plural(count, 'record')} at ${moment((first + index) * length)}` }, bar);
    }));
    refresh(axis, h('span', {}, moment(first * length)), h('span', {}, `up to ${plural(peak, 'record')} in ${name}`), h('span', {}, moment(latest)));
  }

  return { element, draw };
}
