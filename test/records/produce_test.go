package records

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kubectl-kafka/test/harness"
)

func TestProduceInputs(t *testing.T) {
	_, k := start(t, nil)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("k\tthé\r\nl\tb\tc\r\n")
	harness.NoError(t, err)
	file := filepath.Join(t.TempDir(), "powershell.txt")
	harness.NoError(t, os.WriteFile(file, []byte(utf16), 0o600))
	for _, test := range []struct{ stdin, args, want string }{
		{"\ufeffa\r\n\r\nb", "", `null="a" null="b"`},
		{"", `--key-separator \t --file ` + file, `"k"="thé" "l"="b\tc"`},
		{"a\r\nb\n", "--whole --key k", `"k"="a\r\nb\n"`},
		{"k:a\n  \nl: \n", "--key-separator :", `"k"="a" "l"=" "`},
		{"k\nl\n", "--tombstone", `"k"=null "l"=null`},
		{"[\n {\"key\": \"k\",\n  \"value\": {\"n\": 1.10}},\n {\"value\": null}\n]\n", "--input json", `"k"="{\"n\":1.10}" null=null`},
	} {
		topic := k.Topic(t, 1, nil)
		k.Output(t, test.stdin, append([]string{"produce", topic}, strings.Fields(test.args)...)...)
		Equal(t, test.args, k.Values(t, topic, "--raw", "-o", "go-template={{json .key}}={{json .value}}"), test.want)
	}
}

func TestProduceStopsAtABadLine(t *testing.T) {
	_, k := start(t, nil)
	const good = `{"value":"a"}` + "\n"
	for _, test := range []struct{ stdin, args, reason string }{
		{"k:a\nk:a\nno separator\nk:z\n", "--key-separator :", "lacks the key separator"},
		{good + good + `{"value":"cut` + "\n" + good, "--input json", "not valid JSON"},
		{good + good + `{"item":"tea"}` + "\n" + good, "--input json", `unknown member "item"`},
		{good + good + `{"value":"a","partition":7}` + "\n" + good, "--input json --keep-partition", "has no partition 7"},
		{good + good + `{"value":"a","timestamp":"1969-01-01T00:00:00Z"}` + "\n" + good, "--input json", "outside the years"},
		{"a\na\n" + strings.Repeat("x", 2<<20) + "\nz\n", "", "too large"},
	} {
		topic := k.Topic(t, 1, nil)
		k.Fails(t, test.stdin, append([]string{"produce", topic}, strings.Fields(test.args)...), "line 3: ", test.reason, "2 records written")
		Equal(t, test.reason, k.Values(t, topic), "a a")
	}
}

func TestProduceSendsEachLineAsItComes(t *testing.T) {
	_, k := start(t, map[string]int32{"orders": 1})
	stdin, typing, err := os.Pipe()
	harness.NoError(t, err)
	defer stdin.Close()
	defer typing.Close()
	command := k.Command(t, "produce", "orders")
	command.Stdin = stdin
	produce := harness.Start(t, command)
	_, err = io.WriteString(typing, "first\n")
	harness.NoError(t, err)
	Equal(t, "the record", string(k.Stored(t, "orders", 1)[0].Value), "first")
	Equal(t, "the exit status", produce.Interrupt(), 1)
	produce.Stderr.WaitFor("interrupted")
}
