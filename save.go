package ptc

import (
	"context"

	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/lang"
)

// Save returns an image of all that s keeps, closures, atoms and unfinished streams included, for
// [Env.RestoreSession]. Its cost follows what s keeps, and not how many turns it has had. It waits for
// a turn that is under way, runs no code and calls no tool, and works under the Env's limits.
//
// The image is not encrypted. It holds the session's data, and the source of each turn whose functions are still in use.
func (s *Session) Save(ctx context.Context) ([]byte, error) {
	saved, err := s.turns.Save(ctx, s.env.settingsFor(ctx))
	if err != nil {
		return nil, lang.ErrorOf(err)
	}
	return saved, nil
}

// RestoreSession returns a new session that goes on as the saved one would, in this process or another.
// It runs no code, and works under e's limits. It refuses an image that is damaged, that was saved with
// other Components or other names of Funcs, or whose functions name a tool that e lacks.
//
// Trust an image as you would code. Its checksum finds accidents, not forgeries, and a forged
// image can break the interpreter's guarantees. Keep images where only the host can write, or sign them.
func (e *Env) RestoreSession(ctx context.Context, saved []byte) (*Session, error) {
	turns, err := machine.Restore(ctx, saved, e.settingsFor(ctx))
	if err != nil {
		return nil, lang.ErrorOf(err)
	}
	s := e.NewSession()
	s.turns = turns
	return s, nil
}
