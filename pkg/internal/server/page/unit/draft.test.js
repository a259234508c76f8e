import assert from 'node:assert/strict';
import { test } from 'node:test';
import { emptyDraft, encodeDraft } from '../assets/records/draft.js';

const withValue = (format, text, schema = '') => encodeDraft({ ...emptyDraft(), value: { format, text, schema } });

test('a tombstone, an empty value and the word null are three things', () => {
  assert.equal(withValue('null', 'left over').json, '{"key":null,"value":null,"headers":[]}');
  assert.equal(withValue('text', '').json, '{"key":null,"value":"","valueFormat":"text","headers":[]}');
  assert.equal(withValue('json', ' null ').json, '{"key":null,"value":"null","valueFormat":"text","headers":[]}');
  assert.equal(withValue('text', 'null').json, '{"key":null,"value":"null","valueFormat":"text","headers":[]}');
});

test('JSON cannot add members to the record around it', () => {
  assert.throws(() => withValue('json', '1,"partition":3'), /The value is not JSON/);
});

test('a schema or subject becomes the parameter of its side', () => {
  const draft = { ...emptyDraft(), key: { format: 'subject', text: '1', schema: 'orders-key' }, value: { format: 'schema', text: '{}', schema: 'shop.Order' } };
  assert.deepEqual(encodeDraft(draft).encoding, { keySubject: 'orders-key', schema: 'shop.Order' });
  assert.throws(() => withValue('subject', '{}'), /Name the subject/);
});
