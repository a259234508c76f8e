// Usage: node kafkajs-round-trip.js BOOTSTRAP TOPIC GROUP VALUE...
// Writes an aborted transaction, then the values in a committed one, and prints what a group reads.
// Every timeout is kafkajs's own default.
const { Kafka, Partitioners, logLevel } = require("kafkajs");

const [bootstrap, topic, groupId, ...values] = process.argv.slice(2);
const kafka = new Kafka({
  brokers: [bootstrap],
  logLevel: logLevel.WARN,
  logCreator: () => (entry) => console.error(JSON.stringify(entry.log)),
});

/**
 * Sends to one broker at a time: when kafkajs retries a send to several, it repeats those still on their way.
 * @param {import("kafkajs").Transaction} transaction
 * @param {string[]} texts
 */
async function spread(transaction, texts) {
  for (const [index, value] of texts.entries()) {
    await transaction.send({ topic, messages: [{ value, partition: index % 3 }] });
  }
}

async function produce() {
  const producer = kafka.producer({
    transactionalId: groupId,
    idempotent: true,
    maxInFlightRequests: 1,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  const aborted = await producer.transaction();
  await spread(aborted, ["aborted", "aborted", "aborted"]);
  await aborted.abort();
  const committed = await producer.transaction();
  await spread(committed, values);
  await committed.commit();
  await producer.disconnect();
}

async function consume() {
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 100 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  let missing = values.length;
  await new Promise((resolve, reject) => {
    const eachMessage = async ({ message }) => {
      console.log(String(message.value));
      if (--missing === 0) resolve(undefined);
    };
    consumer.run({ eachMessage }).catch(reject);
  });
  await consumer.disconnect();
}

produce().then(consume);
