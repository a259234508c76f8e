package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

func (r *Registry) apicurioURL(api int32) string {
	if api == apicurio2 {
		return r.rootURL + "/apis/registry/v2"
	}
	return r.rootURL + "/apis/registry/v3"
}

// meaningOf says which sequence the number in a prefix is from: the user's choice, else the clients' default.
func (r *Registry) meaningOf(prefix idKind) idKind {
	if prefix == fourBytes && r.api.Load() == apicurio3 {
		return cmp.Or(r.ids, contentID)
	}
	return cmp.Or(r.ids, globalID)
}

func (r *Registry) apicurioByID(ctx context.Context, id schemaID) (found *document, err error) {
	switch id.kind {
	case fourBytes, eightBytes:
		id.kind = r.meaningOf(id.kind)
		if found, err = r.apicurioByID(ctx, id); r.ids == "" && errors.Is(err, errNotFound) {
			// The number is not in this sequence, so it can only be from the other.
			id.kind = map[idKind]idKind{globalID: contentID, contentID: globalID}[id.kind]
			return r.apicurioByID(ctx, id)
		}
		return found, err
	case globalID:
		route := fmt.Sprintf("/ids/globalIds/%d", id.number)
		content := route
		if r.api.Load() == apicurio3 {
			content += "?returnArtifactType=true"
		}
		found, err = r.apicurioDocument(ctx, content, route)
	case contentID:
		route := fmt.Sprintf("/ids/contentIds/%d", id.number)
		found, err = r.apicurioDocument(ctx, route, route)
	case contentHash:
		route := "/ids/contentHashes/" + pathSegment(id.text)
		found, err = r.apicurioDocument(ctx, route, route)
	case version:
		found, err = r.apicurioByCoordinates(ctx, id)
	default:
		err = errNotFound
	}
	if err != nil {
		return nil, err
	}
	found.id = id
	return found, nil
}

// pathSegment also escapes dots, since a header's text must not lead out of its route.
func pathSegment(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.Repeat("%2E", len(text))
	}
	return url.PathEscape(text)
}

func artifactRoute(group, artifact string) string {
	return "/groups/" + pathSegment(cmp.Or(group, "default")) + "/artifacts/" + pathSegment(artifact)
}

func (r *Registry) apicurioByCoordinates(ctx context.Context, id schemaID) (*document, error) {
	parts := id.coordinates()
	route := artifactRoute(parts[0], parts[1])
	if parts[2] == "" {
		return r.apicurioNewest(ctx, route, globalID)
	}
	return r.apicurioVersion(ctx, route+"/versions/"+pathSegment(parts[2]))
}

// apicurioLatest takes [GROUP/]ARTIFACT for a subject.
func (r *Registry) apicurioLatest(ctx context.Context, subject string) (*document, error) {
	group, artifact, hasGroup := strings.Cut(subject, "/")
	if !hasGroup {
		group, artifact = "", subject
	}
	prefix := fourBytes
	if r.framing == framingID8 {
		prefix = eightBytes
	}
	return r.apicurioNewest(ctx, artifactRoute(group, artifact), r.meaningOf(prefix))
}

func (r *Registry) apicurioNewest(ctx context.Context, route string, kind idKind) (*document, error) {
	metadata := route + "/versions/branch=latest"
	if r.api.Load() == apicurio2 {
		metadata = route + "/meta"
	}
	var ids struct{ GlobalID, ContentID int64 }
	if err := r.apicurioJSON(ctx, metadata, &ids); err != nil {
		return nil, err
	}
	if kind == contentID {
		return r.apicurioByID(ctx, schemaID{kind: kind, number: ids.ContentID})
	}
	return r.apicurioByID(ctx, schemaID{kind: kind, number: ids.GlobalID})
}

func (r *Registry) apicurioVersion(ctx context.Context, route string) (*document, error) {
	if r.api.Load() == apicurio2 {
		return r.apicurioDocument(ctx, route, route)
	}
	return r.apicurioDocument(ctx, route+"/content", route)
}

func (r *Registry) apicurioDocument(ctx context.Context, contentRoute, route string) (*document, error) {
	answer, err := r.get(ctx, r.apicurioURL(r.api.Load())+contentRoute)
	if err != nil {
		return nil, err
	}
	var references []struct {
		Name, GroupID, ArtifactID string
		Version                   json.RawMessage
	}
	// Registries before 2.2 have no references.
	if err := r.apicurioJSON(ctx, route+"/references", &references); err != nil && !errors.Is(err, errNotFound) {
		return nil, err
	}
	found := &document{text: answer.Body, language: answer.Header.Get("X-Registry-ArtifactType")}
	for _, ref := range references {
		route := artifactRoute(ref.GroupID, ref.ArtifactID) + "/versions/" + pathSegment(strings.Trim(string(ref.Version), `"`))
		found.references = append(found.references, reference{ref.Name, route})
	}
	return found, nil
}

func (r *Registry) apicurioJSON(ctx context.Context, route string, body any) error {
	answer, err := r.get(ctx, r.apicurioURL(r.api.Load())+route)
	if err == nil && json.Unmarshal(answer.Body, body) != nil {
		return errNoSuchRoute
	}
	return err
}
