package value

import (
	"math"
	"math/big"
	"sync/atomic"
	"unsafe"

	"github.com/ptc/ptc/internal/core/fault"
)

// MaxScale bounds the scale of a decimal, either way. It is the digits of the largest integer.
const MaxScale = MaxIntBits * 30103 / 100000

// A decimal is unscaled / 10^scale, as Java's BigDecimal is.
type decimal struct {
	box      Box
	unscaled big.Int
	scale    int
	nearest  atomic.Uint64 // the inverted bits of its float, once known. Goroutines share a frozen decimal.
}

// decimalBits marks the value of a decimal, so that IsNumber follows no pointer.
const decimalBits = uint64(KindObject)<<kindShift | 1<<formShift

const (
	decimalSize  = 80
	bitsPerDigit = math.Ln10 / math.Ln2
)

// TypeName implements Object.
func (*decimal) TypeName() string { return "decimal" }

// Print implements Object. It pays no meter; DecimalText does.
func (d *decimal) Print() (prefix, text, suffix string) { return "", d.text(), "M" }

// Trace implements Object.
func (d *decimal) Trace(w *Walker) { w.Add(d.bytes() - boxSize) }

func (d *decimal) bytes() int { return decimalSize + 8*cap(d.unscaled.Bits()) }

func (d *decimal) value() Value {
	d.box.Object = d
	return Value{p: unsafe.Pointer(d), n: decimalBits}
}

func (v Value) decimal() *decimal { return (*decimal)(v.p) }

// IsDecimal reports whether v is a decimal.
func (v Value) IsDecimal() bool { return v.n == decimalBits && !v.immediate() }

// Unscaled returns the parts of a decimal, or an integer and 0. They must not be written.
func (v Value) Unscaled() (unscaled *big.Int, scale int) {
	if v.IsDecimal() {
		return &v.decimal().unscaled, v.decimal().scale
	}
	return v.BigInt(), 0
}

// NewDecimal returns unscaled / 10^scale. Nothing may write unscaled afterwards.
func (h *Heap) NewDecimal(unscaled *big.Int, scale int) (Value, error) {
	if unscaled.BitLen() > MaxIntBits || scale > MaxScale || scale < -MaxScale {
		return Nil, h.refuseDecimal()
	}
	d := &decimal{unscaled: *unscaled, scale: scale}
	if words := unscaled.Bits(); cap(words) > len(words)+len(words)/8+4 {
		d.unscaled = *new(big.Int).Set(unscaled) // a small result must not keep its operands' room
	}
	if err := h.Alloc(d.bytes()); err != nil {
		return Nil, err
	}
	return d.value(), nil
}

// FrozenDecimal returns a whole decimal that belongs to no heap.
func FrozenDecimal(n int64) Value {
	d := &decimal{box: Box{mark: frozen}}
	d.unscaled.SetInt64(n)
	return d.value()
}

func (h *Heap) refuseDecimal() error {
	return h.Trip(fault.New(fault.MemoryExceeded, "a decimal would have more than %d digits or places", MaxScale).
		WithHint("a product keeps every place: round it with .setScale or with-precision"))
}

// AdmitProduct pays for multiplying integers of so many bits on the way to a decimal.
// It allows a little more than an integer may have, so that the largest can be compared and rounded.
func (h *Heap) AdmitProduct(xBits, yBits int) error {
	const slack = 256
	if xBits+yBits > MaxIntBits+slack {
		return h.refuseDecimal()
	}
	if err := h.Alloc(96 + (xBits+yBits)/3); err != nil { // with math/big's scratch
		return err
	}
	return h.Step(2 + (xBits+yBits)/512 + ProductSteps(xBits, yBits))
}

// ProductSteps prices multiplying integers of so many bits. Each word of one
// meets each word of the other, until Karatsuba's method takes over.
func ProductSteps(xBits, yBits int) int {
	long, short := max(xBits, yBits)/64+1, min(xBits, yBits)/64+1
	return long * min(short, 8*int(math.Sqrt(float64(short)))) / 16
}

// AddZeros returns x * 10^n, which may be x itself; or 1, if the meter refuses.
func (h *Heap) AddZeros(x *big.Int, n int) *big.Int {
	if n == 0 || x.Sign() == 0 {
		return x
	}
	bits := int(float64(n) * bitsPerDigit)
	if h.AdmitProduct(x.BitLen(), bits) != nil {
		return big.NewInt(1)
	}
	if n <= 18 {
		power := big.NewInt(int64(math.Pow10(n)))
		return power.Mul(power, x)
	}
	if h.AdmitProduct(bits/2, bits/2) != nil || h.Alloc(bits/2) != nil {
		return big.NewInt(1)
	}
	z := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(n)), nil) // 10^n is 5^n, shifted
	return z.Mul(z, x).Lsh(z, uint(n))
}

// Aligned returns two integers or decimals as unscaled integers of one scale.
func (h *Heap) Aligned(a, b Value) (x, y *big.Int, scale int) {
	x, xScale := a.Unscaled()
	y, yScale := b.Unscaled()
	scale = max(xScale, yScale)
	return h.AddZeros(x, scale-xScale), h.AddZeros(y, scale-yScale), scale
}

func (e *exporter) exportDecimal(v Value) Value {
	d := v.decimal()
	e.spend(d.unscaled.BitLen() / 4)
	copied, _ := e.h.NewDecimal(&d.unscaled, d.scale)
	return copied
}
