// Package registry decodes and encodes with the schemas of a Confluent or an Apicurio registry.
package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"kubectl-kafka/pkg/record"
	"kubectl-kafka/plugins/internal/remote"
)

const (
	cacheSize = 10_000
	// missLifetime is how soon a schema that was registered late is found.
	missLifetime = 30 * time.Second
	// Binary data that merely looks framed must not flood the registry with look-ups.
	missBurst, missesPerSecond = 100, 10
	parallelLookups            = 8
)

// Config says how to reach a registry. Only URL is required.
type Config struct {
	// URL ends in /apis/registry/v2 or v3 for Apicurio's own API. With no such path, the API is detected.
	URL *url.URL
	// IDs is "global" or "content": what a number in a prefix means to Apicurio. Empty follows its clients.
	IDs string
	// Framing is "id4", "id8" or "headers": where an Encoder puts the id. Empty follows the registry's clients.
	Framing string

	Client *http.Client
	// Authorize adds the login to a request.
	Authorize func(*http.Request) error
	Timeout   time.Duration
	Log       *slog.Logger
}

// Registry is a plugin.Decoder. It is safe for concurrent use.
type Registry struct {
	service remote.Service
	ids     idKind
	framing string
	// confluentURL is where Confluent's routes are, and rootURL is what precedes Apicurio's /apis.
	confluentURL, rootURL string
	// api is unknown until the URL or an answer tells.
	api     atomic.Int32
	refused sync.Once

	schemas    *lru.Cache[schemaID, *registered]
	misses     *lru.Cache[schemaID, miss]
	references *lru.Cache[string, *document]
	lookups    singleflight.Group
	missLimits map[missClass]*rate.Limiter
}

type miss struct {
	err     error
	expires time.Time
}

// missClass keeps a flood of false ids of one class from delaying true ids of another.
type missClass struct {
	side   *side
	isGUID bool
}

var apiPath = regexp.MustCompile(`/apis/(?:registry/(v[23])|ccompat/v\d+)$`)

// New checks config. The registry is first called when a record needs it.
func New(config Config) (*Registry, error) {
	ids, known := map[string]idKind{"": "", "global": globalID, "content": contentID}[config.IDs]
	if !known {
		return nil, fmt.Errorf("--registry-ids is global or content, not %q", config.IDs)
	}
	if !slices.Contains([]string{"", framingID4, framingID8, framingHeaders}, config.Framing) {
		return nil, fmt.Errorf("--registry-framing is id4, id8 or headers, not %q", config.Framing)
	}
	base := strings.TrimRight(config.URL.String(), "/")
	r := &Registry{
		ids: ids, framing: config.Framing, confluentURL: base, rootURL: apiPath.ReplaceAllString(base, ""),
		schemas: newCache[schemaID, *registered](), misses: newCache[schemaID, miss](), references: newCache[string, *document](),
		missLimits: map[missClass]*rate.Limiter{},
		service: remote.Service{
			Name: "the registry", Client: config.Client, Authorize: config.Authorize, Log: config.Log, MaxAnswer: 8 << 20,
			Timeout: config.Timeout, TimeoutFlag: "--registry-timeout", CAFlag: "--registry-ca",
			IsOutage: func(status int) bool {
				return status > http.StatusInternalServerError || status == http.StatusTooManyRequests
			},
		},
	}
	for _, class := range []missClass{{keySide, false}, {keySide, true}, {valueSide, false}, {valueSide, true}} {
		r.missLimits[class] = rate.NewLimiter(missesPerSecond, missBurst)
	}
	if match := apiPath.FindStringSubmatch(base); match != nil {
		r.api.Store(map[string]int32{"v2": apicurio2, "v3": apicurio3, "": confluent}[match[1]])
	}
	return r, nil
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](cacheSize) // It fails only for a size below 1.
	return cache
}

// Prefetch looks up the new schemas of a batch side by side, so that Decode need not wait for each in turn.
func (r *Registry) Prefetch(ctx context.Context, records []record.Record) {
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	seen := map[schemaID]bool{}
	for _, s := range []*side{keySide, valueSide} {
		var previous schemaID
		for i := range records {
			data := records[i].Value.Bytes
			if s == keySide {
				data = records[i].Key.Bytes
			}
			f, framed := readFrame(data, records[i].Headers, s)
			if !framed || data == nil || f.id == previous {
				continue
			}
			if previous = f.id; !seen[f.id] && !r.schemas.Contains(f.id) {
				id := f.id
				seen[id] = true
				lookups.Go(func() error {
					_, err := r.lookUp(ctx, id, s)
					return err
				})
			}
		}
	}
	_ = lookups.Wait() // Decode reports each failure with its record.
}

var errTooManyMisses = fmt.Errorf("not looked up, as many other ids were %w", errNotFound)

func (r *Registry) lookUp(ctx context.Context, id schemaID, s *side) (*registered, error) {
	if found, cached := r.schemas.Get(id); cached {
		return found, nil
	}
	if known, cached := r.misses.Get(id); cached && time.Now().Before(known.expires) {
		return nil, known.err
	}
	limit := r.missLimits[missClass{s, id.kind == guid}]
	if limit.Tokens() < 1 {
		return nil, fmt.Errorf("schema id %v: %w", id, errTooManyMisses)
	}
	for {
		found, err, _ := r.lookups.Do(string(id.kind)+id.String(), func() (any, error) { return r.loadAndCache(ctx, id, limit) })
		// The look-up may have been that of another caller, who has left.
		if ctx.Err() != nil || !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
			return found.(*registered), err
		}
	}
}

func (r *Registry) loadAndCache(ctx context.Context, id schemaID, limit *rate.Limiter) (*registered, error) {
	if found, cached := r.schemas.Get(id); cached {
		return found, nil
	}
	found, err := r.load(ctx, id)
	if err == nil {
		r.schemas.Add(id, found)
		return found, nil
	}
	err = fmt.Errorf("schema id %v: %w", id, err)
	if ctx.Err() == nil && r.service.Paused() == nil {
		limit.Allow()
		r.misses.Add(id, miss{err, time.Now().Add(missLifetime)})
	}
	return nil, err
}
