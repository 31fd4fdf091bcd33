package record

import (
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/canon"
	"github.com/ptc/ptc/internal/provider"
)

// SetSecrets gives the recorder, before StartRun, the way to the run's credentials.
// We write none, but the other side may echo one, and a program then pass it on.
func (r *Recorder) SetSecrets(secrets func() []string) { r.secrets = secrets }

// payload returns the object of members, without the credentials.
func (r *Recorder) payload(members []canon.Member) []byte {
	payload := canon.Object(members...)
	if r.secrets == nil {
		return payload
	}
	for _, secret := range r.secrets() {
		// A word, such as the "anything" given to a local model, also occurs by chance.
		if len(secret) < 20 && !strings.ContainsFunc(secret, unicode.IsDigit) {
			continue
		}
		quoted := canon.AppendString(nil, secret)
		clean := provider.Redact(payload, string(quoted[1:len(quoted)-1]))
		// A match that breaks the JSON lay in a number or across an escape.
		if &clean[0] != &payload[0] && jsontext.Value(clean).IsValid() {
			payload = clean
		}
	}
	return payload
}
