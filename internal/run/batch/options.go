package batch

import (
	"errors"
	"io/fs"
	"math"
	"strconv"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
)

const (
	maxInFlight = 4096
	maxRepeat   = 10_000
	maxLabel    = 100
)

// Options say what to run, and where the results go.
type Options struct {
	Inputs, Out   string
	Label         string
	Repeat        int // 0 for once, or as before
	MaxInFlight   int
	MaxTokens     int64 // 0 for no ceiling, as is MaxCost
	MaxCost       float64
	Resume, Rerun bool
	Journals      Journals // only for a Local runner; a resumed batch keeps its own
	Decides       bool     // that runner has a verdict, so paused runs go on

	// The caller knows these two, and fills in MaxInFlight if it is 0.
	Application application.Identity
	Private     bool
}

// A Flag is a long option of every command that runs a batch. A switch has no Value.
type Flag struct {
	Name, Value, Help string
	Required          bool
}

// Flags returns what ParseOptions reads.
func Flags() []Flag {
	return []Flag{
		{"inputs", "FILE", "One JSON object a line; - is standard input", true},
		{"out", "DIR", "A new, owner-only folder for the results and the report", true},
		{"max-in-flight", "N", "Runs under way at once", false},
		{"max-tokens", "N", "Start no run once the batch has spent this many tokens", false},
		{"max-cost", "AMOUNT", "The same for cost, where the model's vendor states it", false},
		{"repeat", "N", "Run each input N times", false},
		{"label", "NAME", "The batch's name in reports; by default the folder's", false},
		{"resume", "", "Do the runs that DIR still lacks", false},
		{"rerun-indeterminate", "", "With --resume: also the unfinished runs that may have written", false},
	}
}

// ParseOptions reads the Flags, and checks the folder before anything costly is
// started. flag returns "" for one that was not given. Its error is a *diag.Diagnostic.
func ParseOptions(flag func(name string) string) (_ *Options, err error) {
	refuse := func(format string, args ...any) { err = diag.New(diag.InvalidArguments, format, args...) }
	count := func(name string, limit int64) int64 {
		n, bad := strconv.ParseInt(flag(name), 10, 64)
		if flag(name) != "" && (bad != nil || n < 1 || n > limit) {
			refuse("--%s needs a whole number from 1 to %d", name, limit)
		}
		return n
	}
	o := &Options{
		Inputs: flag("inputs"), Out: flag("out"), Label: flag("label"),
		Repeat: int(count("repeat", maxRepeat)), MaxInFlight: int(count("max-in-flight", maxInFlight)), MaxTokens: count("max-tokens", 1e15),
		Resume: flag("resume") != "", Rerun: flag("rerun-indeterminate") != "",
	}
	o.MaxCost, _ = strconv.ParseFloat(flag("max-cost"), 64) // a bad one is 0 or infinite
	switch {
	case flag("max-cost") != "" && (o.MaxCost <= 0 || math.IsNaN(o.MaxCost) || math.IsInf(o.MaxCost, 0)):
		refuse("--max-cost needs a number above 0, such as 2.50")
	case len(o.Label) > maxLabel:
		refuse("--label may have %d bytes", maxLabel)
	case o.Rerun && !o.Resume:
		refuse("--rerun-indeterminate needs --resume")
	case err == nil && !o.Resume:
		_, err = destination(o.Out)
	}
	return o, err
}

func destination(dir string) (*safefile.Destination, error) {
	to, err := safefile.Check(dir)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, diag.New(diag.DestinationExists, "%v", err).WithHint("add --resume to go on with the batch in it, or choose another name")
	case err != nil:
		return nil, diag.New(diag.InvalidDestination, "%v", err)
	}
	return to, nil
}
