package page

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func get(target string, header http.Header) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	request.Header = header
	Handler().ServeHTTP(response, request)
	return response
}

// Following the references as a browser does finds a misspelt import, a file from elsewhere, and a file nobody loads.
func TestPageLoadsAllItsFilesAndNoOthers(t *testing.T) {
	reference := regexp.MustCompile(`(?m)(?:(?:href|src)="|^import .* from ')([^"']+)`)
	loaded := map[string]bool{}
	for queue := []string{"index.html"}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if loaded[name] {
			continue
		}
		loaded[name] = true
		response := get("/"+name, nil)
		if response.Code != http.StatusOK || response.Header().Get("Content-Type") == "" {
			t.Errorf("%s: status %d, type %q", name, response.Code, response.Header().Get("Content-Type"))
		}
		if policy := response.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
			!strings.Contains(policy, "require-trusted-types-for 'script'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", name, policy)
		}
		for _, match := range reference.FindAllStringSubmatch(response.Body.String(), -1) {
			queue = append(queue, path.Join(path.Dir(name), match[1]))
		}
	}
	err := fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !loaded[strings.TrimPrefix(name, "assets/")] {
			t.Errorf("nothing loads %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnchangedFileIsNotSentAgain(t *testing.T) {
	unchanged := http.Header{"If-None-Match": {get("/", nil).Header().Get("ETag")}}
	if code := get("/", unchanged).Code; code != http.StatusNotModified {
		t.Errorf("the same file gives status %d, want 304", code)
	}
	if code := get("/main.js", unchanged).Code; code != http.StatusOK {
		t.Errorf("another file gives status %d, want 200", code)
	}
}

func TestOtherPathsAreNotFound(t *testing.T) {
	for _, target := range []string{"/missing.js", "/lib", "/lib/", "/../page.go"} {
		if code := get(target, nil).Code; code != http.StatusNotFound {
			t.Errorf("%s gives status %d, want 404", target, code)
		}
	}
}
