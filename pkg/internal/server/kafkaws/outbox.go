package kafkaws

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"kubectl-kafka/pkg/internal/server/feed"
	"kubectl-kafka/pkg/record"
)

const outboxBytes = 2 << 20

// outbox holds what a socket has received while Kafka takes the batch before. When it is full, the socket is not read.
type outbox struct {
	room *semaphore.Weighted
	// filled has an item while waiting may hold records.
	filled  chan struct{}
	mu      sync.Mutex
	waiting []record.Record
	size    int64
}

func newOutbox() *outbox {
	return &outbox{room: semaphore.NewWeighted(outboxBytes), filled: make(chan struct{}, 1)}
}

func (o *outbox) add(ctx context.Context, r record.Record) error {
	size := int64(min(feed.Size(&r), outboxBytes))
	if err := o.room.Acquire(ctx, size); err != nil {
		return err
	}
	o.mu.Lock()
	o.waiting, o.size = append(o.waiting, r), o.size+size
	o.mu.Unlock()
	select {
	case o.filled <- struct{}{}:
	default:
	}
	return nil
}

// drain hands over batches in order, until the outbox is closed and empty.
func (o *outbox) drain(send func([]record.Record)) {
	for range o.filled {
		o.mu.Lock()
		records, size := o.waiting, o.size
		o.waiting, o.size = nil, 0
		o.mu.Unlock()
		o.room.Release(size)
		send(records)
	}
}

func (o *outbox) close() { close(o.filled) }
