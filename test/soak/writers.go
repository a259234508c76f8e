package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"kubectl-kafka/test/harness"
)

// writer is one way into the topic.
type writer interface {
	// write sends one record to each partition. It need not wait for their acknowledgement.
	write(round []value)
	// finish returns once all that was written is acknowledged.
	finish()
}

// clientWriter is an idempotent franz-go producer behind the ports of expose.
type clientWriter struct {
	*run
	client *kgo.Client
}

func (r *run) newClientWriter() writer {
	return clientWriter{r, r.newClient(r.throughExpose(), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0),
		kgo.ProducerBatchCompression(kgo.NoCompression()))}
}

func (w clientWriter) write(round []value) {
	for _, v := range round {
		w.client.Produce(w.t.Context(), &kgo.Record{Topic: w.Topic, Partition: v.Partition, Value: encode(v)}, func(record *kgo.Record, err error) {
			if err != nil {
				w.ledger.violate("%+v could not be produced: %v", v.mark, err)
				return
			}
			w.ledger.acknowledge(v.mark, record.Offset)
		})
	}
}

func (w clientWriter) finish() {
	defer w.client.Close()
	if err := w.client.Flush(harness.Context(w.t)); err != nil {
		w.ledger.violate("a producer was left with records: %v", err)
	}
}

// commandWriter feeds the produce command, whose only acknowledgement is the count that it prints at its end.
type commandWriter struct {
	*run
	process *harness.Process
	stdin   *os.File
	written []mark
}

func (r *run) newCommandWriter() writer {
	source, stdin, err := os.Pipe()
	r.check(err)
	defer source.Close()
	return &commandWriter{run: r, stdin: stdin, process: r.start(source, "produce", r.Topic, "--input", "json", "--keep-partition")}
}

func (w *commandWriter) write(round []value) {
	for _, v := range round {
		w.written = append(w.written, v.mark)
	}
	_, _ = w.stdin.Write(jsonLines(round)) // fails only if the process has exited, which every wait looks for
}

func (w *commandWriter) finish() {
	w.check(w.stdin.Close())
	status, want := w.process.Wait(), fmt.Sprintf("\n%d records written", len(w.written))
	if status != 0 || !strings.Contains("\n"+w.process.Stderr.String(), want) {
		w.ledger.violate("produce was given %d records, and ended with status %d", len(w.written), status)
	}
	for _, m := range w.written {
		w.ledger.acknowledge(m, unknownOffset)
	}
}

// postWriter publishes through the server's native API.
type postWriter struct{ *run }

func (w postWriter) write(round []value) {
	body, err := w.request(http.MethodPost, "/api/v1/topics/"+w.Topic+"/records", bytes.NewReader(jsonLines(round)))
	var answer struct{ Results []struct{ Offset int64 } }
	if err != nil || json.Unmarshal(body, &answer) != nil || len(answer.Results) != len(round) {
		w.ledger.violate("%+v could not be posted: %v %s", round[0].mark, err, body)
		return
	}
	for i, result := range answer.Results {
		w.ledger.acknowledge(round[i].mark, result.Offset)
	}
}

func (postWriter) finish() {}

func jsonLines(round []value) (lines []byte) {
	for _, v := range round {
		lines = fmt.Appendf(lines, `{"partition":%d,"value":%s}`+"\n", v.Partition, encode(v))
	}
	return lines
}

// startWriters returns a function that stops them, once all that they sent is acknowledged.
func (r *run) startWriters() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var writing sync.WaitGroup
	r.t.Cleanup(writing.Wait)
	writers := map[string]writer{
		"producer 1": r.newClientWriter(), "producer 2": r.newClientWriter(), "produce": r.newCommandWriter(), "POST": postWriter{r},
	}
	for name, w := range writers {
		w.write(r.nextRound(name)) // so that the ledger knows every stream
		writing.Go(func() {
			for pause(ctx, writePeriod) {
				w.write(r.nextRound(name))
			}
		})
	}
	return func() {
		cancel()
		writing.Wait()
		for _, w := range writers {
			w.finish()
		}
	}
}

func (r *run) nextRound(writer string) (round []value) {
	for partition := range int32(Partitions) {
		size := 0
		if r.largeRecordsDue.Add(-1) >= 0 {
			size = largeRecordBytes
		}
		round = append(round, newValue(r.ledger.nextMark(stream{writer, partition}), size))
	}
	return round
}
