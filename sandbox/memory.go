package sandbox

import (
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// A memory is the guest's linear memory: one mapping of the full limit, outside
// the Go heap. Growing copies nothing, an untouched page costs nothing, and
// each call gets pages that the kernel has zeroed.
type memory struct {
	pages   []byte
	refused bool // this call has asked for more than there is
}

func mapMemory(size int) (*memory, error) {
	pages, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return &memory{pages: pages}, err
}

// renew drops all that the last call wrote.
func (m *memory) renew() error {
	if err := syscall.Munmap(m.pages); err != nil {
		return err
	}
	fresh, err := mapMemory(len(m.pages))
	*m = *fresh
	return err
}

// Allocate returns m itself: an instance has one memory, and there is one instance at a time.
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate returns nil past the limit, which memory.grow reports as -1.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.pages)) {
		m.refused = true
		return nil
	}
	return m.pages[:size:size]
}

// Free leaves the work to renew, as the engine skips it when a start function traps.
func (m *memory) Free() {}
