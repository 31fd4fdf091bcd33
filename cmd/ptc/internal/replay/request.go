package replay

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
)

// MaxTimes bounds how often one command sends a request, since each time costs money.
const MaxTimes = 5

// A Request is what a run asked a model, and may be edited.
type Request struct {
	JSON []byte // canonical, in no vendor's shape
	Step *saved.Step
	run  *saved.Run
}

// Prompt returns the request of the run's model call n, which counts from 1, or back from -1.
func Prompt(run *saved.Run, n int) (*Request, error) {
	all := slices.DeleteFunc(slices.Clone(run.Steps), func(s *saved.Step) bool { return s.Kind != saved.KindModel })
	i := n - 1
	if n < 0 {
		i = len(all) + n
	}
	switch {
	case len(all) == 0:
		return nil, diag.New(diag.RecordUnavailable, "the run %s called no model", run.RunID)
	case i < 0 || i >= len(all):
		return nil, diag.New(diag.RecordUnavailable, "there is no prompt %d: the run's are 1 to %d, or -1 for the last", n, len(all))
	case all[i].Call.Arguments.Kind() != '{':
		return nil, incomplete("the record ends before the request of prompt %d", i+1)
	}
	return &Request{JSON: canonical(all[i].Call.Arguments), Step: all[i], run: run}, nil
}

// Append adds a paragraph to the end of the system text.
func (r *Request) Append(text string) {
	members := decoded[map[string]jsontext.Value](r.JSON)
	if system := decoded[string](members["system"]); system != "" {
		text = system + "\n\n" + text
	}
	all := []canon.Member{canon.Text("system", text)}
	for key, v := range members {
		all = append(all, canon.Raw(key, v).If(key != "system"))
	}
	r.JSON = canon.Object(all...)
}

// Replace replaces text that occurs exactly once in the request's prose.
func (r *Request) Replace(old, with string) error {
	if old == "" {
		return diag.New(diag.InvalidArguments, "the text to replace is empty")
	}
	var edited []byte
	found := 0
	for dec := jsontext.NewDecoder(bytes.NewReader(r.JSON)); ; {
		token, err := dec.ReadToken()
		if err != nil {
			break // at the end, for the JSON is canonical
		}
		// A member's name has the pointer of its value, and an odd place in its object.
		if _, n := dec.StackIndex(dec.StackDepth()); token.Kind() != '"' || n%2 == 1 || !prose(dec.StackPointer()) {
			continue
		}
		text, end := token.String(), int(dec.InputOffset())
		if strings.Contains(text, old) {
			start := end - len(canon.AppendString(nil, text))
			edited = slices.Concat(r.JSON[:start], canon.AppendString(nil, strings.Replace(text, old, with, 1)), r.JSON[end:])
			found++
			if strings.Index(text, old) != strings.LastIndex(text, old) {
				found++
			}
		}
		if found > 1 {
			return diag.New(diag.InvalidArguments, "the text to replace occurs more than once").WithHint("add the words around it")
		}
	}
	if found == 0 {
		return diag.New(diag.InvalidArguments, "the text to replace is not in the system text, a message or a tool's description")
	}
	r.JSON = edited
	return nil
}

func prose(at jsontext.Pointer) bool {
	return slices.ContainsFunc([]string{"/system", "/messages/*/content", "/tools/*/function/description"}, func(pattern string) bool {
		matched, _ := path.Match(pattern, string(at)) // the patterns are sound
		return matched
	})
}

// A Destination is a live model. What it leaves empty is as the run had it.
type Destination struct {
	Host, Alias string
	install.Options
}

// Send puts r to a model so many times, one after another, and stops at the
// first failure. It gives each a JSON object: the reply, and whether it is the recorded one.
func (r *Request) Send(ctx context.Context, to Destination, times int, each func(json []byte) error) error {
	if times < 1 || times > MaxTimes {
		return diag.New(diag.InvalidArguments, "a request can be sent from 1 to %d times", MaxTimes)
	}
	origin := cmp.Or(r.run.Origin, new(record.Origin))
	if to.Host == "" {
		to.Host, to.EnvFile = origin.Host, cmp.Or(to.EnvFile, origin.EnvFile)
	}
	if to.Alias = cmp.Or(to.Alias, r.Step.Call.Alias); to.Host == "" || to.Alias == "" {
		return diag.New(diag.InvalidArguments, "the record does not say which model to ask").WithHint("name it with --host-config and --model")
	}
	doc, err := install.Load(to.Host)
	if err != nil {
		return err
	}
	model, err := doc.OpenModel(ctx, to.Alias, r.run.Private, to.Options)
	if err != nil {
		return err
	}
	defer model.Close()
	patience := limits.Defaults()
	patience[limits.RunDuration] = max(patience[limits.RunDuration], origin.Limits[limits.RunDuration.String()])
	for attempt := 1; attempt <= times; attempt++ {
		began := time.Now()
		response, err := model.Ask(ctx, r.JSON, patience.Duration(limits.RunDuration))
		if err == nil {
			err = each(canon.Object(canon.Int("attempt", attempt), canon.Int("duration_ms", time.Since(began).Milliseconds()),
				canon.Raw("reply", canonical(response)), canon.Bool("as_recorded", gist(response) == gist(r.Step.Call.Value()))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gist returns what a reply says, without its tokens and the ids of its calls, which are new each time.
func gist(response []byte) string {
	r := decoded[reply](response)
	said := string(canonical(r.Content))
	for _, call := range r.ToolCalls {
		said += string(canon.Object(canon.Text("name", call.Name), canon.Raw("args", canonical(call.Args))))
	}
	return said
}
