// Package wait lets a test wait for something that gives no signal, such as a file or another process.
package wait

import (
	"testing"
	"time"
)

// Patience is how long a test waits for what must happen. Only a test that fails
// takes that long, so it is far more than the busiest machine needs.
const Patience = 2 * time.Minute

// Until returns once ready is true. It fails the test if that takes more than Patience.
func Until(t testing.TB, what string, ready func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !ready(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) && !ready() {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
