package record

import (
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// SetSecrets gives the recorder, before StartRun, the way to the run's credentials.
// We write none, but the other side may echo one, and a program then pass it on.
func (r *Recorder) SetSecrets(secrets func() []string) { r.secrets = secrets }

func (r *Recorder) unmistakableSecrets() []string {
	if r.secrets == nil {
		return nil
	}
	return provider.Unmistakable(r.secrets()...)
}

// payload returns the object of members, without the credentials.
func (r *Recorder) payload(members []canon.Member) []byte {
	return provider.RedactJSON(canon.Object(members...), r.unmistakableSecrets()...)
}
