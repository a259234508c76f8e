// Writes jq expressions for the filter.

/** @import { Path } from './json.js' */

/** @param {Path} path */
export function jqPath(path) {
  return path.map((step) => (typeof step === 'string' && /^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`)).join('');
}

/**
 * Narrows a filter to the records that have this JSON at a path.
 * @param {string} filter
 * @param {Path} path
 * @param {string} json
 */
export function andEquals(filter, path, json) {
  const test = `${jqPath(path)} == ${json}`;
  return filter ? `(${filter}) and ${test}` : test;
}

/**
 * A filter for the records whose key, value or headers hold a text.
 * @param {string} text
 */
export function containing(text) {
  return `any(.key, .value, .headers | .. | scalars; tostring | contains(${JSON.stringify(text)}))`;
}
