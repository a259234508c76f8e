// Package remote calls an HTTP service in such a way that its outage costs one warning and little time.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// A pause lasts several times as long as the call that failed, which bounds the share of time that is lost.
	pauseFactor        = 10
	minPause, maxPause = time.Second, time.Minute

	defaultTimeout = 5 * time.Second
)

// Service is one remote service. Its exported fields must not change once it is in use.
type Service struct {
	// Name says what it is, such as "the registry".
	Name string
	// Client and Log may be nil, and Timeout zero.
	Client  *http.Client
	Log     *slog.Logger
	Timeout time.Duration
	// TimeoutFlag and CAFlag are named in errors. CAFlag may be empty.
	TimeoutFlag, CAFlag string
	// Authorize, if set, adds the login to a request.
	Authorize func(*http.Request) error
	// Tolerance is how many calls in a row may fail before calls are paused.
	Tolerance int
	// IsOutage, if set, says which statuses count as failures.
	IsOutage  func(status int) bool
	MaxAnswer int64

	mutex       sync.Mutex
	failures    int
	lastFailure error
	pausedUntil time.Time
}

// Answer is a response, read whole.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is 2xx.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// String gives the status and the start of the body, for an error message.
func (a Answer) String() string {
	body := strings.Join(strings.Fields(string(a.Body[:min(len(a.Body), 200)])), " ")
	if body == "" || body[0] == '<' {
		return fmt.Sprintf("%d %s", a.Status, http.StatusText(a.Status))
	}
	return fmt.Sprintf("%d %s: %s", a.Status, http.StatusText(a.Status), strings.ToValidUTF8(body, ""))
}

// Paused returns the last failure while calls are paused.
func (s *Service) Paused() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failures > s.Tolerance && time.Now().Before(s.pausedUntil) {
		return s.lastFailure
	}
	return nil
}

// Do sends a request. While calls are paused, it returns the last failure at once.
func (s *Service) Do(request *http.Request) (Answer, error) {
	if err := s.Paused(); err != nil {
		return Answer{}, err
	}
	started := time.Now()
	answer, err := s.send(request)
	if cause := request.Context().Err(); cause != nil {
		return Answer{}, cause
	}
	s.note(err, time.Since(started))
	return answer, err
}

func (s *Service) send(request *http.Request) (Answer, error) {
	ctx, cancel := context.WithTimeout(request.Context(), cmp.Or(s.Timeout, defaultTimeout))
	defer cancel()
	request = request.WithContext(ctx)
	if s.Authorize != nil {
		if err := s.Authorize(request); err != nil {
			// Not wrapped: callers take a context's error to mean that the request's own context has ended.
			return Answer{}, fmt.Errorf("logging in to %s: %s", s.Name, err.Error())
		}
	}
	response, err := cmp.Or(s.Client, http.DefaultClient).Do(request)
	if err != nil {
		return Answer{}, s.explain(err)
	}
	defer response.Body.Close()
	answer := Answer{Status: response.StatusCode, Header: response.Header}
	switch answer.Body, err = io.ReadAll(io.LimitReader(response.Body, s.MaxAnswer+1)); {
	case err != nil:
		return Answer{}, s.explain(err)
	case int64(len(answer.Body)) > s.MaxAnswer:
		return Answer{}, fmt.Errorf("%s sent more than the limit of %d MiB", s.Name, s.MaxAnswer>>20)
	case s.IsOutage != nil && s.IsOutage(answer.Status):
		return Answer{}, fmt.Errorf("%s answered %v", s.Name, answer)
	}
	return answer, nil
}

// explain leaves out the URL, which can hold a secret.
func (s *Service) explain(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %v (%s)", s.Name, cmp.Or(s.Timeout, defaultTimeout), s.TimeoutFlag)
	case untrusted && s.CAFlag != "":
		return fmt.Errorf("%s is not trusted (%s): %w", s.Name, s.CAFlag, err)
	default:
		return fmt.Errorf("%s cannot be reached: %s", s.Name, err.Error())
	}
}

func (s *Service) note(err error, took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err == nil {
		s.failures = 0
		return
	}
	// A service that fails now and then would otherwise warn each time.
	if s.lastFailure == nil || s.failures == 0 && time.Since(s.pausedUntil) > maxPause {
		s.Warn(err)
	}
	s.failures++
	s.lastFailure, s.pausedUntil = err, time.Now().Add(min(max(pauseFactor*took, minPause), maxPause))
}

// Warn tells the user that records go undecoded.
func (s *Service) Warn(err error) {
	if s.Log != nil {
		s.Log.Warn("Some records will not be decoded", "reason", err)
	}
}
