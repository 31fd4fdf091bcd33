package suite

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	clojureBasis = "clojure"
	oracleTime   = 5 * time.Minute
)

//go:embed oracle.cljc
var oracleScript string

// An Oracle is the path of a Clojure whose answers can stand in for those of the cases.
type Oracle string

// FindOracle looks for clojure, and then joker, on PATH.
func FindOracle() (Oracle, error) {
	for _, name := range []string{"clojure", "joker"} {
		if path, err := exec.LookPath(name); err == nil {
			return Oracle(path), nil
		}
	}
	return "", errors.New("neither clojure nor joker is on PATH")
}

// Answer returns the cases whose basis is Clojure, each now expecting what the
// oracle made of it. It leaves out those with data, limits or turns, and those
// whose value has no literal. Any error counts as agreeing with any other.
//
// The oracle writes its value as a literal, and the command reads and prints
// that, so the notation makes no false differences. The order of a map's entries
// counts only in a case that is Ordered: a map grown from {} has another in Clojure.
func (o Oracle) Answer(ctx context.Context, command []string, topics []Topic) ([]Topic, error) {
	var sources []Source
	for _, topic := range topics {
		for _, c := range topic.Cases {
			if c.suitsOracle() {
				sources = append(sources, c.Source)
			}
		}
	}
	answers, err := o.evaluate(ctx, sources)
	if err != nil {
		return nil, err
	}
	p := program{command: command}
	defer p.stop()
	var answered []Topic
	for _, topic := range topics {
		var cases []Case
		for _, c := range topic.Cases {
			if !c.suitsOracle() {
				continue
			}
			if c.Expect, err = p.expectation(ctx, answers[0], c.Ordered); err != nil {
				return nil, fmt.Errorf("%s: %w", c.ID, err)
			}
			answers = answers[1:]
			if c.Expect != nil {
				cases = append(cases, c)
			}
		}
		if cases != nil {
			answered = append(answered, Topic{topic.Name, cases})
		}
	}
	return answered, nil
}

func (c *Case) suitsOracle() bool {
	return c.Basis == clojureBasis && c.Data == nil && c.Limits == nil && c.Turns == nil
}

// expectation turns a line from the oracle into a pattern, or nil if there is nothing to compare.
func (p *program) expectation(ctx context.Context, answer string, ordered bool) (reply, error) {
	literal, isValue := strings.CutPrefix(answer, "value ")
	switch {
	case answer == "error":
		return reply{"status": "error"}, nil
	case !isValue:
		return nil, nil
	}
	if err := p.start(ctx); err != nil {
		return nil, err
	}
	c := Case{ID: "literal", Turn: Turn{Source: Source(literal)}}
	got, err := p.ask(c.request(0))
	printed, ok := got["printed"].(string)
	switch {
	case !ok:
		return reply{"printed": literal}, err
	case ordered:
		return reply{"printed": printed}, err
	}
	return reply{"printed": anyOrder(printed)}, err
}

// evaluate returns the oracle's line for each source. It starts one process, since a JVM is slow to.
func (o Oracle) evaluate(ctx context.Context, sources []Source) ([]string, error) {
	dir, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var script strings.Builder
	script.WriteString(oracleScript)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`)
	for _, source := range sources {
		fmt.Fprintf(&script, "(answer \"%s\")\n", quote.Replace(string(source)))
	}
	file := filepath.Join(dir, "oracle.cljc")
	if err := os.WriteFile(file, []byte(script.String()), 0o600); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, oracleTime)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, string(o), file)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	cmd.Env = append(os.Environ(), "JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8 -XX:TieredStopAtLevel=1")
	out, err := cmd.Output()
	answers := strings.Split(string(out), "\n")
	switch answers = answers[:len(answers)-1]; {
	case len(answers) < len(sources):
		return nil, fmt.Errorf("%s stopped (%v) before answering %s: %s",
			o, err, brief(string(sources[len(answers)])), brief(stderr.String())) //nolint:errorlint // err may be nil
	case len(answers) > len(sources):
		return nil, fmt.Errorf("%s wrote %d lines for %d programs", o, len(answers), len(sources))
	}
	return answers, nil
}
