// A table of named things that keeps itself current, below a search box that the parameter `q` holds.

import { poll } from '../backend/http.js';
import { h, refresh } from '../lib/dom.js';
import { count, plural } from '../lib/format.js';
import { amend } from '../lib/route.js';
import { inputBox, textInput } from './controls.js';
import { loading, placeholder, problemBanner } from './messages.js';

/** @import { View } from '../lib/route.js' */
/** @import { Table } from './table.js' */

/**
 * @template {{name: string}} Row
 * @param {object} options
 * @param {string} options.noun
 * @param {Table<Row>} options.table
 * @param {HTMLElement} [options.pane]
 * @param {AbortSignal} options.signal
 * @param {number} options.every milliseconds between loads
 * @param {() => Promise<Row[]>} options.load
 * @param {(rows: Row[]) => string} options.summary
 * @param {string} options.whenNone
 * @param {(rows: Row[]) => void} [options.onLoad]
 * @returns {View}
 */
export function searchableList({ noun, table, pane, signal, every, load, summary, whenNone, onLoad }) {
  /** @type {Row[] | undefined} */
  let all;
  const search = textInput(`Search ${noun}s`, { placeholder: `Search ${noun}s`, ariaKeyShortcuts: '/', oninput: () => amend({ q: search.value }) });
  search.onkeydown = (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    table.enter(event.key === 'Enter');
  };
  const totals = h('span', 'dim');
  const banners = h('div');

  function draw() {
    if (!all) return table.setRows([], banners.hasChildNodes() ? placeholder(`The ${noun}s could not be listed`) : loading(`Loading ${noun}s…`));
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = all.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
    table.setRows(matches, all.length > 0 ? placeholder(`No ${noun} matches the search`) : placeholder(`No ${noun}s`, whenNone));
    refresh(totals, matches.length < all.length && `${count(matches.length)} of `, `${plural(all.length, noun)} · ${summary(matches)}`);
  }

  poll({
    every,
    signal,
    load,
    show: (rows) => {
      all = rows;
      refresh(banners);
      draw();
      onLoad?.(rows);
    },
    fail: (problem) => {
      refresh(banners, problemBanner(problem));
      draw();
    },
  });

  return {
    element: h('div', 'stack', h('div', 'toolbar', inputBox('search', search, 'search'), h('span', 'spacer'), totals), banners, h('div', 'split', table.element, pane)),
    update({ q = '' }) {
      if (search.value !== q) search.value = q;
      draw();
    },
  };
}
