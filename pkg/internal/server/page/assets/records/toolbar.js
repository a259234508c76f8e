// The controls that choose records. Each shows a parameter of the address, and changes it.

import { fill, h, refresh } from '../lib/dom.js';
import { position } from '../lib/format.js';
import { containing } from '../lib/jq.js';
import { go, pick } from '../lib/route.js';
import { button, inputBox, labelled, offer, select, textInput } from '../ui/controls.js';
import { PAGE_SIZE, POSITION } from './reader.js';

/** @import { Problem } from '../backend/http.js' */
/** @import { Parameters } from '../lib/route.js' */
/** @import { Destination } from './publish.js' */

/** Leaves a page for the live end. */
export const NOWHERE = pick({}, POSITION);

const RAW = '(raw)';
const FURTHER_OPTIONS = ['until', 'key', 'keySchema', 'isolation', 'max'];

/**
 * An input that applies its text on Enter, and also when it is left or cleared.
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 * @param {(text: string) => Parameters} changes
 */
function parameterInput(label, properties, changes) {
  const input = textInput(label, properties);
  input.onchange = () => go(changes(input.value.trim()));
  return input;
}

/** @param {HTMLElement} tailButton */
export function recordsToolbar(tailButton) {
  const inputs = {
    filter: parameterInput('Filter', { placeholder: 'Filter with jq, such as .value.total > 100', ariaKeyShortcuts: '/', className: 'mono' }, (filter) => ({ filter })),
    from: parameterInput('Jump to', { placeholder: 'Time or offset', ariaKeyShortcuts: 'g', title: 'An offset, 15m, 14:30, 2026-03-05 14:30 or beginning' }, (text) => ({
      from: position(text),
      after: '',
      before: '',
    })),
    until: parameterInput('Until', { placeholder: 'Time or offset' }, (text) => ({ until: position(text), before: '' })),
    key: parameterInput('Key equals', { placeholder: 'Any' }, (key) => ({ key })),
  };
  // A cursor marks places in the partitions that were read, so it does not carry over to others.
  const partition = select('Partition', (chosen) => go({ partition: chosen, before: '', after: '' }));
  const schema = select('Schema', (chosen) => go(chosen === RAW ? { raw: 'true', schema: '', keySchema: '' } : { raw: '', schema: chosen }));
  const keySchema = select('Key schema', (chosen) => go({ keySchema: chosen, raw: '' }));
  const isolation = select('Transactions', (chosen) => go({ isolation: chosen }));
  const pageSize = select('Page size', (max) => go({ max }));

  const further = h('div', { className: 'toolbar further', hidden: true },
    labelled('Until', inputs.until),
    labelled('Key equals', inputs.key),
    labelled('Key schema', keySchema),
    labelled('Transactions', isolation),
    labelled('Page size', pageSize),
  );
  /** @param {boolean} isOpen */
  const showFurther = (isOpen) => {
    further.hidden = !isOpen;
    more.ariaExpanded = `${isOpen}`;
  };
  const more = button('More options', () => showFurther(Boolean(further.hidden)), { icon: 'sliders', className: 'square' });
  more.title = 'More options';
  const mistake = h('div', { className: 'mistake', role: 'alert' });
  const main = h('div', 'toolbar', tailButton, inputBox('filter', inputs.filter, 'grow'), inputBox('time', inputs.from, 'jump'), partition, schema, more);

  /** @type {Parameters} */
  let shown = {};

  /**
   * @param {Parameters} parameters
   * @param {Destination} topic
   */
  function draw(parameters, { partitions, schemas }) {
    for (const [name, input] of Object.entries(inputs)) if (parameters[name] !== shown[name]) input.value = parameters[name] ?? '';
    if (FURTHER_OPTIONS.some((name) => parameters[name] && !shown[name])) showFurther(true);
    shown = parameters;
    const names = schemas.map(({ name }) => [name]);
    offer(partition, [['', 'All partitions'], ...partitions.map((each) => [`${each.partition}`, `Partition ${each.partition}`])], parameters.partition);
    offer(schema, [['', 'Detect schema'], [RAW, 'No decoding'], ...names], parameters.raw ? RAW : parameters.schema);
    offer(keySchema, [['', 'Detect'], ...names], parameters.keySchema);
    offer(isolation, [['', 'Committed only'], ['uncommitted', 'Also open and aborted']], parameters.isolation);
    offer(pageSize, [['', `${PAGE_SIZE}`], ['1000'], ['5000']], parameters.max);
  }

  /**
   * Shows a problem under the input that caused it, and reports whether there is such an input.
   * @param {Problem | undefined} problem
   */
  function blame(problem) {
    for (const [name, input] of Object.entries(inputs)) input.ariaInvalid = `${name === problem?.parameter}`;
    if (!problem?.parameter || !(problem.parameter in inputs)) {
      fill(mistake);
      return false;
    }
    const search = () => go({ filter: containing(shown.filter ?? '') });
    const isPlainText = problem.parameter === 'filter' && !/^\.|[|(]/.test(shown.filter ?? '');
    refresh(mistake, h('span', 'mono', problem.message), isPlainText && button('Search for this text instead', search, { className: 'small' }));
    return true;
  }

  return { element: h('div', {}, main, further, mistake), draw, blame };
}
