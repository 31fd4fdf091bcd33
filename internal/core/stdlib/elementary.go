package stdlib

import "math"

// Go's pow can be hundreds of units off in the last place, and its logarithms
// and angles a few, which shows in print. Java's nearly always give the nearest
// float. So these work in wide numbers and round once. They leave zeros,
// infinities and the ends of the range to Go.

// nearestSteps is what one of these functions costs.
const nearestSteps = 16

// isModerate reports whether wide arithmetic on x is far from overflow and underflow.
func isModerate(x float64) bool { return 1e-290 < math.Abs(x) && math.Abs(x) < 1e290 }

// wideExp returns e to the power x, as a fraction times a power of two.
func wideExp(x wide) (fraction wide, exponent int) {
	ln2 := wide{math.Ln2, 2.3190468138462996e-17}
	doublings := math.Round(x.hi / math.Ln2)
	x = x.minus(ln2.times(widen(doublings)))
	series := widen(1)
	for n := 18.0; n > 0; n-- {
		series = series.times(x.over(widen(n))).plus(widen(1))
	}
	return series, int(doublings)
}

// wideLog improves Go's logarithm by a step of Newton's method.
func wideLog(x float64) wide {
	scaled, doublings := math.Frexp(x) // Go's Log is wrong for the smallest floats on some processors
	guess := math.Log(scaled) + float64(doublings)*math.Ln2
	fraction, exponent := wideExp(widen(-guess))
	miss := fraction.times(widen(math.Ldexp(x, exponent))).minus(widen(1))
	return widen(guess).plus(miss).minus(widen(miss.hi * miss.hi / 2))
}

func expOfWide(x wide) float64 {
	fraction, exponent := wideExp(x)
	return math.Ldexp(fraction.hi, exponent)
}

func nearestExp(x float64) float64 {
	if math.Abs(x) < 750 {
		return expOfWide(widen(x))
	}
	return math.Exp(x)
}

func nearestLog(x float64) float64 {
	if x <= 0 || !isFiniteFloat(x) {
		return math.Log(x)
	}
	return wideLog(x).hi
}

func nearestLog10(x float64) float64 {
	if x <= 0 || !isFiniteFloat(x) {
		return math.Log10(x)
	}
	return wideLog(x).over(wide{math.Ln10, -2.1707562233822494e-16}).hi
}

func nearestPower(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case math.Abs(x) == 1 && !isFiniteFloat(y):
		return math.NaN() // as in Java
	case rough == 0 || !isFiniteFloat(rough) || y == 0 || math.Abs(x) == 1:
		return rough
	case y == math.Trunc(y) && 0 < y && y <= 1024 && isModerate(rough):
		return wholePower(x, int(y)).hi
	}
	return math.Copysign(expOfWide(wideLog(math.Abs(x)).times(widen(y))), rough)
}

// wholePower is quicker than going by the logarithm, and exact where the result lies halfway between two floats.
func wholePower(x float64, n int) wide {
	if n == 1 {
		return widen(x)
	}
	half := wholePower(x, n/2)
	if n%2 == 0 {
		return half.times(half)
	}
	return half.times(half).times(widen(x))
}

func nearestHypot(x, y float64) float64 {
	if !isModerate(x*x + y*y) {
		return math.Hypot(x, y)
	}
	return widen(x).times(widen(x)).plus(widen(y).times(widen(y))).root().hi
}

// wideSinCos takes the whole quarter turns out of an angle, and sums the two series for the rest.
func wideSinCos(angle float64) (sin, cos wide) {
	quarters, x := math.Round(angle/(math.Pi/2)), widen(angle)
	for _, part := range [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33} {
		x = x.minus(widen(part).times(widen(quarters)))
	}
	square := x.times(x)
	sin, cos = widen(1), widen(1)
	for n := 22.0; n > 0; n -= 2 {
		sin = widen(1).minus(sin.times(square.over(widen(n * (n + 1)))))
		cos = widen(1).minus(cos.times(square.over(widen(n * (n - 1)))))
	}
	sin = sin.times(x)
	for range int64(quarters) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

// ofAngle returns the function that pick makes of a sine and a cosine.
func ofAngle(rough func(float64) float64, pick func(sin, cos wide) wide) func(float64) float64 {
	return func(angle float64) float64 {
		if !isModerate(angle) || math.Abs(angle) > 1e14 {
			return rough(angle)
		}
		return pick(wideSinCos(angle)).hi
	}
}

func sineOf(sin, _ wide) wide   { return sin }
func cosineOf(_, cos wide) wide { return cos }

// angleOf improves Go's angle of a point, by turning the point back and adding the angle that is left.
func angleOf(y, x wide) float64 {
	guess := math.Atan2(y.hi, x.hi)
	if !isModerate(y.hi) || !isModerate(x.hi) || !isModerate(guess) {
		return guess
	}
	sin, cos := wideSinCos(guess)
	return guess + y.times(cos).minus(x.times(sin)).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

func nearestAtan(x float64) float64 { return angleOf(widen(x), widen(1)) }

// javaAtan2 rounds the slope first, as Java does.
func javaAtan2(y, x float64) float64 {
	if !isModerate(y / x) {
		return math.Atan2(y, x)
	}
	angle := nearestAtan(math.Abs(y / x))
	if x < 0 {
		angle = math.Pi - (angle - 1.2246467991473532e-16)
	}
	return math.Copysign(angle, y)
}

// otherLeg returns the cosine that goes with a sine, or the reverse.
func otherLeg(x float64) wide { return exactSum(1, x).times(exactSum(1, -x)).root() }

func nearestAsin(x float64) float64 {
	if math.Abs(x) < 1 {
		return angleOf(widen(x), otherLeg(x))
	}
	return math.Asin(x)
}

func nearestAcos(x float64) float64 {
	if math.Abs(x) < 1 {
		return angleOf(otherLeg(x), widen(x))
	}
	return math.Acos(x)
}
