// Reading and publishing a topic's records.

import { items, members, parse } from '../lib/json.js';
import { topicPath } from './cluster.js';
import { apiURL, disconnected, Problem, request, token } from './http.js';
import { parseRecord } from './record.js';

/** @import { Parameters } from '../lib/route.js' */
/** @import { KafkaRecord } from './record.js' */

/**
 * Records with the cursors on either side of them.
 * @typedef {{records: KafkaRecord[], before: string, after: string, size: number}} Batch
 */
/** @typedef {Batch & {remainingBefore: number, remainingAfter: number, scanned: number, notices: string[]}} Page */

/**
 * @param {string} topic
 * @param {Parameters} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
export async function getPage(topic, parameters, signal) {
  const text = await request(`${topicPath(topic)}/records`, parameters, { signal });
  const page = members(text);
  return {
    records: items(page.records).map(parseRecord),
    before: JSON.parse(page.before),
    after: JSON.parse(page.after),
    size: text.length,
    remainingBefore: Number(page.remainingBefore),
    remainingAfter: Number(page.remainingAfter),
    scanned: Number(page.scanned),
    notices: JSON.parse(page.notices ?? '[]'),
  };
}

/**
 * @param {{topic: string, partition: number | string, offset: string}} place
 * @param {Parameters} decoding
 * @param {AbortSignal} signal
 */
export async function getRecord({ topic, partition, offset }, decoding, signal) {
  const parameters = { ...decoding, partition: `${partition}`, from: offset, max: '1', isolation: 'uncommitted' };
  const [record] = (await getPage(topic, parameters, signal)).records;
  if (record?.offset !== offset) throw new Problem({ status: 404, detail: `Partition ${partition} holds no record at offset ${offset}.` });
  return record;
}

/**
 * @param {string} topic
 * @param {string} json
 * @param {Parameters} encoding
 * @returns {Promise<{partition: number, offset: number | bigint, topic?: string, discarded?: boolean}>} a transform can move or discard it
 */
export async function publish(topic, json, encoding) {
  return parse(await request(`${topicPath(topic)}/records`, encoding, { method: 'POST', body: json })).results[0];
}

/**
 * @typedef {object} StreamListener
 * @property {() => void} started
 * @property {(batch: Batch) => void} advanced also called without records, when a filter let none through
 * @property {(message: string) => void} noticed
 */

/**
 * Follows a topic from a cursor. It resolves when the signal aborts, and rejects when the stream breaks.
 * @param {string} topic
 * @param {Parameters & {after: string}} parameters
 * @param {AbortSignal} signal
 * @param {StreamListener} listener
 * @returns {Promise<void>}
 */
export function stream(topic, parameters, signal, listener) {
  const address = apiURL(`${topicPath(topic)}/stream`, { ...parameters, access_token: token.get() });
  const socket = new WebSocket(address.href.replace(/^http/, 'ws'));
  let cursor = parameters.after;
  return new Promise((resolve, reject) => {
    /** @param {unknown} [failure] */
    const finish = (failure) => {
      signal.removeEventListener('abort', leave);
      socket.onmessage = socket.onclose = null;
      socket.close();
      if (signal.aborted) resolve();
      else reject(failure);
    };
    const leave = () => finish();
    signal.addEventListener('abort', leave);
    socket.onclose = () => finish(disconnected());
    socket.onmessage = ({ data }) => {
      const frame = members(data);
      const type = JSON.parse(frame.type);
      if (type === 'start') listener.started();
      if (type === 'notice') listener.noticed(JSON.parse(frame.message));
      if (type === 'error') finish(new Problem(JSON.parse(data)));
      if (type === 'records' || type === 'progress') {
        const before = cursor;
        cursor = JSON.parse(frame.cursor);
        listener.advanced({ records: items(frame.records ?? '[]').map(parseRecord), before, after: cursor, size: data.length });
      }
    };
  });
}
