package topic

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

// offsetQuery asks for sarama.OffsetOldest, sarama.OffsetNewest, or the first offset at or after a time in
// milliseconds, which is -1 when no record is that late.
type offsetQuery struct {
	at          int64
	uncommitted bool
}

// offsets asks each leader once, and follows leaders that move. With an error it returns what it did learn.
func (c *Client) offsets(ctx context.Context, l *layout, partitions []Partition, query offsetQuery, patience time.Duration) (Positions, error) {
	found := make(Positions, len(partitions))
	missing := slices.Clone(partitions)
	err := c.retry(ctx, patience, func() (err error) {
		if l == nil {
			if l, err = c.askLayout(ctx, topicsOf(missing)); err != nil {
				return err
			}
		}
		err = c.askOffsets(ctx, l, missing, query, found)
		missing = slices.DeleteFunc(missing, func(p Partition) bool { _, ok := found[p]; return ok })
		l = nil
		return err
	})
	return found, err
}

func (c *Client) askOffsets(ctx context.Context, l *layout, partitions []Partition, query offsetQuery, found Positions) error {
	byLeader := map[string][]Partition{}
	for _, partition := range partitions {
		byLeader[l.leaders[partition]] = append(byLeader[l.leaders[partition]], partition)
	}
	var mu sync.Mutex
	return forEach(byLeader, func(leader string, partitions []Partition) error {
		if leader == "" {
			return partitionError(sarama.ErrLeaderNotAvailable, "Describe", partitions[0])
		}
		request := &sarama.OffsetRequest{Version: 6, IsolationLevel: isolation(query.uncommitted)}
		for _, partition := range partitions {
			request.AddBlock(partition.Topic, partition.ID, query.at, 1)
		}
		response, err := call(ctx, c, leader, (*sarama.Broker).GetAvailableOffsets, request)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for _, partition := range partitions {
			switch block := response.GetBlock(partition.Topic, partition.ID); {
			case block == nil:
				err = worse(err, partitionError(sarama.ErrUnknownTopicOrPartition, "Describe", partition))
			case block.Err != sarama.ErrNoError:
				err = worse(err, partitionError(block.Err, "Describe", partition))
			default:
				found[partition] = block.Offset
			}
		}
		return err
	})
}

func isolation(uncommitted bool) sarama.IsolationLevel {
	if uncommitted {
		return sarama.ReadUncommitted
	}
	return sarama.ReadCommitted
}
