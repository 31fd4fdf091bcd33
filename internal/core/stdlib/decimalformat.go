package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func numberFormats() []eval.Builtin {
	return []eval.Builtin{{
		Name: "DecimalFormat.", Args: "[pattern]", Fn: newDecimalFormat,
		Doc:      "Returns a formatter of numbers for .format, from a pattern of # 0 , and . with any text around it. It rounds halves to even.",
		Examples: examples{{Source: `(.format (DecimalFormat. "#,##0.00") 1234.5)`, Want: `"1,234.50"`}},
	}, {
		Name: "NumberFormat/getInstance", Args: "[] [locale]", Fn: numberFormat("#,##0.###"),
		Doc:      "Returns a formatter of up to three places.",
		Examples: examples{{Source: `(.format (NumberFormat/getInstance Locale/US) 1234.5)`, Want: `"1,234.5"`}},
	}, {
		Name: "NumberFormat/getNumberInstance", Args: "[] [locale]", Fn: numberFormat("#,##0.###"),
		Doc:      "Is NumberFormat/getInstance.",
		Examples: examples{{Source: `(.format (NumberFormat/getNumberInstance Locale/US) 1234.5)`, Want: `"1,234.5"`}},
	}, {
		Name: "NumberFormat/getCurrencyInstance", Args: "[] [locale]", Fn: numberFormat("$#,##0.00"),
		Doc:      "Returns a formatter of dollars.",
		Examples: examples{{Source: `(.format (NumberFormat/getCurrencyInstance Locale/US) -1234.5)`, Want: `"-$1,234.50"`}},
	}, {
		Name: "NumberFormat/getPercentInstance", Args: "[] [locale]", Fn: numberFormat("#,##0%"),
		Doc:      "Returns a formatter of whole percentages.",
		Examples: examples{{Source: `(.format (NumberFormat/getPercentInstance Locale/US) 0.256)`, Want: `"26%"`}},
	}}
}

// A decimalFormat is Java's, without exponents, quotes or a pattern for negative numbers.
type decimalFormat struct {
	pattern        string
	prefix, suffix string
	group          int // digits between commas, or 0
	leastWhole     int
	least, most    int // places
}

const decimalFormatSize = 80

func (*decimalFormat) TypeName() string { return "java.text.DecimalFormat" }
func (f *decimalFormat) Print() (prefix, text, suffix string) {
	return "#java[java.text.DecimalFormat ", f.pattern, "]"
}
func (f *decimalFormat) Trace(w *value.Walker) { w.Add(decimalFormatSize + len(f.pattern)) }

func numberFormat(pattern string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 1 && !isLocale(a[0]) {
			return value.Nil, wantJavaType(a, 0, "Locale/US, Locale/ENGLISH or Locale/ROOT")
		}
		return newDecimalFormat(t, eval.Args{value.FrozenString(pattern)})
	}
}

func newDecimalFormat(t *eval.Thread, a eval.Args) (value.Value, error) {
	const marks, longest = "#0,.", 200
	pattern, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	start, end := strings.IndexAny(pattern, marks), strings.LastIndexAny(pattern, marks)+1
	if len(pattern) > longest || start < 0 || strings.Trim(pattern[start:end], marks) != "" ||
		strings.Count(pattern, ".") > 1 || strings.ContainsAny(pattern, ";'¤‰") {
		return value.Nil, badJavaValue(a[0], "the pattern is not one run of # 0 , and . with plain text around it").
			WithClass(fault.IllegalArgument).WithHint("format also writes exponents and padding")
	}
	t.Tick(textSteps)
	pattern = strings.Clone(pattern)
	whole, places, hasPoint := strings.Cut(pattern[start:end], ".")
	f := &decimalFormat{
		pattern: pattern, prefix: pattern[:start], suffix: pattern[end:],
		leastWhole: strings.Count(whole, "0"), least: strings.Count(places, "0"), most: len(places),
	}
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		f.group = len(whole) - comma - 1
	}
	if hasPoint && f.leastWhole+f.least == 0 { // Java reads #.## as 0.##
		f.leastWhole = 1
	}
	return t.NewObject(f, decimalFormatSize+len(pattern)), nil
}

// format returns the text of the second argument.
func (f *decimalFormat) format(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	if !a[1].IsNumber() {
		return value.Nil, wantJavaNumber(a, 1)
	}
	b := value.TextBuilder{Heap: &t.Heap}
	if signed(a[1]) < 0 {
		b.AddByte('-')
	}
	b.Add(f.prefix)
	if strings.Contains(f.pattern, "%") {
		a[1], err = multiply(t, a[1], value.Int(100))
	}
	if err == nil {
		a[1], err = newJavaDecimal(t, a[1:])
	}
	if err == nil {
		a[1], err = divideToScale(t, a[1], value.Int(1), f.most, roundHalfEven)
	}
	if err != nil {
		return value.Nil, err
	}
	whole, places, _ := strings.Cut(strings.TrimLeft(t.PlainText(a[1]), "-0"), ".")
	if t.Err() != nil {
		return value.Nil, t.Err()
	}
	places = places[:max(f.least, len(strings.TrimRight(places, "0")))]
	width := max(len(whole), f.leastWhole, 1-len(places))
	for left := width; left > 0 && t.Step(1) == nil; left-- {
		if f.group > 0 && left%f.group == 0 && left < width {
			b.AddByte(',')
		}
		if left > len(whole) {
			b.AddByte('0')
		} else {
			b.AddByte(whole[len(whole)-left])
		}
	}
	if places != "" {
		b.AddByte('.')
		b.Add(places)
	}
	b.Add(f.suffix)
	return b.Done()
}
