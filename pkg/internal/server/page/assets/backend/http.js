// Requests to the native API, and their failures.

import { parse } from '../lib/json.js';
import { queryString } from '../lib/route.js';
import { sleep } from '../lib/timing.js';

/** @import { Parameters } from '../lib/route.js' */

/** An answer of application/problem+json, or with status 0 no answer at all. */
export class Problem extends Error {
  /** @param {{status: number, detail?: string, title?: string, parameter?: string}} problem */
  constructor({ status, detail, title, parameter }) {
    super(detail ?? title);
    this.status = status;
    this.parameter = parameter;
  }

  /** Whether the same request may work later. */
  get isPassing() {
    return this.status === 0 || this.status >= 500;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Problem ? error : new Problem({ status: 0, detail: String(error) });
  }
}

export const disconnected = () => new Problem({ status: 0, detail: 'kubectl kafka does not answer. Is it still running?' });

export const token = {
  get: () => sessionStorage.getItem('token') ?? '',
  set: (/** @type {string} */ value) => sessionStorage.setItem('token', value),
};

/**
 * The address is relative, so the page also works below a reverse proxy's prefix.
 * @param {string} path
 * @param {Parameters} parameters
 */
export function apiURL(path, parameters) {
  return new URL(`api/v1/${path}${queryString(parameters)}`, document.baseURI);
}

/**
 * @param {string} path
 * @param {Parameters} parameters
 * @param {RequestInit} options
 * @returns {Promise<string>} the answer's JSON text
 */
export async function request(path, parameters, options) {
  const headers = new Headers({ 'Content-Type': 'application/json' });
  if (token.get()) headers.set('Authorization', `Bearer ${token.get()}`);
  let response, text;
  try {
    response = await fetch(apiURL(path, parameters), { ...options, headers, cache: 'no-store' });
    text = await response.text();
  } catch {
    throw disconnected();
  }
  if (response.ok) return text.trim();
  const isProblem = response.headers.get('Content-Type')?.includes('json');
  throw new Problem({ title: `The server answered ${response.status}.`, ...(isProblem && JSON.parse(text)), status: response.status });
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function get(path, signal) {
  return parse(await request(path, {}, { signal }));
}

/**
 * Loads again and again until the signal aborts, and rests while the tab is hidden.
 * @template T
 * @param {{every: number, signal: AbortSignal, load: () => Promise<T>, show: (value: T) => void, fail: (problem: Problem) => void}} job
 */
export async function poll({ every, signal, load, show, fail }) {
  while (!signal.aborted) {
    let wait = every;
    await load().then(
      (value) => signal.aborted || show(value),
      (error) => {
        wait = Math.min(every, 2000);
        if (!signal.aborted) fail(Problem.from(error));
      },
    );
    await sleep(wait, signal);
    while (document.hidden && !signal.aborted) await sleep(250, signal);
  }
}
