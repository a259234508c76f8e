// Fills a stretch with one page of a topic, follows the topic from there, and recovers from failures.

import { Problem } from '../backend/http.js';
import { getPage, stream } from '../backend/records.js';
import { pick } from '../lib/route.js';
import { Latest, sleep } from '../lib/timing.js';
import { MAX_RECORDS, Stretch } from './stretch.js';

/** @import { Parameters } from '../lib/route.js' */

/** The parameters that go with every read. */
export const DECODING = ['schema', 'keySchema', 'raw'];
export const SELECTION = ['partition', 'key', 'filter', 'isolation', ...DECODING];
/** The parameters that say where a page is. With none of them, the view is live. */
export const POSITION = ['from', 'after', 'before', 'until'];
export const PAGE_SIZE = 100;

const CHARACTERS_IN_A_SECOND = 8 << 20;
const RETRY_DELAY = 1000;

export class Reader {
  stretch = new Stretch();
  /** @type {{scanned: number, remaining: number} | undefined} how far the search for a page has come, while it runs */
  scan;
  /** @type {'off' | 'connecting' | 'on'} */
  tail = 'off';
  /** @type {Problem | undefined} */
  problem;
  /** @type {string | undefined} */
  notice;
  /** @type {Parameters} */
  #parameters = {};
  #topic;
  #listener;
  #scanning;
  #following;

  /**
   * @param {string} topic
   * @param {AbortSignal} signal
   * @param {{changed: () => void, overflowing: () => void}} listener overflowing may pause, to keep the oldest records
   */
  constructor(topic, signal, listener) {
    this.#topic = topic;
    this.#listener = listener;
    this.#scanning = new Latest(signal);
    this.#following = new Latest(signal);
  }

  /** @param {Parameters} parameters */
  open(parameters) {
    this.#parameters = parameters;
    this.stretch = new Stretch();
    this.problem = this.notice = undefined;
    this.#following.stop();
    this.tail = POSITION.some((name) => parameters[name]) ? 'off' : 'connecting';
    this.#readPage(this.#scanning.start());
  }

  stopScan() {
    this.#scanning.stop();
    this.scan = undefined;
    this.#listener.changed();
  }

  pause() {
    this.#following.stop();
    this.tail = 'off';
    this.problem = undefined;
    this.stretch.hasNewer = true;
    this.#listener.changed();
  }

  /** Follows the topic from the end of the stretch. */
  async follow() {
    const signal = this.#following.start();
    this.stretch.hasNewer = false;
    let flooded = false;
    await this.#persist(signal, async () => {
      this.tail = 'connecting';
      this.#listener.changed();
      for (;;) {
        if (flooded) await this.#skipToEnd(signal);
        flooded = false;
        if (!signal.aborted) await this.#streamUntilFlooded(signal);
        if (signal.aborted) return;
        flooded = true;
      }
    });
  }

  /**
   * Repeats work until it succeeds, is aborted, or meets a problem that waiting does not solve.
   * @param {AbortSignal} signal
   * @param {() => Promise<void>} work
   */
  async #persist(signal, work) {
    while (!signal.aborted) {
      try {
        return await work();
      } catch (error) {
        if (signal.aborted) return;
        this.problem = Problem.from(error);
        if (this.tail === 'on') this.tail = 'connecting';
        if (!this.problem.isPassing) {
          this.#following.stop();
          this.tail = 'off';
          return this.stopScan();
        }
        this.#listener.changed();
        await sleep(RETRY_DELAY, signal);
      }
    }
  }

  /** @param {AbortSignal} signal */
  async #readPage(signal) {
    const { stretch } = this;
    const { from, after, before, until, max } = this.#parameters;
    const forwards = Boolean(from || after) && !before;
    const wanted = Math.min(Number(max) || PAGE_SIZE, MAX_RECORDS);
    const selection = pick(this.#parameters, SELECTION);
    const scan = (this.scan = { scanned: 0, remaining: 0 });
    this.#listener.changed();
    await this.#persist(signal, async () => {
      for (let found = stretch.records.length; ; ) {
        const isFirst = !stretch.after;
        const cursor = forwards ? stretch.after || after : stretch.before || before;
        const position = forwards ? { after: cursor, from: cursor ? '' : from, until } : { before: cursor, until: cursor ? '' : until };
        const page = await getPage(this.#topic, { ...selection, ...position, max: `${Math.max(1, wanted - found)}` }, signal);
        // A tail that runs meanwhile may have dropped the records that this page would join.
        if (signal.aborted || (!forwards && !isFirst && cursor !== stretch.before)) return;
        if (forwards) stretch.append(page);
        else stretch.prepend(page);
        if (isFirst || !forwards) stretch.hasOlder = page.remainingBefore > 0;
        if (isFirst || forwards) stretch.hasNewer = page.remainingAfter > 0;
        if (isFirst && this.tail === 'connecting') this.follow();
        this.notice = page.notices[0] ?? this.notice;
        found += page.records.length;
        scan.scanned += page.scanned;
        scan.remaining = forwards ? page.remainingAfter : page.remainingBefore;
        this.problem = undefined;
        this.#listener.changed();
        if (found >= wanted || scan.remaining === 0 || stretch.isFull) return;
      }
    });
    if (!signal.aborted) this.stopScan();
  }

  /**
   * A browser cannot stop reading a socket, so the only defence against a flood is to close it.
   * @param {AbortSignal} signal
   */
  #streamUntilFlooded(signal) {
    const flood = new AbortController();
    let second = { start: 0, records: 0, size: 0 };
    const parameters = { ...pick(this.#parameters, SELECTION), after: this.stretch.after };
    return stream(this.#topic, parameters, AbortSignal.any([signal, flood.signal]), {
      started: () => {
        this.tail = 'on';
        this.problem = undefined;
        this.#listener.changed();
      },
      noticed: (message) => {
        this.notice = message;
        this.#listener.changed();
      },
      advanced: (batch) => {
        this.stretch.append(batch);
        if (batch.records.length === 0) return;
        if (performance.now() - second.start > 1000) second = { start: performance.now(), records: 0, size: 0 };
        second.records += batch.records.length;
        second.size += batch.size;
        const isFlooded = second.records > MAX_RECORDS || second.size > CHARACTERS_IN_A_SECOND;
        if (isFlooded || this.stretch.isFull) this.#listener.overflowing();
        if (!signal.aborted) this.stretch.trim();
        if (isFlooded) flood.abort();
        this.#listener.changed();
      },
    });
  }

  /** @param {AbortSignal} signal */
  async #skipToEnd(signal) {
    this.stopScan();
    await sleep(RETRY_DELAY, signal);
    const page = await getPage(this.#topic, { ...pick(this.#parameters, SELECTION), max: `${PAGE_SIZE}` }, signal);
    this.#listener.overflowing();
    if (signal.aborted) return;
    this.stretch = new Stretch();
    this.stretch.append(page);
    this.stretch.hasOlder = page.remainingBefore > 0;
    this.notice = 'Records came faster than the page can show them, so it skipped to the newest. Add a filter, or page back to see them all.';
    this.#listener.changed();
  }
}
