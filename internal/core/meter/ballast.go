package meter

import "runtime"

// Ballast makes Go's collector run less often in a process with little alive, until release is called. It is for a command, not for a library.
func Ballast() (release func()) {
	// These pages are never touched. Go clears the whole of an allocation that reuses any page, so they come in pieces.
	var pieces [64][]byte
	for i := range pieces {
		pieces[i] = make([]byte, 256<<10)
	}
	return func() { runtime.KeepAlive(&pieces) }
}
