package record

import "github.com/ptc/ptc/internal/core/value"

const maxNoteBytes = 4 << 10

func noteType() string { return new(Note).RecordType() }

// A Turn is one turn of one agent. Both numbers count from 1, and the zero Turn is none.
type Turn struct {
	Conversation int `json:"conversation,omitzero"`
	Number       int `json:"turn,omitzero"`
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
	if r.routine("note " + kind).leftOut {
		r.each(func(o *output) { count(&o.lost, noteType()) })
		return
	}
	r.keep(entry{payload: &Note{Where: place.where(), Turn: turn, Kind: kind, Text: value.Clip(text, maxNoteBytes)}})
}
