package web

import "sync"

// A Turnstile lets large replies be decoded only one at a time. Decoding takes
// many times a reply's size, and that must not be multiplied by the calls in flight.
type Turnstile struct{ mu sync.Mutex }

// Enter waits for the turn of a reply of so many bytes, and returns the function that ends it.
func (t *Turnstile) Enter(size int) (leave func()) {
	const small = 64 << 10
	if size <= small {
		return func() {}
	}
	t.mu.Lock()
	return t.mu.Unlock
}
