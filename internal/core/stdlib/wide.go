package stdlib

import "math"

// A wide is a number of about 106 bits, kept as the sum of two floats. hi is the float nearest to it.
type wide struct{ hi, lo float64 }

func widen(x float64) wide { return wide{hi: x} }

// exactSum returns a + b with what rounding would lose.
func exactSum(a, b float64) wide {
	sum := a + b
	ofB := sum - a
	return wide{sum, (a - (sum - ofB)) + (b - ofB)}
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

func (a wide) plus(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) minus(b wide) wide { return a.plus(b.negated()) }

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi) // the conversion keeps the compiler from fusing this with a later sum
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

func (a wide) over(b wide) wide {
	quotient := a.hi / b.hi
	return exactSum(quotient, (math.FMA(-quotient, b.hi, a.hi)+a.lo-quotient*b.lo)/b.hi)
}

// root returns the square root of a positive number.
func (a wide) root() wide {
	root := math.Sqrt(a.hi)
	return exactSum(root, (math.FMA(-root, root, a.hi)+a.lo)/(2*root))
}
