package value

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// compareWithDecimal compares two numbers, of which one is a decimal and none is NaN.
// Beside a float, a decimal counts as the float nearest to it, as in Clojure.
func (h *Heap) compareWithDecimal(a, b Value) int {
	if a.IsFloat() || b.IsFloat() {
		h.Tick(8)
		return cmp.Compare(a.ToFloat(), b.ToFloat())
	}
	if a.IsInt() || b.IsInt() {
		h.Charge(48) // for its big.Int
	}
	x, xScale := a.Unscaled()
	y, yScale := b.Unscaled()
	if x.Sign() != y.Sign() || x.Sign() == 0 {
		return cmp.Compare(x.Sign(), y.Sign())
	}
	if gap := logSize(x, xScale) - logSize(y, yScale); math.Abs(gap) > 2 {
		return x.Sign() * cmp.Compare(gap, 0)
	}
	x, y, _ = h.Aligned(a, b)
	h.Tick(1 + len(x.Bits())/8)
	return x.Cmp(y)
}

// logSize returns the binary logarithm of a decimal's size, to within 1.
func logSize(unscaled *big.Int, scale int) float64 {
	return float64(unscaled.BitLen()) - float64(scale)*bitsPerDigit
}

// orderWithDecimal is KeyOrder where one key is a decimal. Of equal numbers, an integer comes first and a float last.
func (h *Heap) orderWithDecimal(a, b Value) int {
	if !a.IsNumber() || !b.IsNumber() {
		return compareBools(!a.IsNumber(), !b.IsNumber())
	}
	order, _ := h.CompareNumbers(a, b)
	return cmp.Or(order, compareBools(a.IsFloat(), b.IsFloat()), compareBools(a.IsDecimal(), b.IsDecimal()))
}

// hashDecimal returns the number modulo a prime. So 1.5M and 1.50M agree, with no zeros to strip.
func (h *Heap) hashDecimal(d *decimal) uint64 {
	const prime = 1<<61 - 1
	const tenth = prime - (prime-1)/10
	times := func(x, y uint64) uint64 {
		hi, lo := bits.Mul64(x, y)
		return bits.Rem64(hi, lo, prime)
	}
	words := d.unscaled.Bits()
	h.Tick(2 + len(words)/2)
	var sum uint64
	for i := len(words) - 1; i >= 0; i-- {
		sum = (times(sum, 1<<bits.UintSize%prime) + uint64(words[i])%prime) % prime
	}
	base, power := uint64(tenth), d.scale
	if power < 0 {
		base, power = 10, -power
	}
	for ; power > 0; power /= 2 {
		if power%2 == 1 {
			sum = times(sum, base)
		}
		base = times(base, base)
	}
	return sum * uint64(d.unscaled.Sign())
}

// float returns the nearest float. It has no meter to pay, so it does the work only once.
func (d *decimal) float() float64 {
	if d.nearest.Load() == 0 {
		d.nearest.Store(^math.Float64bits(d.findFloat()))
	}
	return math.Float64frombits(^d.nearest.Load())
}

// findFloat reads only the leading bits, so it takes some microseconds at most.
func (d *decimal) findFloat() float64 {
	const exactPower, keptBits = 22, 256
	x := &d.unscaled
	switch {
	case x.BitLen() <= 53 && 0 <= d.scale && d.scale <= exactPower:
		return float64(x.Int64()) / math.Pow10(d.scale)
	case x.BitLen() <= keptBits:
		f, _ := strconv.ParseFloat(x.String()+"e"+strconv.Itoa(-d.scale), 64) // out of range, it is infinite
		return f
	}
	dropped := x.BitLen() - keptBits
	z := new(big.Float).SetInt(new(big.Int).Rsh(new(big.Int).SetBits(x.Bits()), uint(dropped)))
	z.SetMantExp(z, dropped)
	base := new(big.Float).SetPrec(keptBits).SetInt64(10)
	if d.scale > 0 {
		base.Quo(big.NewFloat(1), base)
	}
	for power := max(d.scale, -d.scale); power > 0; power /= 2 {
		if power%2 == 1 {
			z.Mul(z, base)
		}
		base.Mul(base, base)
	}
	f, _ := z.Float64()
	return f * float64(x.Sign())
}
