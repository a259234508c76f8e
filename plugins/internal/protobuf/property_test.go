package protobuf

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Both flags exist, and the command line can still override them.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

var (
	keyTypes   = strings.Fields("int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string")
	valueTypes = append(strings.Fields("M0 M1 E float double bytes google.protobuf.Int64Value google.protobuf.BytesValue"), keyTypes...)
)

func drawFile(t *rapid.T) string {
	text := `syntax = "proto3"; import "google/protobuf/wrappers.proto"; enum E { A = 0; B = 1; }`
	for message := range 2 {
		var fields, choices string
		for i, number := range rapid.SliceOfNDistinct(rapid.IntRange(1, 3000), 1, 8, rapid.ID).Draw(t, "numbers") {
			typeName, rest := rapid.SampledFrom(valueTypes).Draw(t, "type"), fmt.Sprintf(" field_%d = %d;", i, number)
			switch label := rapid.SampledFrom([]string{"", "optional ", "repeated ", "map", "oneof"}).Draw(t, "label"); label {
			case "map":
				fields += "map<" + rapid.SampledFrom(keyTypes).Draw(t, "key") + "," + typeName + ">" + rest
			case "oneof":
				choices += typeName + rest
			default:
				fields += label + typeName + rest
			}
		}
		if choices != "" {
			fields += "oneof choice {" + choices + "}"
		}
		text += fmt.Sprintf("message M%d { %s }", message, fields)
	}
	return text
}

func drawMessage(t *rapid.T, descriptor protoreflect.MessageDescriptor, depth int) *dynamicpb.Message {
	message := dynamicpb.NewMessage(descriptor)
	for i := 0; depth > 0 && i < descriptor.Fields().Len(); i++ {
		field := descriptor.Fields().Get(i)
		for range rapid.IntRange(0, 2).Draw(t, "count") {
			switch {
			case field.IsMap():
				message.Mutable(field).Map().Set(drawValue(t, field.MapKey(), depth).MapKey(), drawValue(t, field.MapValue(), depth))
			case field.IsList():
				message.Mutable(field).List().Append(drawValue(t, field, depth))
			default:
				message.Set(field, drawValue(t, field, depth))
			}
		}
	}
	return message
}

func drawValue(t *rapid.T, field protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	if field.Message() != nil {
		return protoreflect.ValueOfMessage(drawMessage(t, field.Message(), depth-1))
	}
	if field.Enum() != nil {
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(rapid.Int32Range(-1, 2).Draw(t, "enum")))
	}
	generators := map[string]*rapid.Generator[any]{
		"int32": rapid.Int32().AsAny(), "int64": rapid.Int64().AsAny(), "uint32": rapid.Uint32().AsAny(), "uint64": rapid.Uint64().AsAny(),
		"bool": rapid.Bool().AsAny(), "string": rapid.String().AsAny(), "bytes": rapid.SliceOf(rapid.Byte()).AsAny(),
		"float": rapid.Float32().AsAny(), "double": rapid.Float64().AsAny(),
	}
	goType := strings.NewReplacer("sint", "int", "sfixed", "int", "fixed", "uint").Replace(field.Kind().String())
	return protoreflect.ValueOf(generators[goType].Draw(t, goType))
}

func encodesTo(message *Message, shown []byte, want proto.Message) error {
	encoded, err := message.Encode(shown)
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	got := dynamicpb.NewMessage(message.descriptor)
	if err := proto.Unmarshal(encoded, got); err != nil {
		return err
	}
	if !proto.Equal(got, want) {
		return fmt.Errorf("%s encodes to %v, want %v", shown, got, want)
	}
	return nil
}

// The data is two messages joined, which Protobuf defines as their merge.
func TestWhatIsPrintedEncodesToTheSameValue(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		text := drawFile(rt)
		message := link(t, "a.proto", text).Named("M0")
		var data []byte
		for range 2 {
			var err error
			if data, err = (proto.MarshalOptions{}).MarshalAppend(data, drawMessage(rt, message.descriptor, 3)); err != nil {
				rt.Fatal(err)
			}
		}
		want := dynamicpb.NewMessage(message.descriptor)
		if err := proto.Unmarshal(data, want); err != nil {
			rt.Fatal(err)
		}
		if err := encodesTo(message, message.Guess(data), want); err != nil {
			rt.Fatalf("%s: %x: %v", text, data, err)
		}
	})
}
