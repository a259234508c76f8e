package native

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math"
	"testing"

	"kubectl-kafka/pkg/internal/topic"
)

func TestACursorFitsOnlyItsOwnTopicAndText(t *testing.T) {
	positions := topic.Positions{{Topic: "orders", ID: 0}: 0, {Topic: "orders", ID: math.MaxInt32}: math.MaxInt64}
	cursor := formatCursor("orders", positions)
	if got, err := parseCursor("orders", cursor); err != nil || !maps.Equal(got, positions) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := parseCursor("refunds", cursor); err == nil {
		t.Error("another topic took the cursor")
	}
	for length := range len(cursor) {
		if _, err := parseCursor("orders", cursor[:length]); err == nil {
			t.Errorf("the cursor was taken when cut to %d characters", length)
		}
	}
}

func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"", "\x00\x29", "\x00", "\x01\xff", "\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, pairs []byte) {
		// A true checksum lets the input reach the varints.
		packed := append([]byte{cursorVersion}, pairs...)
		packed = binary.BigEndian.AppendUint32(packed, cursorChecksum("orders", packed))
		positions, err := parseCursor("orders", base64.RawURLEncoding.EncodeToString(packed))
		if err != nil {
			return
		}
		for partition, offset := range positions {
			if partition.ID < 0 || offset < 0 {
				t.Errorf("%q gave %v at %d", pairs, partition, offset)
			}
		}
		if again, err := parseCursor("orders", formatCursor("orders", positions)); err != nil || !maps.Equal(again, positions) {
			t.Errorf("%v came back as %v, %v", positions, again, err)
		}
	})
}
