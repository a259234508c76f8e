package avrocontainer

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"kubectl-kafka/plugins/internal/render"
)

// maxZstdWindow is what levels up to 19 need.
const maxZstdWindow = 8 << 20

func inflate(codec string, packed []byte, limit int) ([]byte, error) {
	var stream io.Reader
	switch codec {
	case "", "null":
		return packed, nil
	case "snappy":
		return inflateSnappy(packed, limit)
	case "deflate":
		stream = flate.NewReader(bytes.NewReader(packed))
	case "bzip2":
		stream = bzip2.NewReader(bytes.NewReader(packed))
	case "zstandard":
		reader, err := zstd.NewReader(bytes.NewReader(packed),
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(limit, maxZstdWindow))))
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		stream = reader
	default:
		return nil, fmt.Errorf("its codec %.40q is none of null, deflate, snappy, zstandard and bzip2", codec)
	}
	data, err := io.ReadAll(io.LimitReader(stream, int64(limit)+1))
	if len(data) > limit {
		return nil, render.ErrTooLarge
	}
	return data, err
}

func inflateSnappy(packed []byte, limit int) ([]byte, error) {
	end := max(0, len(packed)-crc32.Size)
	size, err := snappy.DecodedLen(packed[:end])
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, render.ErrTooLarge
	}
	data, err := snappy.Decode(nil, packed[:end])
	if err == nil && crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(packed[end:]) {
		return nil, errors.New("a block's checksum is wrong")
	}
	return data, err
}
