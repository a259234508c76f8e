package topic

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/IBM/sarama"
)

// Partition names one partition of one topic.
type Partition struct {
	Topic string
	ID    int32
}

func (p Partition) String() string { return fmt.Sprintf("partition %d of %q", p.ID, p.Topic) }

func (p Partition) compare(other Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.ID, other.ID))
}

// Positions holds an offset for each partition. A position lies just before the record with that offset.
type Positions map[Partition]int64

// layout is one answer to a metadata request. It is never changed.
type layout struct {
	brokers []*sarama.Broker
	topics  map[string]*sarama.TopicMetadata
	// leaders holds every partition, with its leader's address or "".
	leaders map[Partition]string
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// askLayout asks once about the named topics: all if names is nil, none if it is empty. It creates no topic.
func (c *Client) askLayout(ctx context.Context, names []string) (*layout, error) {
	var failed error
	for _, address := range c.metadataSources() {
		response, err := call(ctx, c, address, (*sarama.Broker).GetMetadata, &sarama.MetadataRequest{Version: 11, Topics: names})
		if err == nil && len(response.Brokers) == 0 {
			err = fmt.Errorf("broker %s knows of no brokers yet", address)
		}
		if err == nil {
			return c.learn(address, response), nil
		}
		if failed = worse(failed, err); !transient(err) || ctx.Err() != nil {
			break
		}
	}
	return nil, failed
}

func (c *Client) metadataSources() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answered == "" {
		return c.config.Bootstrap
	}
	others := slices.Concat(c.config.Bootstrap, c.known)
	rand.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return append([]string{c.answered}, others[:min(len(others), 3)]...)
}

func (c *Client) learn(source string, response *sarama.MetadataResponse) *layout {
	addresses := map[int32]string{}
	for _, broker := range response.Brokers {
		addresses[broker.ID()] = broker.Addr()
	}
	l := &layout{brokers: response.Brokers, topics: map[string]*sarama.TopicMetadata{}, leaders: map[Partition]string{}}
	for _, topic := range response.Topics {
		l.topics[topic.Name] = topic
		for _, partition := range topic.Partitions {
			l.leaders[Partition{topic.Name, partition.ID}] = addresses[partition.Leader]
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answered, c.known = source, slices.Collect(maps.Values(addresses))
	return l
}

// layout is askLayout with retries. Every named topic must exist.
func (c *Client) layout(ctx context.Context, names []string) (l *layout, err error) {
	for _, name := range names {
		if !validName.MatchString(name) {
			return nil, failure(ErrNotFound, "%.260q is not a topic's name, which has up to 249 letters, digits, '.', '_' and '-'", name)
		}
	}
	err = c.retry(ctx, c.config.Patience, func() error {
		if l, err = c.askLayout(ctx, names); err != nil {
			return err
		}
		for _, name := range names {
			switch topic := l.topics[name]; {
			case topic == nil || topic.Err == sarama.ErrUnknownTopicOrPartition || topic.Err == sarama.ErrInvalidTopic:
				existing, _ := c.TopicNames(ctx) // only for a suggestion
				if slices.Contains(existing, name) {
					return fmt.Errorf("the topic %q is still being created", name)
				}
				return notFound("topic", name, existing)
			case topic.Err == sarama.ErrTopicAuthorizationFailed:
				return denied("Describe", "topic", name)
			case len(topic.Partitions) == 0:
				return fmt.Errorf("the topic %q: %w", name, topic.Err)
			}
		}
		return nil
	})
	return l, err
}

func topicsOf(partitions []Partition) []string {
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		names[i] = partition.Topic
	}
	slices.Sort(names)
	return slices.Compact(names)
}
