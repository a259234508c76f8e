package kubeapi

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// AcceptTokens replaces the tokens that are valid. Open watches and tunnels go on, as on a real server.
func (s *Server) AcceptTokens(tokens ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens = tokens
}

// AllowOnly forbids all but the given rights, such as "get kafkas" or "create pods/portforward".
func (s *Server) AllowOnly(rights ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allowed = append([]string{}, rights...)
}

// Deny forbids the given rights, in place of those that an earlier call forbade.
func (s *Server) Deny(rights ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.denied = rights
}

// Requests counts the requests for resources so far, allowed or not. The keys read like "watch pods" and
// "get secrets NAME"; every kind of change has the verb "write".
func (s *Server) Requests() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.requests)
}

func (s *Server) authenticated(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	valid := slices.Contains(s.tokens, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if !valid {
		s.requests["unauthenticated"]++
	}
	return valid
}

func (s *Server) allows(right string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.Contains(s.denied, right) && (s.allowed == nil || slices.Contains(s.allowed, right))
}

// authorize counts the request, and answers it in a real server's words if it is forbidden.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request, verb string, resource schema.GroupResource) bool {
	right, name := verb+" "+resource.Resource, r.PathValue("name")
	s.mu.Lock()
	s.requests[strings.TrimSpace(right+" "+name)]++
	s.mu.Unlock()
	if s.allows(right) {
		return true
	}
	scope := "at the cluster scope"
	if namespace := r.PathValue("namespace"); namespace != "" {
		scope = fmt.Sprintf("in the namespace %q", namespace)
	}
	reason := fmt.Errorf(`User "developer" cannot %s resource %q in API group %q %s`, verb, resource.Resource, resource.Group, scope) //nolint:staticcheck // the API server's wording
	resource.Resource, _, _ = strings.Cut(resource.Resource, "/")
	writeError(w, apierrors.NewForbidden(resource, name, reason))
	return false
}

func (s *Server) serveAccessReview(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SelfSubjectAccessReview
	body, err := io.ReadAll(r.Body)
	if err == nil {
		_, _, err = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &review)
	}
	asked := review.Spec.ResourceAttributes
	if err != nil || asked == nil {
		writeError(w, apierrors.NewBadRequest(fmt.Sprintf("not a review of access to a resource: %v", err)))
		return
	}
	review.SetGroupVersionKind(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"))
	review.Status.Allowed = s.allows(asked.Verb + " " + path.Join(asked.Resource, asked.Subresource))
	writeJSON(w, http.StatusCreated, review)
}
