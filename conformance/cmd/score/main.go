// Command score runs the conformance cases against any program that speaks the
// protocol of ptc eval --jsonl, and prints how many pass, by topic.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"text/tabwriter"

	"github.com/ptc/ptc/conformance/internal/suite"
)

const usage = `Usage: score [flags] PROGRAM [ARGS...]

Runs the cases against PROGRAM, as in: score ./ptc eval --jsonl
Exits 0 if all pass, 1 if some fail, and 2 if there is no score.

`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("score", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	asJSON := flags.Bool("json", false, "print the scores and failures as JSON")
	differential := flags.Bool("differential", false, "take the answers from clojure or joker on PATH")
	var paths []string
	flags.Func("cases", "a `path` to a file or folder of cases; may be repeated (default conformance/cases/lang and limits)",
		func(path string) error {
			paths = append(paths, path)
			return nil
		})
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() == 0:
		flags.Usage()
		return 2
	}
	if paths == nil {
		paths = []string{"conformance/cases/lang", "conformance/cases/limits"}
	}
	r, err := score(ctx, flags.Args(), paths, *differential)
	if err == nil && *asJSON {
		err = json.NewEncoder(stdout).Encode(r)
	} else if err == nil {
		err = r.print(stdout)
	}
	if err != nil {
		fmt.Fprintln(stderr, "score:", err)
		return 2
	}
	return min(r.Failed, 1)
}

type report struct {
	Passed int            `json:"passed"`
	Failed int            `json:"failed"`
	Topics []suite.Result `json:"topics"`
}

func score(ctx context.Context, command, paths []string, differential bool) (r report, err error) {
	topics, err := suite.Load(paths...)
	if err != nil {
		return r, fmt.Errorf("reading the cases (see --cases): %w", err)
	}
	if differential {
		oracle, err := suite.FindOracle()
		if err != nil {
			return r, err
		}
		if topics, err = oracle.Answer(ctx, command, topics); err != nil {
			return r, err
		}
	}
	for _, topic := range topics {
		result, err := suite.Run(ctx, command, topic)
		if err != nil {
			return r, err
		}
		r.Topics = append(r.Topics, result)
		r.Passed += result.Passed
		r.Failed += len(result.Failures)
	}
	if r.Passed+r.Failed == 0 {
		return r, errors.New("there is no case to run")
	}
	return r, nil
}

func (r report) print(w io.Writer) error {
	for _, topic := range r.Topics {
		for _, failure := range topic.Failures {
			fmt.Fprintln(w, "FAIL", failure)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(name string, passed, failed int) {
		// Rounded down, so that 100.0% means all.
		permille := 1000 * passed / max(passed+failed, 1)
		fmt.Fprintf(table, "%s\t%6d\t%6d\t%5.1f%%\n", name, passed, failed, float64(permille)/10)
	}
	fmt.Fprintln(table, "topic\tpassed\tfailed\t score")
	for _, topic := range r.Topics {
		row(topic.Topic, topic.Passed, len(topic.Failures))
	}
	row("total", r.Passed, r.Failed)
	return table.Flush()
}
