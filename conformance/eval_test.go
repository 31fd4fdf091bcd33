// Package conformance runs the cases that define the language, its limits and the command. README.md gives their format.
package conformance

import (
	"os/exec"
	"path"
	"testing"

	"github.com/ptc/ptc/conformance/internal/suite"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

func TestLanguage(t *testing.T) { runEvalCases(t, "cases/lang") }

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("runaway programs use up their time limits")
	}
	runEvalCases(t, "cases/limits")
}

// TestClojureAgrees asks a real Clojure for the answers of the cases that claim to hold its own.
func TestClojureAgrees(t *testing.T) {
	oracle, err := exec.LookPath("clojure")
	if err != nil || testing.Short() {
		t.Skip("this takes clojure on PATH, and some seconds")
	}
	t.Parallel()
	topics, err := suite.Load("cases/lang")
	if err != nil {
		t.Fatal(err)
	}
	command := []string{testbin.Path(t), "eval", "--jsonl"}
	if topics, err = suite.Oracle(oracle).Answer(t.Context(), command, topics); err != nil || len(topics) == 0 {
		t.Fatalf("Clojure answered %d topics: %v", len(topics), err)
	}
	for _, topic := range topics {
		runTopic(t, command, topic)
	}
}

func runEvalCases(t *testing.T, folder string) {
	t.Parallel()
	topics, err := suite.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	command := []string{testbin.Path(t), "eval", "--jsonl"}
	for _, topic := range topics {
		t.Run(path.Base(topic.Name), func(t *testing.T) {
			t.Parallel()
			runTopic(t, command, topic)
		})
	}
}

func runTopic(t *testing.T, command []string, topic suite.Topic) {
	result, err := suite.Run(t.Context(), command, topic)
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		t.Error(failure)
	}
}
