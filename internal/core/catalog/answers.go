package catalog

import (
	"sync"

	"github.com/ptc/ptc/internal/core/value"
)

// Answers keeps the outline of each tool's last answer, and nothing of the answer itself. The zero Answers is empty.
type Answers struct {
	mu       sync.Mutex
	outlines map[source][]byte
}

type source struct{ mission, tool string }

// Note takes account of an answer. An outline is of bounded size and reuses the last one's bytes, so no meter pays for it.
func (a *Answers) Note(mission, tool string, answer value.Value) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outlines == nil {
		a.outlines = map[source][]byte{}
	}
	from := source{mission, tool}
	a.outlines[from] = answer.AppendOutline(a.outlines[from][:0])
}

// Last returns an outline, or "" if the tool has not answered that mission.
func (a *Answers) Last(mission, tool string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return string(a.outlines[source{mission, tool}])
}
