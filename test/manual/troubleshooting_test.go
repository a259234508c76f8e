package manual

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"kubectl-kafka/test/harness"
)

// sourceStrings returns the product's string literals, one after another.
func sourceStrings(t *testing.T) string {
	var all strings.Builder
	for _, folder := range []string{"../../pkg", "../../plugins"} {
		harness.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			var tokens scanner.Scanner
			tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
			for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
				if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
					all.WriteString(text + "\n")
				}
			}
			return err
		}))
	}
	return all.String()
}

// The first cell of a row quotes messages, in which … stands for what varies.
func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	harness.NoError(t, err)
	source := sourceStrings(t)
	cells := regexp.MustCompile("(?m)^\\| (`[^|]+`) \\|").FindAllStringSubmatch(string(page), -1)
	if len(cells) == 0 {
		t.Fatal("the page quotes no message")
	}
	for _, cell := range cells {
		for _, message := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell[1], -1) {
			for part := range strings.SplitSeq(message[1], "…") {
				if !strings.Contains(source, strings.TrimSpace(part)) {
					t.Errorf("no message holds %q, of %q", part, message[1])
				}
			}
		}
	}
}
