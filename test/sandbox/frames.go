package sandbox

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxFrame is above any reply that a test asks for, and below the size that TLS or HTTP would be mistaken for.
const maxFrame = 200 << 20

// request is a Kafka request as it arrived, and decoded.
type request struct {
	kmsg.Request
	frame         []byte
	correlationID int32
}

// readFrame returns one message with its size prefix.
func readFrame(r io.Reader) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxFrame {
		return nil, fmt.Errorf("a frame of %d bytes", size)
	}
	frame := append(prefix[:], make([]byte, size)...)
	_, err := io.ReadFull(r, frame[4:])
	return frame, err
}

func readRequest(r io.Reader) (request, error) {
	frame, err := readFrame(r)
	if err != nil {
		return request{}, err
	}
	header := kbin.Reader{Src: frame[4:]}
	key, version, correlationID := header.Int16(), header.Int16(), header.Int32()
	header.NullableString()
	body := kmsg.RequestForKey(key)
	if body == nil {
		return request{}, fmt.Errorf("unknown API key %d", key)
	}
	body.SetVersion(version)
	if body.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	return request{body, frame, correlationID}, body.ReadFrom(header.Src)
}

func (r request) answer(w io.Writer, response kmsg.Response) error {
	frame := kbin.AppendInt32(make([]byte, 4), r.correlationID)
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		frame = append(frame, 0) // no tagged fields
	}
	frame = response.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err := w.Write(frame)
	return err
}
