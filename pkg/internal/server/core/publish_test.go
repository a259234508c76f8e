package core

import (
	"net/http"
	"testing"

	"kubectl-kafka/pkg/internal/server/rest"
)

func FuzzPublishedBody(f *testing.F) {
	for _, seed := range []string{"", "[]", "[", "]", `{"value":1}`, `[{"value":null},{"value":"a"}]`, "{\"value\":1}\r\n{\"value\":2}", "\xff\xfe[\x00]\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		records, err := parseRecords(body)
		if err != nil && (records != nil || rest.AsProblem(err).Status >= http.StatusInternalServerError) {
			t.Errorf("%q gave %d records and status %d", body, len(records), rest.AsProblem(err).Status)
		}
	})
}
