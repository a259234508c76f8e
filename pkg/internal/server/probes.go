package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"kubectl-kafka/pkg/internal/server/rest"
)

const (
	readinessTimeout = 3 * time.Second
	// readinessLifetime keeps a route that needs no token from passing its load on to Kafka.
	readinessLifetime = time.Second
)

// readiness is the latest answer to whether Kafka can be reached.
type readiness struct {
	sync.Mutex
	checked time.Time
	err     error
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) error {
	return rest.WriteJSON(w, map[string]string{"status": "ok"})
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) error {
	if s.core.Client != nil && s.checkKafka() != nil {
		// The cause names brokers, so it goes to the log and not to whoever asks.
		return rest.Problemf(http.StatusServiceUnavailable, "Kafka cannot be reached")
	}
	return s.health(w, r)
}

func (s *server) checkKafka() error {
	s.readiness.Lock()
	defer s.readiness.Unlock()
	if time.Since(s.readiness.checked) < readinessLifetime {
		return s.readiness.err
	}
	ctx, cancel := context.WithTimeout(s.core.Stopping, readinessTimeout)
	defer cancel()
	_, err := s.core.Client.Brokers(ctx)
	if err != nil && s.readiness.err == nil {
		s.core.Warn("Kafka cannot be reached", "error", err)
	}
	s.readiness.checked, s.readiness.err = time.Now(), err
	return err
}
