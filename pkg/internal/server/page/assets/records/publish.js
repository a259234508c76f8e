// The dialog that publishes a record.

import { publish } from '../backend/records.js';
import { fill, h } from '../lib/dom.js';
import { recordLink } from '../lib/route.js';
import { badge, button, iconButton, offer, select, textInput } from '../ui/controls.js';
import { openDialog } from '../ui/dialog.js';
import { banner, toast } from '../ui/messages.js';
import { section } from '../ui/pane.js';
import { encodeDraft } from './draft.js';

/** @import { Partition, Schema } from '../backend/cluster.js' */
/** @import { Header, Side } from '../backend/record.js' */
/** @import { Draft, DraftField } from './draft.js' */

/** @typedef {{topic: string, partitions: Partition[], schemas: Schema[]}} Destination */

/**
 * @param {Destination} destination
 * @param {Draft} draft is changed as the user types
 */
export function openPublishDialog(destination, draft) {
  const { topic, partitions } = destination;
  const partition = select('Partition', (value) => (draft.partition = value));
  offer(partition, [['', 'Partition by key'], ...partitions.map((each) => [`${each.partition}`, `Partition ${each.partition}`])], draft.partition);
  const failure = h('div');
  const submit = h('button', { className: 'primary', title: 'Ctrl+Enter' }, 'Publish');
  const form = h('form', {},
    fieldEditor(draft.key, 'key', destination),
    fieldEditor(draft.value, 'value', destination),
    headersEditor(draft.headers),
    failure,
    h('footer', 'actions', partition, h('span', 'spacer'), button('Cancel', () => dialog.close()), submit),
  );
  form.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit.click();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      const { json, encoding } = encodeDraft(draft);
      const sent = await publish(topic, json, encoding);
      dialog.close();
      const place = `${sent.topic ?? topic}, partition ${sent.partition}, offset ${sent.offset}`;
      if (sent.discarded) toast('The input transform discarded the record.');
      else toast('Published to ', h('a', { href: recordLink(sent.topic ?? topic, sent.partition, sent.offset) }, place));
    } catch (error) {
      fill(failure, banner('bad', /** @type {Error} */ (error).message));
    }
    submit.disabled = false;
  };
  const dialog = openDialog(`Publish to ${topic}`, form);
  form.querySelector('textarea')?.focus();
}

/**
 * @param {DraftField} field
 * @param {Side} side
 * @param {Destination} destination
 */
function fieldEditor(field, side, { topic, schemas }) {
  const title = side === 'key' ? 'Key' : 'Value';
  // A schema that is not local came from the registry.
  if (field.format === 'schema' && !schemas.some(({ name }) => name === field.schema)) Object.assign(field, { format: 'subject', schema: `${topic}-${side}` });

  /** @param {Partial<DraftField>} change */
  const edit = (change) => {
    Object.assign(field, change, { stored: undefined });
    draw();
  };
  const text = h('textarea', { ariaLabel: title, rows: side === 'key' ? 1 : 11, spellcheck: false, value: field.text, oninput: () => edit({ text: text.value }) });
  const schema = select(`${title} schema`, (name) => edit({ schema: name }));
  const subject = textInput(`${title} subject`, { placeholder: 'Subject', oninput: () => edit({ schema: subject.value.trim() }) });
  const format = select(`${title} format`, (chosen) => edit({ format: chosen, schema: chosen === 'schema' ? schemas[0].name : `${topic}-${side}` }));
  const unchanged = badge('same bytes as the original');
  const formats = [
    ['json', 'JSON'],
    ['text', 'Text'],
    ['base64', 'Bytes in base64'],
    ...(schemas.length > 0 ? [['schema', 'Local schema']] : []),
    ['subject', 'Registry subject'],
    ['null', side === 'key' ? 'Null' : 'Null (tombstone)'],
  ];

  function draw() {
    offer(format, formats, field.format);
    schema.hidden = field.format !== 'schema';
    subject.hidden = field.format !== 'subject';
    text.hidden = field.format === 'null';
    unchanged.hidden = !field.stored;
    text.placeholder = side === 'key' && field.format === 'text' ? 'No key' : '';
    if (!schema.hidden) offer(schema, schemas.map(({ name }) => [name]), field.schema);
    if (subject.value.trim() !== field.schema) subject.value = field.schema;
  }
  draw();
  return section(title, [unchanged, h('span', 'spacer'), schema, subject, format], text);
}

/** @param {Header[]} headers */
function headersEditor(headers) {
  /** @param {Header} header */
  const editor = (header) => {
    const key = textInput('Header name', { placeholder: 'Name', value: header.key, oninput: () => (header.key = key.value) });
    const placeholder = header.value === null ? 'null' : 'Value';
    const value = textInput('Header value', { placeholder, value: header.value ?? '', oninput: () => (header.value = value.value) });
    const remove = () => {
      headers.splice(headers.indexOf(header), 1);
      row.remove();
    };
    const row = h('div', 'header-editor', key, value, header.format && badge(header.format), iconButton('close', 'Remove the header', remove));
    return row;
  };
  const rows = h('div', {}, ...headers.map(editor));
  const add = () => {
    const header = { key: '', value: '' };
    headers.push(header);
    rows.appendChild(editor(header)).querySelector('input')?.focus();
  };
  return section('Headers', [h('span', 'spacer'), button('Add header', add, { icon: 'plus', className: 'quiet' })], rows);
}
