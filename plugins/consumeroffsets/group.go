package consumeroffsets

import "github.com/twmb/franz-go/pkg/kmsg"

type group struct {
	ProtocolType string   `json:"protocolType"`
	Generation   int32    `json:"generation"`
	Protocol     *string  `json:"protocol"`
	Leader       *string  `json:"leader"`
	StateTime    string   `json:"stateTime,omitempty"`
	Members      []member `json:"members"`
}

type member struct {
	ID                 string  `json:"id"`
	InstanceID         *string `json:"instanceId,omitempty"`
	ClientID           string  `json:"clientId"`
	Host               string  `json:"host"`
	RebalanceTimeoutMs int32   `json:"rebalanceTimeoutMs"`
	SessionTimeoutMs   int32   `json:"sessionTimeoutMs"`
	// Subscription and Assignment are topics and partitions for consumers, and bytes for any other protocol.
	Subscription any `json:"subscription"`
	Assignment   any `json:"assignment"`
}

func readGroupKey(data []byte) (any, error) {
	var key kmsg.GroupMetadataKey
	err := key.ReadFrom(data)
	return map[string]string{"group": key.Group}, err
}

func readGroup(data []byte) (any, error) {
	var value kmsg.GroupMetadataValue
	if err := value.ReadFrom(data); err != nil {
		return nil, err
	}
	g := group{value.ProtocolType, value.Generation, value.Protocol, value.Leader, timestamp(value.CurrentStateTimestamp), []member{}}
	for _, stored := range value.Members {
		m := member{
			stored.MemberID, stored.InstanceID, stored.ClientID, stored.ClientHost,
			stored.RebalanceTimeoutMillis, stored.SessionTimeoutMillis, stored.Subscription, stored.Assignment,
		}
		if value.ProtocolType == "consumer" {
			m.readConsumer(stored)
		}
		g.Members = append(g.Members, m)
	}
	return g, nil
}

func (m *member) readConsumer(stored kmsg.GroupMetadataValueMember) {
	var subscription kmsg.ConsumerMemberMetadata
	if subscription.ReadFrom(stored.Subscription) == nil {
		m.Subscription = append([]string{}, subscription.Topics...)
	}
	var assignment kmsg.ConsumerMemberAssignment
	if assignment.ReadFrom(stored.Assignment) == nil {
		partitions := map[string][]int32{}
		for _, topic := range assignment.Topics {
			partitions[topic.Topic] = append([]int32{}, topic.Partitions...)
		}
		m.Assignment = partitions
	}
}
