//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"kubectl-kafka/test/rig"
)

const issuerClientID, issuerClientSecret = "billing", "billing-secret-41c7"

// tokenIssuer is an OAuth token endpoint for one client.
type tokenIssuer struct {
	url string

	mu     sync.Mutex
	issued []string
}

func startTokenIssuer(t *testing.T, lifetime time.Duration) *tokenIssuer {
	t.Helper()
	issuer := &tokenIssuer{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != issuerClientID || secret != issuerClientSecret {
			http.Error(w, "unknown client", http.StatusUnauthorized)
			return
		}
		token := rig.Token(issuerClientID, time.Now().Add(lifetime))
		issuer.mu.Lock()
		defer issuer.mu.Unlock()
		issuer.issued = append(issuer.issued, token)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%.0f}`, token, lifetime.Seconds())
	}))
	t.Cleanup(server.Close)
	issuer.url = server.URL
	return issuer
}

func (i *tokenIssuer) flags(t *testing.T) []string {
	t.Helper()
	return []string{"-l", "oauth", "--kafka-oauth-endpoint", i.url, "--kafka-oauth-client-id", issuerClientID,
		"--kafka-oauth-secret-file", savedFile(t, "secret", issuerClientSecret)}
}

func (i *tokenIssuer) secrets() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return append([]string{issuerClientSecret}, i.issued...)
}
