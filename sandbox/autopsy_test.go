package sandbox

import "testing"

// Which allocation is the refused one is a matter of chance, so no guest can stand in for these.
func TestAutopsy(t *testing.T) {
	for said, want := range map[string]Reason{
		"fatal error: runtime: out of memory":                                                         MemoryLimit,
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable\nSIGABRT: abort":        MemoryLimit,
		"SIGSEGV: segmentation violation\nPC=0x43621d m=5 sigcode=1\n\nruntime.(*spanQueue).tryDrain": MemoryLimit,
		"SIGSEGV: segmentation violation\nPC=0x7fa05fffed28 m=0 sigcode=1":                            Crash,
	} {
		if got := (&process{stderr: head{[]byte(said)}}).autopsy("the call"); got.Reason != want {
			t.Errorf("%q: got %s, want %s", said, got.Reason, want)
		}
	}
}
