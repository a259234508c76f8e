package kube

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// MissingRightError is a request that RBAC refused.
type MissingRightError struct {
	Verb     string
	Resource string
	// Name is empty when the right is needed for all objects.
	Name      string
	Namespace string
	Cause     error
}

func (e *MissingRightError) Error() string {
	object, place := e.Resource, "in all namespaces"
	if e.Name != "" {
		object += fmt.Sprintf(" %q", e.Name)
	}
	if e.Namespace != "" {
		place = fmt.Sprintf("in namespace %q", e.Namespace)
	}
	return fmt.Sprintf("you lack the right to %s %s %s; ask for a Role that grants it (%v)", e.Verb, object, place, e.Cause)
}

func (e *MissingRightError) Unwrap() error { return e.Cause }

// IsForbidden reports whether RBAC refused a request.
func IsForbidden(err error) bool { return apierrors.IsForbidden(err) }

// IsNotFound reports whether an object, or its whole kind, does not exist.
func IsNotFound(err error) bool { return apierrors.IsNotFound(err) }

func (c *Client) explain(verb string, query Query, err error) error {
	var unreachable *url.Error
	switch {
	case IsForbidden(err):
		return &MissingRightError{Verb: verb, Resource: query.Kind.Plural, Name: query.Name, Namespace: query.Namespace, Cause: err}
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the API server at %s refused your credentials; log in again, or check --context and --user: %w", c.Config.Host, err)
	case errors.As(err, &unreachable):
		return fmt.Errorf("cannot reach the API server at %s; check the network, --kubeconfig and --context: %w", c.Config.Host, unreachable.Err)
	default:
		return fmt.Errorf("%s: %w", strings.TrimSpace(verb+" "+query.Kind.Plural+" "+query.Name), err)
	}
}
