package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	ordersTopic   = "orders"
	paymentsTopic = "payments"
	logTopic      = "shop-log"
	// missingTopic does not exist, so that the traffic shows what a failing client looks like.
	missingTopic = "refunds"
)

var catalogue = []struct {
	item  string
	cents int
}{{"tea", 350}, {"coffee", 890}, {"kettle", 3499}, {"mug", 725}, {"grinder", 5900}}

type order struct {
	ID       int     `json:"id"`
	Item     string  `json:"item"`
	Quantity int     `json:"quantity"`
	Total    float64 `json:"total"`
}

// shop is two ordinary Kafka clients: checkout writes orders, and billing turns them into payments.
type shop struct {
	checkout, billing *kgo.Client
	stop              context.CancelFunc
	running           sync.WaitGroup
}

func openShop(ctx context.Context, bootstrap string) (*shop, error) {
	ctx, stop := context.WithCancel(ctx)
	s := &shop{stop: stop}
	var err error
	if s.checkout, err = kgo.NewClient(kgo.WithContext(ctx), kgo.SeedBrokers(bootstrap), kgo.ClientID("checkout")); err != nil {
		return nil, err
	}
	s.billing, err = kgo.NewClient(kgo.WithContext(ctx), kgo.SeedBrokers(bootstrap), kgo.ClientID("billing"),
		kgo.ConsumerGroup("billing"), kgo.ConsumeTopics(ordersTopic), kgo.UnknownTopicRetries(1))
	if err != nil {
		s.checkout.Close()
		return nil, err
	}
	s.running.Go(func() { s.takeOrders(ctx) })
	s.running.Go(func() { s.bill(ctx) })
	return s, nil
}

func (s *shop) close() {
	s.stop()
	s.running.Wait()
	s.checkout.Close()
	s.billing.Close()
}

func (s *shop) takeOrders(ctx context.Context) {
	const backlog = 30 // so that there is something to look at from the start
	for id := 1; ; id++ {
		product, quantity := catalogue[rand.IntN(len(catalogue))], 1+rand.IntN(3)
		value, _ := json.Marshal(order{id, product.item, quantity, float64(product.cents*quantity) / 100}) // plain fields
		s.checkout.Produce(ctx, &kgo.Record{
			Topic: ordersTopic, Key: fmt.Appendf(nil, "customer-%d", 1+rand.IntN(20)), Value: value,
			Headers: []kgo.RecordHeader{{Key: "channel", Value: []byte([]string{"web", "app"}[id%2])}},
		}, nil)
		if id < backlog {
			continue
		}
		select {
		case <-time.After(700 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}

func (s *shop) bill(ctx context.Context) {
	for ctx.Err() == nil {
		s.billing.PollFetches(ctx).EachRecord(func(record *kgo.Record) {
			send := func(topic, format string, args ...any) {
				s.billing.Produce(ctx, &kgo.Record{Topic: topic, Key: record.Key, Value: fmt.Appendf(nil, format, args...)}, nil)
			}
			var o order
			if err := json.Unmarshal(record.Value, &o); err != nil {
				send(logTopic, "offset %d of partition %d is not an order: %v", record.Offset, record.Partition, err)
				return
			}
			send(paymentsTopic, `{"order":%d,"amount":%.2f,"currency":"EUR"}`, o.ID, o.Total)
			send(logTopic, "billed order %d for %s", o.ID, o.Item)
			if o.ID%25 == 0 {
				send(missingTopic, `{"order":%d}`, o.ID)
			}
		})
	}
}
