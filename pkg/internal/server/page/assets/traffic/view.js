// Traffic: the clients of expose, their plots, and a timeline of their requests or records.

import { poll } from '../backend/http.js';
import { getClients, NO_ID } from '../backend/traffic.js';
import { fill, h, refresh } from '../lib/dom.js';
import { plural } from '../lib/format.js';
import { link, pick } from '../lib/route.js';
import { Latest } from '../lib/timing.js';
import { tabLinks } from '../ui/controls.js';
import { banner, placeholder, problemBanner } from '../ui/messages.js';
import { clientLinks, clientSummary } from './clients.js';
import { trafficFilters } from './filters.js';
import { recordList, requestList } from './lists.js';
import { trafficPlots } from './plots.js';
import { timeline } from './timeline.js';

/** @import { Info } from '../backend/cluster.js' */
/** @import { Clients } from '../backend/traffic.js' */
/** @import { Parameters, View } from '../lib/route.js' */

/** @param {Clients['skipped']} skipped */
function skippedNote({ requests, records }) {
  const losses = [requests > 0 && plural(requests, 'request'), records > 0 && `the content of ${plural(records, 'record')}`].filter(Boolean);
  return losses.length > 0 && banner('warn', `To keep your app at full speed, this view left out ${losses.join(' and ')}.`);
}

/** @returns {View} */
function trafficOff() {
  const element = placeholder(
    'See what your own app says to Kafka',
    'Traffic shows the requests, errors and records of every client that connects through expose. It is off on this server. To turn it on, run:',
    h('code', {}, 'kubectl kafka expose --web'),
  );
  return { element, update() {} };
}

/**
 * @param {Info} info
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function trafficView(info, signal) {
  if (!info.features.includes('traffic')) return trafficOff();
  /** @type {Parameters} */
  let parameters = {};
  /** @type {Clients} */
  let latest = { now: new Date().toISOString(), skipped: { requests: 0, records: 0 }, clients: [] };
  /** @type {{list: object, view: ReturnType<typeof timeline>} | undefined} */
  let current;
  const listLife = new Latest(signal);
  const sidebar = h('nav', { className: 'clients', ariaLabel: 'Clients' });
  const banners = h('div');
  const summary = h('div', 'client-summary');
  const plots = trafficPlots();
  const tabs = h('nav', { className: 'tabs', ariaLabel: 'Lists' });
  const filters = trafficFilters();
  const tail = h('span');
  const body = h('div', 'stack');
  const chosenList = () => (parameters.tab === 'records' ? recordList : requestList);

  function draw() {
    const clients = latest.clients.filter(({ id }) => !parameters.client || (id || NO_ID) === parameters.client);
    refresh(sidebar, ...clientLinks(latest.clients, parameters));
    refresh(summary, ...clientSummary(clients, parameters.client));
    plots.draw(clients, latest.now);
    filters.draw(chosenList().filters, parameters, clients);
  }

  /** @param {Parameters} next */
  function update(next) {
    parameters = next;
    const list = chosenList();
    if (current?.list !== list) {
      current = { list, view: list === recordList ? timeline(recordList, listLife.start()) : timeline(requestList, listLife.start()) };
      fill(body, current.view.element);
      fill(tail, current.view.tailButton);
    }
    const href = (/** @type {object} */ other) => link('traffic', '', { ...pick(parameters, ['client', 'topic']), tab: other === recordList ? 'records' : '' });
    refresh(tabs, ...tabLinks([requestList, recordList].map((each) => ({ label: each.title, href: href(each), current: each === list }))));
    draw();
    current.view.update(parameters);
  }

  poll({
    every: 1000,
    signal,
    load: () => getClients(signal),
    show: (clients) => {
      latest = clients;
      refresh(banners, skippedNote(clients.skipped));
      draw();
    },
    fail: (problem) => refresh(banners, problemBanner(problem)),
  });

  const listBar = h('div', 'heading list-bar', tabs, h('span', 'spacer'), filters.element, tail);
  return { element: h('div', 'split traffic', sidebar, h('div', 'stack', banners, h('div', 'overview', summary, plots.element), listBar, body)), update };
}
