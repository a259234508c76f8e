//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
)

// mustHaveLoggedNoSecret ends an `expose -vv` that has served a client, and searches all that it printed.
func mustHaveLoggedNoSecret(t *testing.T, exposed *harness.Exposed, secrets ...string) {
	t.Helper()
	exposed.Stderr.WaitFor("<- response", "api=Metadata") // an empty log would prove nothing
	exposed.Interrupt()
	mustHoldNoSecret(t, exposed.Stdout.String()+exposed.Stderr.String(), secrets...)
}

func mustHoldNoSecret(t *testing.T, log string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		for _, form := range printedForms(secret) {
			if strings.Contains(log, form) {
				t.Errorf("the log holds the secret %q as %q", secret, form)
			}
		}
	}
}

// printedForms returns how a secret would look in a dump of bytes that hold it at any position.
func printedForms(secret string) []string {
	raw := []byte(secret)
	forms := []string{secret, hex.EncodeToString(raw), strings.Trim(fmt.Sprintf("%d", raw), "[]")}
	for shift := range 3 {
		aligned := raw[shift:]
		forms = append(forms, base64.StdEncoding.EncodeToString(aligned[:len(aligned)/3*3]))
	}
	return forms
}

// keyBody returns a line of a PEM key that differs from key to key.
func keyBody(pem string) string { return strings.Split(pem, "\n")[2] }

func storedSecret(t *testing.T, name, key string) string {
	t.Helper()
	template := fmt.Sprintf("go-template={{index .data %q | base64decode}}", key)
	return cluster.Output(t, cluster.Command("kubectl", "get", "secret", name, "-o", template))
}
