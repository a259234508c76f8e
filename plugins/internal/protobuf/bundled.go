package protobuf

import (
	"fmt"
	"path"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/bufbuild/protocompile" // It registers the files that come with protoc.
)

var wellKnownFiles = []string{
	"google/protobuf/any.proto", "google/protobuf/duration.proto", "google/protobuf/empty.proto",
	"google/protobuf/field_mask.proto", "google/protobuf/struct.proto", "google/protobuf/timestamp.proto",
	"google/protobuf/wrappers.proto",
}

// standardFile returns a file that comes with protoc, or nil.
func standardFile(name string) protoreflect.FileDescriptor {
	if !strings.HasPrefix(name, "google/protobuf/") {
		return nil
	}
	file, err := protoregistry.GlobalFiles.FindFileByPath(name)
	if err != nil {
		return nil
	}
	return file
}

// bundledDeclarations are the types that registries' clients carry with them, and so do not register.
var bundledDeclarations = map[string]string{
	"confluent/type/decimal.proto": `message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"google/type/date.proto":       `message Date { int32 year = 1; int32 month = 2; int32 day = 3; }`,
	"google/type/timeofday.proto":  `message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }`,
	"google/type/money.proto":      `message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }`,
	"google/type/decimal.proto":    `message Decimal { string value = 1; }`,
	"google/type/fraction.proto":   `message Fraction { int64 numerator = 1; int64 denominator = 2; }`,
	"google/type/latlng.proto":     `message LatLng { double latitude = 1; double longitude = 2; }`,
	"google/type/interval.proto": `import "google/protobuf/timestamp.proto";
		message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }`,
	"google/type/dayofweek.proto": `enum DayOfWeek { DAY_OF_WEEK_UNSPECIFIED = 0;
		MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3; THURSDAY = 4; FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }`,
	"google/type/datetime.proto": `import "google/protobuf/duration.proto";
		message TimeZone { string id = 1; string version = 2; }
		message DateTime {
			int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5; int32 seconds = 6; int32 nanos = 7;
			oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
		}`,
}

func (s *set) bundledFile(name string) *File {
	if declarations, known := bundledDeclarations[name]; known && s.bundled[name] == nil {
		text := fmt.Appendf(nil, `syntax = "proto3"; package %s; %s`, strings.ReplaceAll(path.Dir(name), "/", "."), declarations)
		file, err := Parse(name, text)
		if err != nil {
			file = &File{Err: err}
		}
		s.bundled[name] = file
	}
	return s.bundled[name]
}
