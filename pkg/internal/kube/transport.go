package kube

import (
	"net/http"

	"k8s.io/client-go/rest"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Interruptible makes requests end with their context while an exec credential plugin runs.
// client-go cannot stop a plugin, so such a request's goroutine ends only when the plugin does.
func Interruptible(config *rest.Config, next http.RoundTripper) http.RoundTripper {
	if config.ExecProvider == nil {
		return next
	}
	type result struct {
		response *http.Response
		err      error
	}
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		results := make(chan result)
		go func() {
			response, err := next.RoundTrip(request)
			select {
			case results <- result{response, err}:
			case <-request.Context().Done():
				if err == nil {
					response.Body.Close()
				}
			}
		}()
		select {
		case result := <-results:
			return result.response, result.err
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	})
}
