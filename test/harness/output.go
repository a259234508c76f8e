package harness

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// Output collects one stream of a process. Waiting always looks from the stream's first line.
type Output struct {
	t      testing.TB
	name   string
	exited <-chan struct{}

	mu      sync.Mutex
	text    strings.Builder
	changed chan struct{} // closed and replaced at each write
}

func newOutput(t testing.TB, name string, exited <-chan struct{}) *Output {
	return &Output{t: t, name: name, exited: exited, changed: make(chan struct{})}
}

// Write is called with what the process prints.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.changed)
	o.changed = make(chan struct{})
	return o.text.Write(p)
}

// String returns everything printed so far.
func (o *Output) String() string {
	text, _ := o.snapshot()
	return text
}

// Lines returns the complete lines printed so far, without their line ends.
func (o *Output) Lines() []string {
	lines := strings.Split(o.String(), "\n")
	return lines[:len(lines)-1]
}

// WaitFor returns the first line that holds every one of parts.
func (o *Output) WaitFor(parts ...string) string {
	o.t.Helper()
	return o.waitForLine(fmt.Sprintf("a line with %q", parts), func(line string) bool {
		for _, part := range parts {
			if !strings.Contains(line, part) {
				return false
			}
		}
		return true
	})
}

// WaitMatch returns the match and submatches of the first line that matches pattern.
func (o *Output) WaitMatch(pattern string) []string {
	o.t.Helper()
	expression := regexp.MustCompile(pattern)
	return expression.FindStringSubmatch(o.waitForLine("a line that matches "+pattern, expression.MatchString))
}

// WaitLines returns the first count lines.
func (o *Output) WaitLines(count int) []string {
	o.t.Helper()
	var lines []string
	o.waitForLine(fmt.Sprintf("%d lines", count), func(line string) bool {
		lines = append(lines, line)
		return len(lines) >= count
	})
	return lines
}

func (o *Output) waitForLine(wanted string, accept func(line string) bool) string {
	o.t.Helper()
	deadline := time.After(Patience)
	for seen, ended := 0, false; ; {
		text, changed := o.snapshot()
		for line := range strings.Lines(text[seen:]) {
			content, complete := strings.CutSuffix(line, "\n")
			if !complete && !ended {
				break
			}
			seen += len(line)
			if accept(content) {
				return content
			}
		}
		if ended {
			o.t.Fatalf("the process exited before %s had %s; it had:\n%s", o.name, wanted, o.tail())
		}
		select {
		case <-changed:
		case <-o.exited:
			ended = true
		case <-deadline:
			o.t.Fatalf("waited %v for %s on %s; it had:\n%s", Patience, wanted, o.name, o.tail())
		}
	}
}

func (o *Output) snapshot() (string, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String(), o.changed
}

func (o *Output) tail() string {
	const limit = 16 << 10
	text := o.String()
	if len(text) > limit {
		return "[...]" + text[len(text)-limit:]
	}
	return text
}
