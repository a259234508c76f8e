// Package deserialiser has a user's own HTTP service decode records, by either of KafkaSnoop's two contracts.
package deserialiser

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"kubectl-kafka/pkg/plugin"
	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/jsontree"
	"kubectl-kafka/plugins/internal/remote"
	"kubectl-kafka/plugins/internal/render"
)

// The formats of a field that the service read.
const (
	// Format is for a service at /api/deserialise, which is sent a whole record as JSON.
	Format = "deserialiser"
	// RawFormat is for a service at any other path, which is sent the bytes of each field.
	RawFormat = "deserialiser-raw"
)

// Config says how to reach the service. Only URL is required.
type Config struct {
	URL     *url.URL
	Client  *http.Client
	Timeout time.Duration
	Log     *slog.Logger
}

type service struct {
	url     string
	remote  remote.Service
	refused sync.Once
	raw     bool
}

// New returns the decoder that calls the service.
func New(config Config) plugin.RecordDecoder {
	return &service{
		url: config.URL.String(),
		raw: !strings.HasSuffix(strings.TrimSuffix(config.URL.Path, "/"), "/api/deserialise"),
		remote: remote.Service{
			Name: "the deserialiser", Client: config.Client, Log: config.Log, MaxAnswer: 64 << 20,
			Timeout: config.Timeout, TimeoutFlag: "--deserialiser-timeout",
			// One record that hangs the service must not cost the others.
			Tolerance: 15,
		},
	}
}

func (s *service) DecodeRecord(ctx context.Context, r *record.Record) {
	var keyErr, valueErr error
	switch {
	case s.raw:
		keyErr, valueErr = s.decodeRaw(ctx, &r.Key), s.decodeRaw(ctx, &r.Value)
	case r.Key.Bytes != nil || r.Value.Bytes != nil:
		valueErr = s.decodeWhole(ctx, r)
		keyErr = valueErr
	}
	if keyErr != nil && !record.IsText(r.Key.Bytes) {
		r.Key.Error = keyErr.Error()
	}
	if valueErr != nil && r.Value.Bytes != nil {
		r.Value.Error = valueErr.Error()
	}
}

func (s *service) post(ctx context.Context, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	// This lets net/http repeat a call on a connection that the service had just closed. It is not sent.
	request.Header["Idempotency-Key"] = nil
	answer, err := s.remote.Do(request)
	if err != nil || answer.OK() {
		return answer.Body, err
	}
	err = fmt.Errorf("the deserialiser answered %v", answer)
	s.refused.Do(func() { s.remote.Warn(err) })
	return nil, err
}

func (s *service) decodeRaw(ctx context.Context, field *record.Field) error {
	if field.Bytes == nil {
		return nil
	}
	body, err := s.post(ctx, "avro/binary", field.Bytes)
	if err != nil {
		return err
	}
	value := jsontext.Value(bytes.Clone(body))
	if !value.IsValid(jsontext.AllowDuplicateNames(true)) || value.Compact() != nil {
		value = render.String(nil, string(body))
	}
	set(field, RawFormat, value)
	field.Verbatim = body
	return nil
}

func (s *service) decodeWhole(ctx context.Context, r *record.Record) error {
	partition, encode := strconv.Itoa(int(r.Partition)), base64.StdEncoding.EncodeToString
	call, err := json.Marshal(map[string]string{"topic": r.Topic, "partition": partition, "key": encode(r.Key.Bytes), "value": encode(r.Value.Bytes)})
	if err != nil {
		return err
	}
	body, err := s.post(ctx, "application/json", call)
	if err != nil {
		return err
	}
	reply, err := jsontree.Parse(body)
	if err != nil {
		return fmt.Errorf("the deserialiser's reply: %w", err)
	}
	if reply.Kind != jsontree.Object {
		return fmt.Errorf("the deserialiser's reply is %v, not an object", reply.Kind)
	}
	extra := jsontree.Value{Kind: jsontree.Object}
	for _, member := range reply.Children {
		switch {
		case member.Name == "key":
			set(&r.Key, Format, member.Append(nil))
		case member.Name == "value":
			set(&r.Value, Format, member.Append(nil))
		case member.Name == "topic" && member.Text == r.Topic, member.Name == "partition" && member.Text == partition:
		default:
			extra.Children = append(extra.Children, member)
		}
	}
	if len(extra.Children) > 0 {
		r.Extra = extra.Append(nil)
	}
	return nil
}

// set keeps a tombstone null, and keeps the bytes when the service says that it made nothing of them.
func set(field *record.Field, format string, json []byte) {
	switch string(json) {
	case "null", `{"schemas":[]}`, `{"payloads":[]}`:
	default:
		if field.Bytes != nil {
			field.Format, field.JSON = format, json
		}
	}
}
