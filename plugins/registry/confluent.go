package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
)

func (r *Registry) confluentByID(ctx context.Context, id schemaID) (*document, error) {
	var route string
	switch id.kind {
	case guid:
		route = "/schemas/guids/" + id.text
	case fourBytes, eightBytes:
		route = fmt.Sprintf("/schemas/ids/%d", id.number)
	default:
		if r.api.Load() != confluent {
			return nil, errNoSuchRoute
		}
		return nil, errors.New("only Apicurio's own API knows such ids: end --registry in /apis/registry/v3 or /apis/registry/v2")
	}
	found, err := r.confluentDocument(ctx, route)
	if err != nil {
		return nil, err
	}
	found.id = id
	return found, nil
}

func (r *Registry) confluentLatest(ctx context.Context, subject string) (*document, error) {
	return r.confluentDocument(ctx, "/subjects/"+url.PathEscape(subject)+"/versions/latest")
}

func (r *Registry) confluentDocument(ctx context.Context, route string) (*document, error) {
	answer, err := r.get(ctx, r.confluentURL+route)
	if err != nil && !errors.Is(err, errNotFound) {
		return nil, err
	}
	var body struct {
		ErrorCode                int `json:"error_code"`
		ID                       int64
		GUID, Schema, SchemaType string
		References               []struct {
			Name, Subject string
			Version       int
		}
	}
	malformed := json.Unmarshal(answer.Body, &body) != nil
	switch {
	case body.ErrorCode/100 == 404:
		return nil, errNotFound
	case err != nil || malformed || body.Schema == "":
		return nil, errNoSuchRoute
	}
	found := &document{id: schemaID{number: body.ID}, text: []byte(body.Schema), language: cmp.Or(body.SchemaType, languageAvro)}
	found.otherID, _ = parseID(string(guid) + ":" + body.GUID) // Older registries have no GUIDs.
	for _, ref := range body.References {
		route := fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(ref.Subject), ref.Version)
		found.references = append(found.references, reference{ref.Name, route})
	}
	return found, nil
}
