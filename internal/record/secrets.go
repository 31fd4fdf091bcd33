package record

import "github.com/ptc/ptc/internal/provider"

// SetSecrets gives the recorder, before StartRun, the way to the run's credentials.
// We write none, but the other side may echo one, and a program then pass it on.
func (r *Recorder) SetSecrets(secrets func() []string) { r.secrets = secrets }

func (r *Recorder) unmistakableSecrets() []string {
	if r.secrets == nil {
		return nil
	}
	return provider.Unmistakable(r.secrets()...)
}

// redacted returns the JSON of p, without the credentials.
func (r *Recorder) redacted(p Payload) []byte {
	return provider.RedactJSON(encode(p), r.unmistakableSecrets()...)
}
