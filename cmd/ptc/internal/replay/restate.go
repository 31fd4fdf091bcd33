package replay

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/wording"
)

// A record is in the words of the release that made it. A replay of the
// unchanged application says the same things in this release's. Wherever the
// two differ in words alone, restate takes the replay's, and all that follows
// compares exactly. That is sound only for the unchanged application, where no
// docstring, option or prompt of the user's can be behind our words.

// A likeness says which differences between a record and a replay are ours.
type likeness struct {
	book *wording.Book // the replay's
	// shown takes from text how the record's release showed values, where that is not how this one does.
	shown func(string) string
}

func likenessTo(run *saved.Run, book *wording.Book) likeness {
	if ofFirstRelease(run) {
		return likeness{book, asFirstShown}
	}
	return likeness{book, verbatim}
}

func verbatim(text string) string { return text }

var decimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+(\.\d+)+([eE][-+]?\d{1,3}\b)?|\b\d[eE][-+]?\d{1,3}\b`)
})

// asFirstShown keeps what the first release's printing could tell: it put maps in key order, and gave floats ten decimals.
func asFirstShown(text string) string {
	return wording.Unordered(decimal().ReplaceAllStringFunc(text, func(number string) string {
		const longest = 400 // of a float
		if len(number) > longest || strings.Count(number, ".") > 1 {
			return number
		}
		return strings.TrimSuffix(strings.TrimRight(tenDecimals(number), "0"), ".")
	}))
}

var letters = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\["[^"\\]"( "[^"\\]")*\]`) })

// asWords writes each vector of letters as the first release's println did.
func asWords(printed string) string {
	return letters().ReplaceAllStringFunc(printed, strings.NewReplacer(`["`, "", `" "`, "", `"]`, "").Replace)
}

// tenDecimals rounds the float that a number stands for, which is not quite the number.
func tenDecimals(number string) string {
	exact, _ := new(big.Rat).SetString(number) // the pattern has matched it
	nearest, _ := exact.Float64()
	if exact.SetFloat64(nearest) == nil {
		return number
	}
	return exact.FloatString(10)
}

// call compares two calls' arguments. A tool acts on its text, and a model only reads it.
func (l likeness) call(was *saved.Step, arguments []byte) bool {
	if was.Kind == saved.KindModel {
		return l.book.Fits(was.Call.Arguments, arguments, l.shown)
	}
	return l.book.Fits(was.Call.Arguments, arguments, verbatim)
}

func (l likeness) text(was, now string) bool {
	return l.book.Fits(canon.AppendString(nil, was), canon.AppendString(nil, now), l.shown)
}

// These match a program that makes our messages or our documentation its own output.
var (
	readsMessages = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[( ](apropos|ex-message|\.getMessage)[ )\n]`) })
	readsDoc      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\((?:doc|source)\s+['"]?([^\s"()]+)`) })
)

// restate returns a copy of run in the words of its replay.
func (l likeness) restate(run, replayed *saved.Run) *saved.Run {
	run = copyOf(run)
	later := scenesOf(replayed)
	for id, was := range scenesOf(run).byID {
		now := later.byID[id]
		if now == nil || was.Evaluation.Source != now.Evaluation.Source {
			continue
		}
		for i := range min(len(was.calls), len(now.calls)) {
			if l.call(was.calls[i], now.calls[i].Call.Arguments) {
				was.calls[i].Call.Arguments = now.calls[i].Call.Arguments
				was.calls[i].Call.Exchange = &record.ModelExchange{RequestHash: keyIn(l.book, now.calls[i].Call.Arguments)}
			}
		}
		l.restateOutcome(was.Evaluation, now.Evaluation)
	}
	if l.book.Fits(run.Result, replayed.Result, verbatim) {
		run.Result = replayed.Result
	}
	if was, now := run.Failure, replayed.Failure; was != nil && now != nil && was.Reason == now.Reason {
		if l.text(was.Message, now.Message) && l.book.Fits(was.Value, now.Value, verbatim) {
			run.Failure = now
		}
	}
	return run
}

func (l likeness) restateOutcome(was, now *saved.Evaluation) {
	ours := readsMessages().MatchString(was.Source)
	if ours && was.Outcome == "continued" || l.text(was.Printed, now.Printed) {
		was.Printed = now.Printed
	}
	documented := readsDoc().FindAllStringSubmatch(was.Source, -1)
	alike := func(was, now string) bool {
		names := func(doc []string) bool { return strings.Contains(was, doc[1]) && strings.Contains(now, doc[1]) }
		return ours || slices.ContainsFunc(documented, names) || l.text(was, now) || l.text(was, asWords(now))
	}
	// In an older record, apropos printed nothing.
	unlisted := func(prints []string) []string { return slices.DeleteFunc(slices.Clone(prints), catalog.IsListing) }
	if slices.EqualFunc(unlisted(was.Prints), unlisted(now.Prints), alike) {
		was.Prints = now.Prints
	}
	if l.book.Fits(was.FailValue, now.FailValue, verbatim) {
		was.FailValue = now.FailValue
	}
	if was.Error != nil && now.Error != nil && was.Error.Reason == now.Error.Reason && l.text(was.Error.Message, now.Error.Message) {
		was.Error = now.Error
	}
}

// copyOf copies as much of a run as restate writes to.
func copyOf(run *saved.Run) *saved.Run {
	c := *run
	c.Steps = make([]*saved.Step, len(run.Steps))
	copies := map[*saved.Step]*saved.Step{}
	for i, s := range run.Steps {
		step := *s
		step.Parent = copies[s.Parent]
		if s.Call != nil {
			step.Call = new(*s.Call)
		}
		if s.Evaluation != nil {
			step.Evaluation = new(*s.Evaluation)
		}
		c.Steps[i], copies[s] = &step, &step
	}
	return &c
}
