// Command ptc-temporal spreads a batch over machines, by way of Temporal.
// "ptc docs temporal" is its manual.
//
// Each run is a workflow of its own (workflow.go), so no history grows with the
// batch. A worker (worker.go) holds the application and its credentials. The
// submitter (submit.go) is "ptc batch" with a Runner that starts a workflow and
// waits for it, so the folder, the report and resuming are the same.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/version"
	"github.com/ptc/ptc/sandbox"
)

const usage = `Usage: ptc-temporal worker MANIFEST [FLAGS]
       ptc-temporal submit MANIFEST --inputs FILE --out DIR [FLAGS]
       ptc-temporal --version

Add --help to a command for its flags. "ptc docs temporal" is the manual.
`

// errNotPassed ends a submit that has already said why.
var errNotPassed = errors.New("not every run passed")

func main() {
	sandbox.Main()
	err := dispatch(context.Background(), os.Args[1:])
	switch {
	case err == nil, errors.Is(err, pflag.ErrHelp):
	case errors.Is(err, errNotPassed):
		os.Exit(1)
	default:
		d := diag.From(err)
		fmt.Fprintln(os.Stderr, "error:", describe(d))
		os.Exit(d.Code.Entry().Exit)
	}
}

func describe(d *diag.Diagnostic) string {
	return strings.TrimSpace(d.Error() + "\n" + d.Explain(false))
}

func dispatch(ctx context.Context, args []string) error {
	switch name := append(args, "help")[0]; name {
	case "worker":
		return work(ctx, newCommand(name), args[1:])
	case "submit":
		return submit(ctx, newCommand(name), args[1:])
	case "--version":
		fmt.Println(version.Number)
		return nil
	case "help", "--help", "-h":
		fmt.Print(usage)
		return nil
	default:
		return diag.New(diag.InvalidCommand, "%q is not a command", name).WithHint("the commands are worker and submit")
	}
}

// A command is what worker and submit have in common.
type command struct {
	*pflag.FlagSet
	manifest, override, address, queue string
}

func newCommand(name string) *command {
	c := &command{FlagSet: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	c.SortFlags = false
	c.Usage = c.help
	c.StringVar(&c.address, "address", "", "HOST:PORT\tTemporal's address, in place of TEMPORAL_ADDRESS")
	c.StringVar(&c.queue, "task-queue", "", "NAME\tThe task queue; by default, one made from the application's digest")
	c.StringVar(&c.override, "component-override-descriptor", "", "FILE\tReplace one component's source")
	return c
}

// help lists the flags. The usage of each is the name of its value, a tab, and its meaning.
func (c *command) help() {
	fmt.Printf("Usage: ptc-temporal %s MANIFEST [FLAGS]\n\n", c.Name())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	c.VisitAll(func(f *pflag.Flag) { fmt.Fprintf(table, "  --%s %s\n", f.Name, f.Usage) })
	_ = table.Flush() // there is nowhere else to say it
}

func (c *command) parse(args []string) error {
	switch err := c.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return err
	case err != nil:
		return c.misuse("%v", err)
	case c.NArg() != 1:
		return c.misuse("one MANIFEST is needed")
	}
	c.manifest = c.Arg(0)
	return nil
}

func (c *command) misuse(format string, args ...any) error {
	return diag.New(diag.InvalidArguments, format, args...).WithHint(`see "ptc-temporal %s --help"`, c.Name())
}

// taskQueue keeps the workers of different applications apart, unless told otherwise.
func (c *command) taskQueue(contentDigest string) string {
	return cmp.Or(c.queue, "ptc-"+strings.TrimPrefix(contentDigest, "sha256:")[:16])
}

// dial connects as Temporal's own tools do, from their variables and their configuration file.
func (c *command) dial(ctx context.Context) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, diag.New(diag.InvalidArguments, "Temporal's client configuration: %v", err)
	}
	options.HostPort = cmp.Or(c.address, options.HostPort, client.DefaultHostPort)
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, unavailable("Temporal at %s: %v", options.HostPort, err).WithHint("set --address or TEMPORAL_ADDRESS")
	}
	return temporal, nil
}

func unavailable(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.ConnectivityUnavailable, format, args...)
}

func refusePrivate() error {
	return diag.New(diag.DataPolicyDenied, "the application's runs are private, and Temporal's history is not owner-only").
		WithHint(`run it on one machine, with "ptc batch"`)
}
