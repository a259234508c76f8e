// Waiting and pacing.

/**
 * Resolves after a time, or at once when the signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.addEventListener('abort', wake);
  });
}

/**
 * Merges calls, so that draw runs at most once in an interval, and never in a hidden tab.
 * @param {number} milliseconds
 * @param {() => void} draw
 */
export function paced(milliseconds, draw) {
  let due = false;
  let last = -Infinity;
  const run = () => {
    due = false;
    last = performance.now();
    draw();
  };
  return () => {
    if (!due) setTimeout(() => requestAnimationFrame(run), last + milliseconds - performance.now());
    due = true;
  };
}

/** Work of which only the latest counts: starting again aborts the last start, as does the owner's end. */
export class Latest {
  #controller = new AbortController();

  /** @param {AbortSignal} owner */
  constructor(owner) {
    owner.addEventListener('abort', () => this.stop());
  }

  start() {
    this.stop();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  stop() {
    this.#controller.abort();
  }
}
