// A record being written, and the request that publishes it.

import { headersOf, isNull, isStructured, textOf } from '../backend/record.js';
import { compact, indent } from '../lib/json.js';

/** @import { Field, Header, KafkaRecord, Side } from '../backend/record.js' */
/** @import { Parameters } from '../lib/route.js' */

/**
 * @typedef {object} DraftField
 * @property {string} format json, text, base64, null, schema (a local one) or subject (the registry's)
 * @property {string} text
 * @property {string} schema the name of the schema or subject
 * @property {Field} [stored] the bytes that the text was read from, until the user changes anything
 */

/** @typedef {{key: DraftField, value: DraftField, headers: Header[], partition: string}} Draft */

/** @type {(format: string) => DraftField} */
const blank = (format) => ({ format, text: '', schema: '' });

/** @returns {Draft} */
export const emptyDraft = () => ({ key: blank('text'), value: blank('json'), headers: [], partition: '' });

/**
 * @param {Field} field
 * @param {Field} stored
 * @returns {DraftField}
 */
function draftField(field, stored) {
  if (isNull(field)) return blank('null');
  // Only JSON, and what a schema describes, can be turned into bytes again. A CloudEvent's view also holds its headers.
  const isEncodable = field.format === 'json' || (isStructured(field) && field.schema && !field.format.startsWith('cloudevents'));
  if (!isEncodable) return { format: stored.format, text: textOf(stored), schema: '', stored };
  return { format: field.schema ? 'schema' : 'json', text: indent(field.json), schema: field.schema ?? '', stored };
}

/**
 * @param {KafkaRecord} record
 * @param {KafkaRecord} raw the same record, undecoded
 * @returns {Draft}
 */
export function draftOf(record, raw) {
  return { key: draftField(record.key, raw.key), value: draftField(record.value, raw.value), headers: headersOf(raw), partition: `${record.partition}` };
}

/** @type {typeof draftOf} */
export const tombstoneFor = (record, raw) => ({ ...draftOf(record, raw), value: blank('null'), headers: [] });

/**
 * @param {DraftField} field
 * @param {Side} side
 * @returns {{json: string, format?: string, encoding?: Parameters}}
 */
function encodeField({ format, text, schema, stored }, side) {
  if (stored) return stored;
  if (format === 'null' || (side === 'key' && format === 'text' && text === '')) return { json: 'null' };
  if (format === 'text') return { json: JSON.stringify(text), format };
  if (format === 'base64') return { json: JSON.stringify(text.replace(/\s/g, '')), format };
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error(`The ${side} is not JSON: ${/** @type {Error} */ (error).message}. Choose Text to send it as it is.`);
  }
  // As text, because a bare null in the record's form is a tombstone.
  if (format === 'json') return { json: JSON.stringify(compact(text)), format: 'text' };
  if (!schema) throw new Error(`Name the ${format} that encodes the ${side}.`);
  const parameter = side === 'value' ? format : { schema: 'keySchema', subject: 'keySubject' }[format];
  return { json: compact(text), format: 'json', encoding: { [`${parameter}`]: schema } };
}

/**
 * Joins the request's body from text, so that numbers go out as they were typed. It throws if the draft has a mistake.
 * @param {Draft} draft
 */
export function encodeDraft(draft) {
  const key = encodeField(draft.key, 'key');
  const value = encodeField(draft.value, 'value');
  const rest = JSON.stringify({
    keyFormat: key.format,
    valueFormat: value.format,
    partition: draft.partition ? Number(draft.partition) : undefined,
    headers: draft.headers,
  });
  return { json: `{"key":${key.json},"value":${value.json},${rest.slice(1)}`, encoding: { ...key.encoding, ...value.encoding } };
}
