package batch

import (
	"bufio"
	"bytes"
	"cmp"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/version"
)

// The first release stored a run that met a fault as a result. This file tells
// those apart, and moves them. A result taken for one by mistake is only run again.

// firstOutage matches a provider's fault as that release wrote it: in an explanation, printed, and as JSON.
var firstOutage = sync.OnceValue(func() *regexp.Regexp {
	const reasons = `(unavailable|authentication_failed|transport_error|timeout)\b`
	return regexp.MustCompile(`provider_error: ` + reasons + `|:kind [:"]provider_error"?,? [^{}]*:reason [:"]` + reasons +
		`|"kind":"provider_error",[^{}]*"reason":"` + reasons)
})

// firstFault returns the fault that a result of the first release shows, or "".
func (r *stored) firstFault() string {
	if r.Release != "" {
		return ""
	}
	kind, _, _ := strings.Cut(r.Kind, "/")
	noReply := r.Turns > 0 && r.tokens() == 0 && r.Unpriced == 0 && r.Cost == 0
	lostReply := r.Cost == 0 && r.Unpriced > 0 && r.Unpriced < r.Turns // each reply was counted as unpriced
	var what string
	switch code := diag.Code(kind); {
	case ofTheMachine(code), code == "inspection_capture_limit_exceeded": // a full record failed its run
		what = kind
	case code == diag.RunTimeout && r.Latency == 0:
		what = "a run that lost its workers"
	case noReply, lostReply && code == diag.WorkflowFailed, r.Kind == "workflow_failed/llm-provider-error":
		what = "a request that no model answered"
	case firstOutage().MatchString(r.Explanation), firstOutage().Match(r.Outcome.Value):
		what = "a provider's failure"
	default:
		return ""
	}
	return "ptc " + version.First + " had stored " + what + " as a result"
}

// migrate moves the faults among the results to their own file, where each line is kept whole.
func (f *folder) migrate() error {
	path := f.path(resultsFile)
	kept, err := os.OpenFile(f.path("."+resultsFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return jsondoc.FileError(f.dir, err)
	}
	defer os.Remove(kept.Name()) // unless it has been renamed
	defer kept.Close()
	wrote := map[string]bool{}
	err = new(lineFile).read(f.path(startedFile), func(line []byte) bool {
		var n note
		_ = json.Unmarshal(line, &n) // read has checked it
		wrote[n.Ref] = true
		return true
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(kept, bufferBytes)
	var unmoved error
	err = new(lineFile).read(path, func(line []byte) bool {
		var r stored
		_ = json.Unmarshal(line, &r) // the same
		if why := r.firstFault(); why == "" {
			_, _ = out.Write(line) // the error sticks
		} else if unmoved == nil {
			unmoved = f.addSetback(&setback{note{r.Key, r.Ref}, why, wrote[r.Ref], r.spending, bytes.TrimSpace(line)})
		}
		return true
	})
	if err := cmp.Or(err, unmoved, out.Flush(), kept.Sync(), f.faults.file.Sync()); err != nil {
		return err
	}
	return os.Rename(kept.Name(), path)
}
