package native

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"kubectl-kafka/pkg/internal/topic"
)

// cursorVersion leads every cursor, because clients keep them in links and files across releases.
const cursorVersion = 1

var errBadCursor = errors.New("this is not a cursor of this topic; pass one back exactly as it was given")

// formatCursor packs the version, then each partition and its offset as varints, then a checksum of those and the topic.
func formatCursor(topicName string, positions topic.Positions) string {
	packed := []byte{cursorVersion}
	for _, partition := range slices.SortedFunc(maps.Keys(positions), byID) {
		packed = binary.AppendUvarint(packed, uint64(partition.ID))
		packed = binary.AppendUvarint(packed, uint64(positions[partition]))
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(packed, cursorChecksum(topicName, packed)))
}

func parseCursor(topicName, cursor string) (topic.Positions, error) {
	packed, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || len(packed) < 1+crc32.Size || packed[0] != cursorVersion {
		return nil, errBadCursor
	}
	packed, checksum := packed[:len(packed)-crc32.Size], packed[len(packed)-crc32.Size:]
	if binary.BigEndian.Uint32(checksum) != cursorChecksum(topicName, packed) {
		return nil, errBadCursor
	}
	positions := topic.Positions{}
	for rest := packed[1:]; len(rest) > 0; {
		partition, partitionSize := binary.Uvarint(rest)
		offset, offsetSize := binary.Uvarint(rest[max(partitionSize, 0):])
		if partitionSize <= 0 || offsetSize <= 0 || partition > math.MaxInt32 || offset > math.MaxInt64 {
			return nil, errBadCursor
		}
		positions[topic.Partition{Topic: topicName, ID: int32(partition)}], rest = int64(offset), rest[partitionSize+offsetSize:]
	}
	return positions, nil
}

func cursorChecksum(topicName string, packed []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(topicName)), crc32.IEEETable, packed)
}

func byID(a, b topic.Partition) int { return cmp.Compare(a.ID, b.ID) }

// distance counts the offsets between two places.
func distance(from, to topic.Positions) (offsets int64) {
	for partition, end := range to {
		offsets += max(end-from[partition], 0)
	}
	return offsets
}
