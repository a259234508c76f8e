// One consumer group: its lag in each partition, and its members.

import { h } from '../lib/dom.js';
import { count, sum, visible } from '../lib/format.js';
import { link } from '../lib/route.js';
import { badge } from '../ui/controls.js';
import { facts, section, smallTable } from '../ui/pane.js';

/** @import { Group, GroupOffset } from '../backend/cluster.js' */

/** @param {Group} group */
export function stateBadge({ state }) {
  if (/Rebalance|Reconciling|Assigning/.test(state)) return badge('Rebalancing', 'warn');
  return badge(state, state === 'Stable' ? 'good' : '');
}

/** @param {GroupOffset} offset */
function committedCell({ topic, partition, committed }) {
  if (committed < 0) return h('span', 'absent', 'none');
  const href = link('topics', topic, { partition: `${partition}`, from: `${committed}` });
  return h('a', { href, className: 'mono', title: 'Show the records that the group reads next' }, `${committed}`);
}

/** @param {Group} group */
export function groupContent(group) {
  const clientOf = new Map(group.members.map(({ id, clientId }) => [id, visible(clientId)]));
  /** @param {string} topic */
  const topicSection = (topic) => {
    const offsets = group.offsets.filter((offset) => offset.topic === topic);
    const rows = offsets.map((offset) => [
      `${offset.partition}`,
      clientOf.get(offset.member ?? '') ?? h('span', 'absent', 'nobody'),
      committedCell(offset),
      h('span', 'mono', `${offset.endOffset}`),
      h('span', offset.lag > 0 ? 'behind' : 'dim', count(offset.lag)),
    ]);
    const lag = badge(`lag ${count(sum(offsets.map((offset) => offset.lag)))}`);
    const open = h('a', { href: link('topics', topic) }, 'Records');
    return section(topic, [lag, h('span', 'spacer'), open], smallTable(['Partition', 'Read by', '#Committed', '#End', '#Lag'], rows));
  };
  const members = group.members.map(({ id, clientId, host }) => [visible(clientId), host.replace(/^\//, ''), h('span', 'mono dim', visible(id))]);
  return [
    facts([['State', stateBadge(group)], ['Lag', count(group.lag)]]),
    ...[...new Set(group.offsets.map(({ topic }) => topic))].map(topicSection),
    section('Members', [badge(`${members.length}`)], members.length > 0 && smallTable(['Client', 'Host', 'Member id'], members)),
  ];
}
