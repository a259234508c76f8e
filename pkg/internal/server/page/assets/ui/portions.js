// Long content is shown a portion at a time, so that no record can freeze the page.

import { h } from '../lib/dom.js';
import { plural, visible } from '../lib/format.js';
import { button } from './controls.js';

const CHARACTERS_AT_ONCE = 10_000;

/**
 * @param {number} total
 * @param {number} portion
 * @param {string} unit
 * @param {(start: number, end: number) => (Node | string)[]} draw
 * @param {number} [start]
 * @returns {Node}
 */
export function inPortions(total, portion, unit, draw, start = 0) {
  const end = Math.min(total, start + portion);
  const fragment = new DocumentFragment();
  fragment.append(...draw(start, end));
  if (end < total) {
    const showMore = () => more.replaceWith(inPortions(total, portion, unit, draw, end));
    const more = h('div', 'more', button(`Show more (${plural(total - end, unit)} left)`, showMore, { className: 'small' }));
    fragment.append(more);
  }
  return fragment;
}

/** @param {string} text */
export function longText(text) {
  return inPortions(text.length, CHARACTERS_AT_ONCE, 'character', (start, end) => [visible(text.slice(start, end))]);
}
