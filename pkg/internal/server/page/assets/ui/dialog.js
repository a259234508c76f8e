// A modal dialog.

import { h } from '../lib/dom.js';
import { iconButton } from './controls.js';

/**
 * Opens a dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {HTMLElement} body
 */
export function openDialog(title, body) {
  const dialog = h('dialog', { ariaLabel: title, onclose: () => dialog.remove() });
  dialog.append(h('header', {}, h('h2', {}, title), iconButton('close', 'Close', () => dialog.close())), body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
