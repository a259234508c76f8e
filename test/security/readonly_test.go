package security

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kubectl-kafka/test/harness"
	"kubectl-kafka/test/rawkafka"
	"kubectl-kafka/test/sandbox"
)

// watchRequests returns a function that lists the APIs which have reached a broker.
func watchRequests(cluster *sandbox.Cluster) func() []string {
	var mutex sync.Mutex
	var names []string
	cluster.Kafka.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		mutex.Lock()
		defer mutex.Unlock()
		names = append(names, kmsg.NameForKey(request.Key()))
		return nil, nil, false
	})
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
}

func produceRequest(acks int16) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Version: 9, Acks: acks, Topics: []kmsg.ProduceRequestTopic{{
		Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{}},
	}}}
}

func TestReadOnlyReadsAndRefusesTheRest(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	cluster.Produce(t, &kgo.Record{Topic: topic, Value: []byte("tea")})
	reached := watchRequests(cluster)
	exposed := expose(t, cluster, "--read-only")
	ctx, client := harness.Context(t), plainClient(t, exposed, kgo.ConsumeTopics(topic))
	admin := kadm.NewClient(client)

	harness.WantText(t, string(client.PollFetches(ctx).Records()[0].Value), "tea")

	produced := client.ProduceSync(ctx, &kgo.Record{Topic: topic}).FirstErr()
	_, deleted := admin.DeleteTopic(ctx, topic)
	_, created := admin.CreateTopic(ctx, 1, 1, nil, "new")
	altered, err := admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: "retention.ms", Value: new("1")}}, topic)
	harness.NoError(t, err)
	got := []error{produced, deleted, created, altered[0].Err}
	want := []error{kerr.ClusterAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.TopicAuthorizationFailed}
	if !slices.EqualFunc(got, want, errors.Is) {
		t.Errorf("got %v, want %v", got, want)
	}
	harness.WantText(t, altered[0].ErrMessage, "--read-only")
	reads := []string{"ApiVersions", "Fetch", "GetTelemetrySubscriptions", "ListOffsets", "Metadata"}
	if others := slices.DeleteFunc(reached(), func(name string) bool { return slices.Contains(reads, name) }); len(others) > 0 || len(reached()) == 0 {
		t.Errorf("the broker got %v", reached())
	}
}

func TestRefusalsWaitTheirTurnOnAConnectionThatStaysUsable(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	reached := watchRequests(cluster)
	exposed := expose(t, cluster, "--read-only")
	conn := rawkafka.Open(t, exposed.BootstrapServers)
	longPoll := rawkafka.FetchAll(topic, 0)
	longPoll.MinBytes, longPoll.MaxWaitMillis = 1, 200

	for _, request := range []kmsg.Request{longPoll, produceRequest(0), produceRequest(-1)} {
		harness.NoError(t, conn.Send(request))
	}
	_, err := conn.Receive(longPoll)
	harness.NoError(t, err)
	refused, err := conn.Receive(produceRequest(-1))
	harness.NoError(t, err)

	if code := refused.(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorCode; code != kerr.TopicAuthorizationFailed.Code {
		t.Errorf("the produce was answered with %d", code)
	}
	listBrokers(t, conn)
	if slices.Contains(reached(), "Produce") {
		t.Error("a produce reached the broker")
	}
}

func TestWriteWithoutAcksIsLoggedAndInternalAPIsClose(t *testing.T) {
	t.Parallel()
	exposed := expose(t, startCluster(t), "--read-only")
	conn := rawkafka.Open(t, exposed.BootstrapServers)

	harness.NoError(t, conn.Send(produceRequest(0)))
	exposed.Stderr.WaitFor("Produce", "--read-only")

	if _, err := conn.Request(&kmsg.ControlledShutdownRequest{Version: 3}); err == nil {
		t.Error("ControlledShutdown was answered")
	}
	exposed.Stderr.WaitFor("ControlledShutdown", "--read-only")
}

func TestLookingAtATopicDoesNotCreateIt(t *testing.T) {
	t.Parallel()
	cluster := sandbox.Start(t, sandbox.Options{Kafka: []kfake.Opt{kfake.AllowAutoTopicCreation()}})
	lookUp := func(exposed *harness.Exposed, version int16) int16 {
		request := &kmsg.MetadataRequest{Version: version, AllowAutoTopicCreation: true, Topics: []kmsg.MetadataRequestTopic{{Topic: new("typo")}}}
		return rawkafka.Ask[*kmsg.MetadataResponse](t, rawkafka.Open(t, exposed.BootstrapServers), request).Topics[0].ErrorCode
	}

	guarded := expose(t, cluster, "--read-only")
	for _, version := range []int16{0, 3, 4, 12} {
		if code := lookUp(guarded, version); code != kerr.UnknownTopicOrPartition.Code {
			t.Errorf("v%d was answered with %d", version, code)
		}
	}
	if code := lookUp(expose(t, cluster), 12); code != 0 {
		t.Errorf("without the guard the topic is not created either (%d), so this test shows nothing", code)
	}
}

func TestOnlyAllowedGroupsCanBeJoined(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	cluster.Produce(t, &kgo.Record{Topic: topic, Value: []byte("tea")})
	byDefault, chosen := expose(t, cluster, "--read-only"), expose(t, cluster, "--read-only", "--allow-group", "dev-*")

	for _, test := range []struct {
		exposed *harness.Exposed
		group   string
		want    error
	}{
		{byDefault, "console-consumer-1", nil},
		{byDefault, "billing", kerr.GroupAuthorizationFailed},
		{chosen, "dev-billing", nil},
		{chosen, "billing", kerr.GroupAuthorizationFailed},
	} {
		client := plainClient(t, test.exposed, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(test.group))
		err := client.PollFetches(harness.Context(t)).Err()
		if err == nil {
			err = client.CommitUncommittedOffsets(harness.Context(t))
		}
		if !errors.Is(err, test.want) {
			t.Errorf("group %s: got %v, want %v", test.group, err, test.want)
		}
	}
	chosen.Stderr.WaitFor("billing", "--allow-group")
	wantFailure(t, exposeCommand(cluster, "--read-only", "--allow-group", "dev-["), "--allow-group")
}
