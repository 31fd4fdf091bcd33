package provider

import "bytes"

// Redact returns b without the secrets, for text that the other side wrote and
// may have echoed one in. It leaves b itself alone.
//
// A secret under eight bytes is taken for a placeholder, such as the "x" given
// to a local model, and is kept: removing it would garble everything.
func Redact(b []byte, secrets ...string) []byte {
	for _, s := range secrets {
		if len(s) >= 8 && bytes.Contains(b, []byte(s)) {
			b = bytes.ReplaceAll(b, []byte(s), []byte("[redacted]"))
		}
	}
	return b
}
