package conf

import (
	"maps"
	"slices"
	"strings"
)

const bootstrapServers = "bootstrap.servers"

// renamedKeys maps the keys of Kafka 0.8's clients to today's.
var renamedKeys = map[string]string{
	"auto.commit.enable":           "enable.auto.commit",
	"fetch.message.max.bytes":      "max.partition.fetch.bytes",
	"fetch.wait.max.ms":            "fetch.max.wait.ms",
	"metadata.broker.list":         bootstrapServers,
	"zookeeper.session.timeout.ms": "session.timeout.ms",
}

var (
	renamedOffsetResets = map[string]string{"smallest": "earliest", "largest": "latest"}
	// inertKeys never had an effect in kafka-websocket, although its own files set some of them.
	inertKeys    = []string{"serializer.class", "key.serializer.class", "key.serializer", "value.serializer", "key.deserializer", "value.deserializer"}
	obsoleteKeys = []string{"producer.type", "offsets.storage", "dual.commit.enabled"}
)

// readClients merges both files, because one connection to Kafka serves both directions.
func (d *Dir) readClients(consumer, producer map[string]string) {
	d.Client = d.modernise("consumer.properties", consumer)
	producer = d.modernise("producer.properties", producer)
	for _, key := range slices.Sorted(maps.Keys(producer)) {
		if value, inBoth := d.Client[key]; inBoth && value != producer[key] {
			d.warnf("%s differs between consumer.properties and producer.properties; the producer's is used for both", key)
		}
		d.Client[key] = producer[key]
	}
}

func (d *Dir) modernise(file string, old map[string]string) map[string]string {
	modern := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		value := old[key]
		newKey, isRenamed := renamedKeys[key]
		switch {
		case isRenamed:
			if _, alsoUnderNewName := old[newKey]; !alsoUnderNewName {
				modern[newKey] = value
			}
		case key == "auto.offset.reset" && renamedOffsetResets[value] != "":
			modern[key] = renamedOffsetResets[value]
		case key == "acks" || key == "request.required.acks":
			if value != "all" && value != "-1" {
				d.warnf("%s: %s=%s is ignored; writes are always idempotent, with acks=all", file, key, value)
			}
		case key == "zookeeper.connect":
			d.warnf("%s: zookeeper.connect is ignored; brokers are found through %s", file, bootstrapServers)
		case strings.HasPrefix(key, "zookeeper.") || slices.Contains(obsoleteKeys, key):
			d.warnf("%s: %s has no equivalent in today's Kafka and is ignored", file, key)
		case slices.Contains(inertKeys, key):
		case key == "group.id":
			// It only named generated groups, and a socket without a group needs none here.
		default:
			modern[key] = value
		}
	}
	return modern
}
