package value

import (
	"math"
	"unsafe"

	"github.com/ptc/ptc/internal/core/fault"
)

// A block is a header followed by size values. The header has the layout of a
// Value, so the whole is allocated as one []Value, at any size.
type block struct {
	ref  unsafe.Pointer // a record's shape, what a trie knows of its order, a closure's code
	mark uint32         // the last walk that saw it
	size uint32
}

// frozen is the mark of what evaluations share. It is never billed, entered or written.
const frozen = math.MaxUint32

var emptyBlock = block{mark: frozen}

func (v Value) block() *block { return (*block)(v.p) }

// slots slices a huge array, which unlike unsafe.Slice compiles to no checks, except under checkptr.
func (b *block) slots() []Value {
	n := uint64(b.size) + 1
	return (*[1 << 32]Value)(unsafe.Pointer(b))[:n:n][1:]
}

// slot returns the address of slot i, which the caller knows to exist.
func (b *block) slot(i int) *Value { return (*Value)(unsafe.Add(unsafe.Pointer(b), (i+1)*Size)) }

func (b *block) value(k Kind, bits uint64) Value {
	return Value{p: unsafe.Pointer(b), n: tag(k) | bits}
}

func allocBlock(size int) *block {
	// For an array Go writes the collector's bitmap at once, and for a slice item by item: 2% of the instructions of the tree workload.
	var p unsafe.Pointer
	switch size {
	case 1:
		p = unsafe.Pointer(new([2]Value))
	case 2:
		p = unsafe.Pointer(new([3]Value))
	case 3:
		p = unsafe.Pointer(new([4]Value))
	case 4:
		p = unsafe.Pointer(new([5]Value))
	case 5:
		p = unsafe.Pointer(new([6]Value))
	default:
		p = unsafe.Pointer(unsafe.SliceData(make([]Value, size+1)))
	}
	b := (*block)(p)
	b.size = uint32(size)
	return b
}

// smallBlock returns a block whose size is bounded by a constant or by the source.
func (h *Heap) smallBlock(size int) *block {
	h.Charge((size + 1) * Size)
	return allocBlock(size)
}

// newBlock returns a block of any size, or nil if the meter refuses.
func (h *Heap) newBlock(size int) *block {
	if !h.admit(size, Size) || h.Step(size/8) != nil {
		return nil
	}
	return allocBlock(size)
}

// admit charges for a header and count items of the given size.
func (h *Heap) admit(count, size int) bool {
	if count > MaxLen {
		if h.AllocEach(count, size) == nil {
			h.tooLong()
		}
		return false
	}
	return h.Alloc(count*size+Size) == nil
}

func (h *Heap) tooLong() {
	_ = h.Trip(fault.New(fault.MemoryExceeded, "a collection or text is longer than %d", MaxLen))
}
