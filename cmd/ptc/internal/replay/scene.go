package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record/saved"
)

// A scene is one evaluation and its calls. Their order is the same in every run
// of the same code on the same answers, while scenes may overlap in any way.
type scene struct {
	*saved.Step
	calls []*saved.Step
}

// scenes are those of one record.
type scenes struct {
	byID map[string]*scene
	// abandoned has the ids of the programs whose caller stopped waiting, as
	// when another task of its pmap failed. How far they got is a matter of chance.
	abandoned map[string]bool
}

func scenesOf(run *saved.Run) scenes {
	all := scenes{byID: map[string]*scene{}, abandoned: map[string]bool{}}
	var entry *saved.Step
	for _, s := range run.Steps {
		if s.Evaluation != nil {
			all.byID[s.ID] = &scene{Step: s}
		}
		if s.IsEntryCall() {
			entry = s
		}
		if s.Kind == saved.KindNote && s.Name == "abandoned" {
			all.abandoned[s.Text] = true
		}
	}
	for _, s := range run.Steps {
		// Without a trace, nothing says that the entry has begun.
		if owner := cmp.Or(s.Parent, entry); isCall(s) && owner != nil && owner.Evaluation != nil {
			all.byID[owner.ID].calls = append(all.byID[owner.ID].calls, s)
		}
	}
	return all
}

// reason returns why the evaluation stopped, or "" if no error ended it.
func (s *scene) reason() fault.Reason {
	if s == nil || s.Evaluation.Error == nil {
		return ""
	}
	return fault.Reason(s.Evaluation.Error.Reason)
}

// interrupts reports whether an error of this reason comes at a time, and not at a place.
func interrupts(reason fault.Reason) bool { return reason == fault.Timeout || reason == fault.Canceled }

// title names an evaluation as ptc inspect numbers it.
func title(s *saved.Step) string {
	switch {
	case s.IsEntryCall():
		return "the workflow"
	case s.Mission == "":
		return fmt.Sprint("entry ", s.Entry)
	}
	return fmt.Sprintf("entry %d (mission %s)", s.Entry, s.Mission)
}

func (s *scene) callTitle(call *saved.Step) string {
	if call.Kind == saved.KindModel {
		return fmt.Sprint("prompt ", call.Prompt)
	}
	return fmt.Sprintf("call %d (tool/%s) of %s", slices.Index(s.calls, call)+1, call.Name, title(s.Step))
}
