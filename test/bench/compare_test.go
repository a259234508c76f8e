//go:build bench

package bench

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"text/tabwriter"
	"time"
)

// comparison is one row of the table: the same quantity measured for the plugin and for a peer.
type comparison struct {
	name string
	peer string
	unit string
	goal goal
}

// goal is a bound on the ratio of our figure to the peer's, or on our figure itself. The zero value sets none.
type goal struct {
	text string
	met  func(ours, ratio float64) bool
}

func ratioAtLeast(bound float64) goal {
	return goal{fmt.Sprintf("%gx or more", bound), func(_, ratio float64) bool { return ratio >= bound }}
}

func ratioAtMost(bound float64) goal {
	return goal{fmt.Sprintf("%gx or less", bound), func(_, ratio float64) bool { return ratio <= bound }}
}

func oursAtMost(bound float64) goal {
	return goal{fmt.Sprintf("%g or less", bound), func(ours, _ float64) bool { return ours <= bound }}
}

// compare measures both sides in turn, and adds a row to the table.
func compare(t *testing.T, c comparison, ours, peer func() float64) {
	t.Helper()
	ourFigures, peerFigures := inTurn(t, ours, peer)
	report(t, c, ourFigures, peerFigures)
}

// inTurn runs each side once to warm up, then once in each round. The side that goes first alternates.
func inTurn[T any](t *testing.T, ours, peer func() T) (ourResults, peerResults []T) {
	t.Helper()
	ours()
	peer()
	for round := range rounds(t) {
		if round%2 == 0 {
			ourResults = append(ourResults, ours())
			peerResults = append(peerResults, peer())
		} else {
			peerResults = append(peerResults, peer())
			ourResults = append(ourResults, ours())
		}
	}
	return ourResults, peerResults
}

func rounds(t *testing.T) int {
	t.Helper()
	setting := os.Getenv("ROUNDS")
	if setting == "" {
		return 5
	}
	count, err := strconv.Atoi(setting)
	if err != nil || count < 1 {
		t.Fatalf("ROUNDS must be a number above 0, not %q", setting)
	}
	return count
}

// perSecond times work, which handles the given amount of something.
func perSecond(amount float64, work func()) float64 {
	return amount / timed(work).Seconds()
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

var table []string

// report adds a row from one figure a round for each side. Its ratio is the median of the rounds' own ratios, so a
// slow spell of the machine that hits both sides cancels out.
func report(t *testing.T, c comparison, ours, peer []float64) {
	t.Helper()
	ratios := make([]float64, len(ours))
	for round := range ours {
		ratios[round] = ours[round] / peer[round]
	}
	t.Logf("%s, in %s: ours %.4g, %s %.4g", c.name, c.unit, ours, c.peer, peer)

	verdict := ""
	if c.goal.met != nil {
		verdict = c.goal.text + ": missed"
		if c.goal.met(median(ours), median(ratios)) {
			verdict = c.goal.text + ": met"
		}
	}
	table = append(table, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%.2fx\t%.2f-%.2f\t%s", c.name, c.unit,
		figure(median(ours)), c.peer, figure(median(peer)), median(ratios), slices.Min(ratios), slices.Max(ratios), verdict))
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func median(figures []float64) float64 { return percentile(figures, 50) }

// percentile uses the nearest rank, so its result is always a figure that was measured.
func percentile(figures []float64, percent float64) float64 {
	rank := int(math.Ceil(percent / 100 * float64(len(figures))))
	return slices.Sorted(slices.Values(figures))[rank-1]
}

func printTable(out io.Writer) {
	fmt.Fprintf(out, "\n%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "MEASURE\tUNIT\tOURS\tPEER\tPEER'S\tRATIO\tRANGE\tGOAL")
	for _, row := range table {
		fmt.Fprintln(columns, row)
	}
	columns.Flush()
}
