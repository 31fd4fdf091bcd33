package record

import "github.com/ptc/ptc/internal/core/canon"

const (
	noteKind     = "note"
	maxNoteBytes = 4 << 10
)

// A Turn is one turn of one agent. Both numbers count from 1, and the zero Turn is none.
type Turn struct{ Conversation, Number int }

func (t Turn) members(others ...canon.Member) []canon.Member {
	if t == (Turn{}) {
		return others
	}
	return append(others, canon.Int("conversation", t.Conversation), canon.Int("turn", t.Number))
}

// FirstTurn begins a conversation.
func (r *Recorder) FirstTurn() Turn {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conversations++
	return Turn{r.conversations, 1}
}

// Note keeps, if a sink is private, something that happened with no call to
// show for it: what an agent's loop decided, or why a call was refused.
func (r *Recorder) Note(place Place, turn Turn, kind, text string) {
	if !r.Private() {
		return
	}
	if r.routine(noteKind + " " + kind).leftOut {
		r.each(func(o *output) { count(&o.lost, noteKind) })
		return
	}
	r.extra(noteKind, turn.members(place.environment(), place.mission(), canon.Text("kind", kind), canon.Text("text", clip(text, maxNoteBytes)))...)
}
