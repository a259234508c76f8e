package topic

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// listingPatience is short, because a listing is most wanted when part of the cluster is down.
const listingPatience = 2 * time.Second

// Broker is one node that serves clients.
type Broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address"`
	Rack    string `json:"rack,omitempty"`
}

// Topic describes a topic. Records counts offsets, so it includes compacted gaps and transaction markers.
type Topic struct {
	Name       string           `json:"name"`
	Internal   bool             `json:"internal"`
	Records    int64            `json:"records"`
	Partitions []PartitionState `json:"partitions"`
}

// PartitionState describes a partition. The leader and the offsets are -1 when they cannot be known.
type PartitionState struct {
	Partition       int32   `json:"partition"`
	Leader          int32   `json:"leader"`
	Replicas        []int32 `json:"replicas"`
	InSyncReplicas  []int32 `json:"inSyncReplicas"`
	OfflineReplicas []int32 `json:"offlineReplicas,omitempty"`
	StartOffset     int64   `json:"startOffset"`
	EndOffset       int64   `json:"endOffset"`
}

// Brokers lists the brokers by id.
func (c *Client) Brokers(ctx context.Context) ([]Broker, error) {
	l, err := c.layout(ctx, []string{})
	if err != nil {
		return nil, err
	}
	var brokers []Broker
	for _, broker := range l.brokers {
		brokers = append(brokers, Broker{ID: broker.ID(), Address: broker.Addr(), Rack: broker.Rack()})
	}
	slices.SortFunc(brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	return brokers, nil
}

// TopicNames lists the topics' names in order, with one request.
func (c *Client) TopicNames(ctx context.Context) ([]string, error) {
	l, err := c.layout(ctx, nil)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(l.topics)), nil
}

// Require fails unless the topics exist.
func (c *Client) Require(ctx context.Context, names ...string) error {
	_, err := c.layout(ctx, append([]string{}, names...))
	return err
}

// Topics describes the named topics, or all, in order of name.
func (c *Client) Topics(ctx context.Context, names ...string) ([]Topic, error) {
	if len(names) == 0 {
		names = nil
	}
	l, err := c.layout(ctx, names)
	if err != nil {
		return nil, err
	}
	partitions := slices.Collect(maps.Keys(l.leaders))
	starts, err := c.reachableOffsets(ctx, l, partitions, sarama.OffsetOldest)
	if err != nil {
		return nil, err
	}
	ends, err := c.reachableOffsets(ctx, l, slices.Collect(maps.Keys(starts)), sarama.OffsetNewest)
	if err != nil {
		return nil, err
	}
	topics := make([]Topic, 0, len(l.topics))
	for _, name := range slices.Sorted(maps.Keys(l.topics)) {
		topic := Topic{Name: name, Internal: l.topics[name].IsInternal, Partitions: []PartitionState{}}
		for _, p := range l.topics[name].Partitions {
			state := PartitionState{
				Partition: p.ID, Leader: p.Leader, StartOffset: -1, EndOffset: -1, OfflineReplicas: p.OfflineReplicas,
				Replicas: append([]int32{}, p.Replicas...), InSyncReplicas: append([]int32{}, p.Isr...),
			}
			if end, known := ends[Partition{name, p.ID}]; known {
				state.StartOffset, state.EndOffset = starts[Partition{name, p.ID}], end
			}
			topic.Records += state.EndOffset - state.StartOffset
			topic.Partitions = append(topic.Partitions, state)
		}
		slices.SortFunc(topic.Partitions, func(a, b PartitionState) int { return cmp.Compare(a.Partition, b.Partition) })
		topics = append(topics, topic)
	}
	return topics, nil
}

// reachableOffsets leaves out the partitions whose leader is missing or does not answer.
func (c *Client) reachableOffsets(ctx context.Context, l *layout, partitions []Partition, at int64) (Positions, error) {
	partitions = slices.DeleteFunc(partitions, func(p Partition) bool { return l.leaders[p] == "" })
	found, err := c.offsets(ctx, l, partitions, offsetQuery{at, true}, listingPatience)
	if err != nil && len(found) > 0 && transient(err) {
		err = ctx.Err()
	}
	return found, err
}
