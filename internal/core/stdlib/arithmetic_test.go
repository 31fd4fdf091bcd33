package stdlib

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func callOnIntegers(t *testing.T, name string, integers ...*big.Int) (value.Value, error) {
	t.Helper()
	thread := new(eval.Thread)
	thread.Meter.Start(t.Context(), meter.Limits{}, nil)
	var args eval.Args
	for _, x := range integers {
		args = append(args, value.BigInt(new(big.Int).Set(x)))
	}
	return Table().Lookup(name).Fn(thread, args)
}

// edgyInteger is near a power of two half the time, where overflow checks go wrong.
func edgyInteger(random *rand.Rand) *big.Int {
	x := big.NewInt(random.Int64() >> random.IntN(64))
	if random.IntN(2) == 0 {
		x.Lsh(big.NewInt(1), []uint{0, 31, 32, 62, 63, 63, 64, 130}[random.IntN(8)])
		x.Add(x, big.NewInt(random.Int64N(3)-1))
	}
	if random.IntN(2) == 0 {
		x.Neg(x)
	}
	return x
}

func TestIntegersAgreeWithMathBig(t *testing.T) {
	floorMod := func(z, x, y *big.Int) *big.Int {
		z.Mod(x, y)
		if y.Sign() < 0 && z.Sign() != 0 {
			z.Add(z, y)
		}
		return z
	}
	setBit := func(bit func(old uint) uint) bigOperator {
		return func(z, x, n *big.Int) *big.Int { return z.SetBit(x, int(n.Int64()), bit(x.Bit(int(n.Int64())))) }
	}
	divisor := func(random *rand.Rand) *big.Int {
		if y := edgyInteger(random); y.Sign() != 0 {
			return y
		}
		return big.NewInt(-1)
	}
	count := func(random *rand.Rand) *big.Int { return big.NewInt(random.Int64N(140)) }

	for _, c := range []struct {
		name   string
		model  bigOperator
		second func(*rand.Rand) *big.Int
	}{
		{"+", (*big.Int).Add, edgyInteger},
		{"-", (*big.Int).Sub, edgyInteger},
		{"*", (*big.Int).Mul, edgyInteger},
		{"quot", (*big.Int).Quo, divisor},
		{"rem", (*big.Int).Rem, divisor},
		{"mod", floorMod, divisor},
		{"bit-and", (*big.Int).And, edgyInteger},
		{"bit-or", (*big.Int).Or, edgyInteger},
		{"bit-xor", (*big.Int).Xor, edgyInteger},
		{"bit-and-not", (*big.Int).AndNot, edgyInteger},
		{"bit-shift-left", func(z, x, n *big.Int) *big.Int { return z.Lsh(x, uint(n.Int64())) }, count},
		{"bit-shift-right", func(z, x, n *big.Int) *big.Int { return z.Rsh(x, uint(n.Int64())) }, count},
		{"bit-set", setBit(func(uint) uint { return 1 }), count},
		{"bit-clear", setBit(func(uint) uint { return 0 }), count},
		{"bit-flip", setBit(func(old uint) uint { return old ^ 1 }), count},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 3000 {
			x, y := edgyInteger(random), c.second(random)
			want := c.model(new(big.Int), x, y)
			got, err := callOnIntegers(t, c.name, x, y)
			if err != nil || got.BigInt().Cmp(want) != 0 || got.IsInt() != want.IsInt64() {
				t.Fatalf("(%s %v %v) gave %s and %v, want %v", c.name, x, y, got.Brief(), err, want)
			}
		}
	}
}

func TestIntegerLimitIsExact(t *testing.T) {
	one := big.NewInt(1)
	power := func(n uint) *big.Int { return new(big.Int).Lsh(one, n) }
	top := power(value.MaxIntBits - 1)
	largest := new(big.Int).Sub(power(value.MaxIntBits), one)
	for i, c := range []struct {
		name string
		x, y *big.Int
		fits bool
	}{
		{"+", top, one, true},
		{"+", largest, one, false},
		{"-", largest, one, true},
		{"*", largest, one, true},
		{"*", top, big.NewInt(2), false},
		{"*", new(big.Int).Rsh(largest, 1), big.NewInt(3), false},
		{"quot", largest, big.NewInt(-1), true},
		{"bit-shift-left", one, big.NewInt(value.MaxIntBits - 1), true},
		{"bit-shift-left", one, big.NewInt(value.MaxIntBits), false},
		{"bit-shift-left", new(big.Int), largest, true},
		{"bit-clear", largest, largest, true},
		{"bit-set", one, largest, false},
	} {
		_, err := callOnIntegers(t, c.name, c.x, c.y)
		if c.fits != (err == nil) || err != nil && fault.From(err).Reason != fault.MemoryExceeded {
			t.Errorf("case %d, of %s: got the error %v", i, c.name, err)
		}
	}
}
