// One traffic list as a live table with pause, paging and a pane.

import { Problem } from '../backend/http.js';
import { fill, h, refresh } from '../lib/dom.js';
import { plural } from '../lib/format.js';
import { amend, go, pick, queryString } from '../lib/route.js';
import { Latest } from '../lib/timing.js';
import { button } from '../ui/controls.js';
import { icon } from '../ui/icons.js';
import { loading, placeholder } from '../ui/messages.js';
import { Pane } from '../ui/pane.js';
import { Table } from '../ui/table.js';
import { Feed } from './feed.js';

/** @import { Parameters } from '../lib/route.js' */
/** @import { TrafficList } from './lists.js' */

/**
 * @template {{seq: number}} Row
 * @param {TrafficList<Row>} list
 * @param {AbortSignal} signal
 */
export function timeline(list, signal) {
  /** @type {Parameters} */
  let parameters = {};
  /** What the feed and the pane were last set up for. */
  const shown = { reading: 'nothing', selected: '' };
  const readingOf = (/** @type {Parameters} */ all) => pick(all, [...list.filters, 'before']);

  /** @type {Table<Row>} */
  const table = new Table({ label: list.title, columns: [], key: ({ seq }) => `${seq}`, rowClass: list.rowClass, onSelect: ({ seq }) => amend({ [list.selector]: `${seq}` }) });
  const feed = new Feed(list.load, signal, { changed: draw, overflowing: () => table.isAtEnd || pause() });
  const pane = new Pane(`Selected ${list.noun}`, () => amend({ [list.selector]: '' }));
  const paneLoads = new Latest(signal);
  const tailButton = h('button', { className: 'tail', ariaKeyShortcuts: 'p', onclick: () => (parameters.before ? showNewest() : pause()) });
  const older = button('Older', () => go({ before: `${feed.rows?.[0].seq}` }), { className: 'quiet', icon: 'left', shortcut: '[' });
  const newest = button('Newest', showNewest, { className: 'quiet' });
  const state = h('span', { className: 'state', role: 'status' });
  const total = h('span', 'dim total');

  function pause() {
    const before = `${(feed.rows?.at(-1)?.seq ?? 0) + 1}`;
    feed.stop();
    shown.reading = queryString(readingOf({ ...parameters, before }));
    amend({ before });
  }

  function showNewest() {
    table.scrollTo('end');
    go({ before: '' });
  }

  function emptyState() {
    if (feed.problem) return placeholder(`The ${list.noun}s could not be loaded`, feed.problem.message);
    if (!feed.rows) return loading(`Loading ${list.noun}s…`);
    if (parameters.before) return placeholder(`No ${list.noun}s here`, 'Only the latest traffic is kept.');
    const isNarrowed = list.filters.some((name) => name !== 'routine' && parameters[name]);
    return placeholder(isNarrowed ? `No ${list.noun} matches yet` : `No ${list.noun}s yet`, 'Point your app at the bootstrap address that expose printed.');
  }

  function draw() {
    table.setRows(feed.rows ?? [], emptyState());
    const [tone, label] = parameters.before ? ['', 'Paused'] : feed.problem ? ['warn', 'Reconnecting'] : ['good', 'Live'];
    refresh(state, h('span', `dot ${tone}`), label);
    refresh(total, plural(feed.rows?.length ?? 0, list.selector));
    refresh(tailButton, icon(parameters.before ? 'play' : 'pause'), parameters.before ? 'Go live' : 'Pause');
    older.disabled = !feed.hasOlder || !feed.rows?.length;
  }

  /** @param {string} seq */
  function showSelected(seq) {
    const loadSignal = paneLoads.start();
    if (!seq) return pane.close();
    list.show(pane, seq, feed.rows?.find((row) => `${row.seq}` === seq), loadSignal).catch((error) => {
      if (loadSignal.aborted) return;
      pane.open(list.title);
      fill(pane.body, placeholder(`The ${list.noun} cannot be shown`, Problem.from(error).message));
    });
  }

  /** @param {Parameters} next */
  function update(next) {
    parameters = next;
    const reading = readingOf(parameters);
    if (queryString(reading) !== shown.reading) {
      shown.reading = queryString(reading);
      table.setColumns(list.columns(!parameters.client));
      table.scrollTo('end');
      feed.open(reading);
    }
    const selected = parameters[list.selector] ?? '';
    if (selected !== shown.selected) showSelected(selected);
    shown.selected = selected;
    draw();
    table.select(selected);
  }

  const statusBar = h('footer', 'status-bar', state, total, h('span', 'spacer'), older, newest);
  return { element: h('div', 'split', h('div', 'stack', table.element, statusBar), pane.element), tailButton, update };
}
