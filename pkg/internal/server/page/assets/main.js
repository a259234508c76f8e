// Starts the page, and shows the view that the address names.

import { getInfo } from './backend/cluster.js';
import { Problem } from './backend/http.js';
import { groupList } from './groups/list.js';
import { fill, h } from './lib/dom.js';
import { currentRoute } from './lib/route.js';
import { Latest, sleep } from './lib/timing.js';
import { handleShortcut } from './shell/keyboard.js';
import { tokenForm } from './shell/sign_in.js';
import { applyTheme } from './shell/theme.js';
import { topBar } from './shell/top_bar.js';
import { topicList } from './topics/list.js';
import { topicView } from './topics/topic.js';
import { trafficView } from './traffic/view.js';
import { loading, problemBanner } from './ui/messages.js';

/** @import { Info } from './backend/cluster.js' */
/** @import { Route, View } from './lib/route.js' */

const forever = new AbortController().signal;
const viewLife = new Latest(forever);
const bar = topBar();
const main = h('main', 'stack', loading('Connecting…'));

/** @type {{place: string, view: View} | undefined} */
let current;

/**
 * @param {Route} route
 * @param {Info} info
 * @param {AbortSignal} signal
 */
function openView({ section, name }, info, signal) {
  if (section === 'groups') return groupList(signal);
  if (section === 'traffic') return trafficView(info, signal);
  return name ? topicView(name, info, signal) : topicList(signal);
}

/** @param {Info} info */
function showRoute(info) {
  const route = currentRoute();
  const place = `${route.section}/${route.name}`;
  if (current?.place !== place) {
    current = { place, view: openView(route, info, viewLife.start()) };
    fill(main, current.view.element);
    bar.draw(route.section, info);
    document.title = `${route.name || route.section} · ${info.source}`;
  }
  current.view.update(route.parameters);
}

/** @returns {Promise<Info>} */
async function connect() {
  for (;;) {
    try {
      return await getInfo(forever);
    } catch (error) {
      const problem = Problem.from(error);
      if (problem.status === 401) {
        await new Promise((entered) => fill(main, tokenForm(() => entered(undefined))));
      } else {
        fill(main, problemBanner(problem));
        await sleep(2000, forever);
      }
    }
  }
}

applyTheme();
bar.draw(currentRoute().section, undefined);
document.body.append(bar.element, main);
addEventListener('keydown', handleShortcut);
const info = await connect();
addEventListener('hashchange', () => showRoute(info));
showRoute(info);
