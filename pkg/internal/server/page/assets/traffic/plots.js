// Plots of the clients' rates and latency, one point a second.

import { h, refresh, svg } from '../lib/dom.js';
import { duration, moment, roughly } from '../lib/format.js';

/** @import { Client, Second } from '../backend/traffic.js' */

/** @typedef {{label: string, tone: string, value: (seconds: Second[]) => number | undefined}} Line */

const SHORTEST_SPAN = 60;
const LONGEST_SPAN = 300;
const SECONDS_AVERAGED = 5;
const HEIGHT = 100;

/** @type {(name: 'requests' | 'errors' | 'produced' | 'fetched') => Line['value']} */
const summed = (name) => (seconds) => seconds.reduce((total, second) => total + second[name], 0);

/** @type {Line['value']} */
function meanLatency(seconds) {
  const timed = seconds.filter(({ meanLatencyMs }) => meanLatencyMs !== undefined);
  const requests = summed('requests')(timed);
  return requests ? timed.reduce((total, second) => total + (second.meanLatencyMs ?? 0) * second.requests, 0) / requests : undefined;
}

/** @type {Line['value']} */
const maxLatency = (seconds) => Math.max(0, ...seconds.map(({ maxLatencyMs }) => maxLatencyMs ?? 0)) || undefined;

/**
 * @param {string} title
 * @param {(value: number) => string} format
 * @param {Line[]} lines
 */
function plot(title, format, lines) {
  const legend = h('span', 'legend');
  const axis = h('div', 'axis');
  const area = svg('svg', { preserveAspectRatio: 'none', role: 'img', 'aria-label': title });
  /** @type {(number | undefined)[][]} */
  let values = [];
  let firstSecond = 0;
  /** @type {number | undefined} how far across the plot the pointer is, from 0 to 1 */
  let pointer;
  area.onpointermove = area.onpointerleave = ({ type, offsetX }) => {
    pointer = type === 'pointermove' ? Math.max(0, Math.min(1, offsetX / area.clientWidth)) : undefined;
    paint();
  };

  function paint() {
    const last = values[0].length - 1;
    const pointed = pointer === undefined ? undefined : Math.round(pointer * last);
    const peak = Math.max(...values.flat().map((value) => value ?? 0));
    area.setAttribute('viewBox', `0 0 ${last} ${HEIGHT}`);
    const shapes = lines.flatMap(({ tone }, index) => {
      const points = values[index].flatMap((value, x) => (value === undefined ? [] : [[x, HEIGHT - (HEIGHT * value) / peak]]));
      if (!values[index].some(Boolean)) return [];
      const outline = `M${points.join('L')}`;
      return [svg('path', { class: `area ${tone}`, d: `${outline}V${HEIGHT}H${points[0][0]}z` }), svg('path', { class: `line ${tone}`, d: `${outline}h0` })];
    });
    refresh(area, ...shapes, pointed !== undefined && svg('path', { class: 'line', d: `M${pointed} 0V${HEIGHT}` }));
    refresh(legend, ...lines.map(({ label, tone }, index) => {
      const shown = (pointed === undefined ? values[index].slice(-SECONDS_AVERAGED) : [values[index][pointed]]).filter((value) => value !== undefined);
      const figure = shown.length > 0 ? format(shown.reduce((a, b) => a + b) / shown.length) : '–';
      return h('span', {}, h('span', `dot ${tone}`), h('strong', {}, figure), ` ${label}`);
    }));
    refresh(axis, h('span', {}, moment(firstSecond * 1000)), h('span', {}, peak > 0 && `peak ${format(peak)}`), h('span', {}, moment((firstSecond + (pointed ?? last)) * 1000)));
  }

  /**
   * @param {Second[][]} timeline what each client did in each second
   * @param {number} start
   */
  function draw(timeline, start) {
    values = lines.map(({ value }) => timeline.map(value));
    firstSecond = start;
    paint();
  }

  return { element: h('figure', 'plot', h('figcaption', {}, h('h3', {}, title), legend), area, axis), draw };
}

export function trafficPlots() {
  const plots = [
    plot('Requests/s', roughly, [{ label: 'all', tone: 'accent', value: summed('requests') }, { label: 'errors', tone: 'bad', value: summed('errors') }]),
    plot('Records/s', roughly, [{ label: 'produced', tone: 'accent', value: summed('produced') }, { label: 'fetched', tone: 'good', value: summed('fetched') }]),
    plot('Latency', duration, [{ label: 'mean', tone: 'accent', value: meanLatency }, { label: 'max', tone: 'warn', value: maxLatency }]),
  ];

  /**
   * @param {Client[]} clients
   * @param {string} now
   */
  function draw(clients, now) {
    // The current second is not over, and would always look like a drop.
    const end = Math.floor(Date.parse(now) / 1000);
    const earliest = Math.min(...clients.map(({ series }) => series[0]?.second ?? end));
    const start = Math.max(end - LONGEST_SPAN, Math.min(end - SHORTEST_SPAN, earliest));
    const timeline = Array.from({ length: end - start }, () => /** @type {Second[]} */ ([]));
    for (const second of clients.flatMap(({ series }) => series)) timeline[second.second - start]?.push(second);
    for (const each of plots) each.draw(timeline, start);
  }

  return { element: h('div', 'plots', ...plots.map(({ element }) => element)), draw };
}
