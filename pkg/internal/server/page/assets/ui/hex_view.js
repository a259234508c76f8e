// Bytes as offsets, hexadecimal and ASCII.

import { h } from '../lib/dom.js';
import { inPortions } from './portions.js';

const BYTES_IN_A_LINE = 16;
const BYTES_AT_ONCE = 4096;

/** @param {Uint8Array} bytes */
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ');

/** @param {Uint8Array} bytes */
export function hexView(bytes) {
  /** @type {(start: number, end: number) => Node[]} */
  const lines = (start, end) =>
    Array.from({ length: Math.ceil((end - start) / BYTES_IN_A_LINE) }, (_, index) => {
      const offset = start + index * BYTES_IN_A_LINE;
      const line = bytes.subarray(offset, offset + BYTES_IN_A_LINE);
      const ascii = String.fromCharCode(...line).replace(/[^ -~]/g, '·');
      return h('div', 'line', h('span', 'dim', offset.toString(16).padStart(4, '0')), h('span', 'bytes', hex(line)), h('span', 'string', ascii));
    });
  return h('div', 'hex', inPortions(bytes.length, BYTES_AT_ONCE, 'byte', lines));
}
