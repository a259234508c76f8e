package protobuf

import (
	"fmt"
	"path"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"kubectl-kafka/plugins/internal/render"
)

// Encode implements schema.Schema. It also takes Protobuf's own JSON. An unknown field is an error.
func (m *Message) Encode(json []byte) ([]byte, error) {
	message := dynamicpb.NewMessage(m.descriptor)
	options := protojson.UnmarshalOptions{Resolver: resolver{set: m.set}, RecursionLimit: render.MaxDepth}
	if err := options.Unmarshal(json, message); err != nil {
		return nil, fmt.Errorf("not a %s: %s", m.Name(), strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
	}
	// Appending keeps a message of defaults empty rather than nil, which would be a tombstone.
	return proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte{}, message)
}

// resolver finds the type in an Any. The nil Types answers that there are no extensions.
type resolver struct {
	*protoregistry.Types
	set *set
}

func (r resolver) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if m := r.set.byName[protoreflect.FullName(path.Base(url))]; m != nil {
		return dynamicpb.NewMessageType(m.descriptor), nil
	}
	return nil, protoregistry.NotFound
}
