// Asks for the token of a server that has one.

import { token } from '../backend/http.js';
import { h } from '../lib/dom.js';
import { textInput } from '../ui/controls.js';
import { banner } from '../ui/messages.js';

/** @param {() => void} onEntered */
export function tokenForm(onEntered) {
  const input = textInput('Token', { type: 'password', placeholder: 'Token', required: true, autofocus: true, pattern: '[ -~]+' });
  const form = h('form', 'placeholder',
    h('h2', {}, 'This server needs a token'),
    h('p', {}, 'It is in the file that --serve-token-file names. This tab keeps it until it closes.'),
    h('div', 'actions', input, h('button', 'primary', 'Continue')),
    token.get() !== '' && banner('bad', 'The server refused that token.'),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    onEntered();
  };
  return form;
}
