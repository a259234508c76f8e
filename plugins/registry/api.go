package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"kubectl-kafka/plugins/internal/remote"
)

// The APIs.
const (
	unknownAPI int32 = iota
	confluent
	apicurio2
	apicurio3
)

var (
	errNotFound = errors.New("not in the registry")
	// errNoSuchRoute is an answer that Confluent's API would not give.
	errNoSuchRoute = errors.New("the URL in --registry does not answer as a Confluent or Apicurio registry does")
)

// document is a schema's text as the registry holds it.
type document struct {
	id   schemaID
	text []byte
	// language is AVRO, PROTOBUF or JSON, or empty if the registry does not say.
	language   string
	references []reference
	// otherID is the GUID in Confluent's answer about a subject.
	otherID schemaID
}

type reference struct {
	// name is an Avro type's full name or a Protobuf import's path.
	name string
	// route is the address of the referenced document.
	route string
}

func (r *Registry) get(ctx context.Context, address string) (remote.Answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return remote.Answer{}, err
	}
	answer, err := r.service.Do(request)
	switch {
	case err != nil || answer.OK():
		return answer, err
	case answer.Status == http.StatusNotFound:
		return answer, errNotFound
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		err = fmt.Errorf("the registry refused the login (%d %s): see --registry-username, --registry-token-file and --registry-oauth-endpoint",
			answer.Status, http.StatusText(answer.Status))
	default:
		err = fmt.Errorf("the registry answered %v", answer)
	}
	r.refused.Do(func() { r.service.Warn(err) })
	return answer, err
}

// ask calls the function for the registry's API. While that is unknown it tries Confluent's, and looks for
// Apicurio's only if that route is not there.
func (r *Registry) ask(ctx context.Context, askConfluent, askApicurio func() (*document, error)) (*document, error) {
	if r.isApicurio() {
		return askApicurio()
	}
	found, err := askConfluent()
	if err == nil {
		r.api.CompareAndSwap(unknownAPI, confluent)
	}
	if !errors.Is(err, errNoSuchRoute) {
		return found, err
	}
	if r.api.Load() == confluent {
		return nil, errNotFound
	}
	for _, api := range []int32{apicurio3, apicurio2} {
		answer, probeErr := r.get(ctx, r.apicurioURL(api)+"/system/info")
		if probeErr == nil && json.Valid(answer.Body) {
			r.api.Store(api)
			return askApicurio()
		}
		if probeErr != nil && !errors.Is(probeErr, errNotFound) {
			return nil, probeErr
		}
	}
	r.refused.Do(func() { r.service.Warn(err) })
	return nil, fmt.Errorf("%w, or %w", errNotFound, err)
}

func (r *Registry) isApicurio() bool { return r.api.Load() >= apicurio2 }

func (r *Registry) fetch(ctx context.Context, id schemaID) (*document, error) {
	return r.ask(ctx,
		func() (*document, error) { return r.confluentByID(ctx, id) },
		func() (*document, error) { return r.apicurioByID(ctx, id) })
}

// fetchLatest returns the newest version of a subject, with the id that a record in this framing carries.
func (r *Registry) fetchLatest(ctx context.Context, subject string) (*document, error) {
	return r.ask(ctx,
		func() (*document, error) { return r.confluentLatest(ctx, subject) },
		func() (*document, error) { return r.apicurioLatest(ctx, subject) })
}

func (r *Registry) fetchReference(ctx context.Context, ref reference) (found *document, err error) {
	if found, cached := r.references.Get(ref.route); cached {
		return found, nil
	}
	if r.isApicurio() {
		found, err = r.apicurioVersion(ctx, ref.route)
	} else {
		found, err = r.confluentDocument(ctx, ref.route)
	}
	if err != nil {
		return nil, err
	}
	r.references.Add(ref.route, found)
	return found, nil
}
