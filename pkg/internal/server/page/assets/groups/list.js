// Consumer groups with their lag: all of them, or those that read one topic.

import { getGroups } from '../backend/cluster.js';
import { h, refresh } from '../lib/dom.js';
import { count, sum, visible } from '../lib/format.js';
import { amend } from '../lib/route.js';
import { shareBar } from '../ui/controls.js';
import { placeholder } from '../ui/messages.js';
import { Pane } from '../ui/pane.js';
import { searchableList } from '../ui/searchable_list.js';
import { Table } from '../ui/table.js';
import { groupContent, stateBadge } from './detail.js';

/** @import { Group } from '../backend/cluster.js' */
/** @import { View } from '../lib/route.js' */

/**
 * @param {Group[]} groups
 * @param {string} topic
 */
function narrowedTo(groups, topic) {
  return groups.flatMap((group) => {
    const offsets = group.offsets.filter((offset) => offset.topic === topic);
    return offsets.length > 0 ? [{ ...group, offsets, lag: sum(offsets.map(({ lag }) => (lag > 0 ? lag : 0))) }] : [];
  });
}

/** @param {Group} group */
const topicsOf = (group) => [...new Set(group.offsets.map(({ topic }) => topic))].join(', ');

/**
 * @param {AbortSignal} signal
 * @param {string} [topic]
 * @returns {View}
 */
export function groupList(signal, topic) {
  /** @type {Group[] | undefined} */
  let groups;
  /** @type {string | undefined} */
  let selected;
  let largestLag = 1;
  const pane = new Pane('Group', () => amend({ group: '' }));
  /** @type {Table<Group>} */
  const table = new Table({
    label: 'Groups',
    key: (group) => group.name,
    onSelect: (group) => amend({ group: group.name }),
    columns: [
      { title: 'Group', width: 'minmax(7em, 1fr)', sortBy: (group) => group.name, cell: (group) => h('span', 'title', visible(group.name)) },
      { title: 'State', width: '8.5em', sortBy: (group) => group.state, cell: stateBadge },
      { title: 'Topics', width: '1fr', className: 'minor dim', cell: topicsOf },
      { title: 'Members', width: '6.5em', className: 'number minor', sortBy: (group) => group.members.length, cell: (group) => count(group.members.length) },
      { title: 'Lag', width: '8em', className: 'number', sortBy: (group) => group.lag, cell: (group) => count(group.lag) },
      { title: '', width: '16%', className: 'minor lag', cell: (group) => shareBar(Number(group.lag) / largestLag) },
    ],
  });

  function drawPane() {
    table.select(selected);
    if (!selected || !groups) return pane.close();
    const group = groups.find(({ name }) => name === selected);
    pane.open(visible(selected));
    refresh(pane.body, ...(group ? groupContent(group) : [placeholder('There is no such group')]));
  }

  const list = searchableList({
    noun: 'group',
    table,
    pane: pane.element,
    signal,
    every: 3000,
    load: async () => {
      const all = await getGroups(signal);
      groups = topic ? narrowedTo(all, topic) : all;
      largestLag = groups.reduce((most, { lag }) => Math.max(most, Number(lag)), 1);
      return groups;
    },
    onLoad: drawPane,
    summary: (shown) => `total lag ${count(sum(shown.map(({ lag }) => lag)))}`,
    whenNone: `A group appears here once a consumer ${topic ? 'of this topic ' : ''}joins it or commits an offset.`,
  });
  return {
    element: list.element,
    update(parameters) {
      selected = parameters.group;
      list.update(parameters);
      drawPane();
    },
  };
}
