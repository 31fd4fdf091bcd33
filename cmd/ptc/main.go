// Command ptc runs PTC-Lisp programs, workflows and agents under quotas.
// "ptc help" lists its commands, and "ptc docs" prints the manual.
package main

import (
	"context"
	"os"
	_ "time/tzdata" // for ZoneId/of on a machine that has none

	"github.com/ptc/ptc/cmd/ptc/internal/cli"
	"github.com/ptc/ptc/sandbox"
)

func main() {
	sandbox.Main()
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
