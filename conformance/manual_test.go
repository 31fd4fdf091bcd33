package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/conformance/internal/suite"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// TestManual runs each block of examples in the language's page as a session.
func TestManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	var topic suite.Topic
	for i, rest := range strings.Split(string(page), "```clojure")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		topic.Cases = append(topic.Cases, suite.Case{ID: fmt.Sprint("block ", i+1), Turns: exampleTurns(t, block)})
	}
	if len(topic.Cases) == 0 {
		t.Fatal("the page has no examples")
	}
	runTopic(t, []string{testbin.Path(t), "eval", "--jsonl"}, topic)
}

// exampleTurns ends a turn at each line that states a value or an error.
func exampleTurns(t *testing.T, block string) (turns []suite.Turn) {
	source := ""
	for line := range strings.Lines(block) {
		source += line
		var expect map[string]any
		if _, printed, ok := strings.Cut(line, ";=>"); ok {
			expect = map[string]any{"printed": strings.TrimSpace(printed)}
		} else if _, reason, ok := strings.Cut(line, ";!!"); ok {
			expect = map[string]any{"reasons": []any{strings.TrimSpace(reason)}}
		} else {
			continue
		}
		turns, source = append(turns, suite.Turn{Source: suite.Source(source), Expect: expect}), ""
	}
	if strings.TrimSpace(source) != "" {
		t.Fatalf("no answer is stated for %s", source)
	}
	return turns
}
