package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// Print returns forms as source that reads back the same, one a line, without
// comments or spare space. It is at most a few times the size of what was read.
func Print(forms []Form) string {
	var b strings.Builder
	printAll(&b, "", forms, "\n", "")
	return b.String()
}

func printAll(b *strings.Builder, opening string, forms []Form, separator, closing string) {
	b.WriteString(opening)
	for i := range forms {
		if i > 0 {
			b.WriteString(separator)
		}
		forms[i].print(b)
	}
	b.WriteString(closing)
}

func (f *Form) print(b *strings.Builder) {
	switch f.Kind {
	case Literal:
		printLiteral(b, f.Value)
	case Symbol:
		b.WriteString(f.Name())
	case Regex:
		b.WriteString(`#"` + f.Value.Text() + `"`)
	case List:
		switch {
		case len(f.Items) == 2 && f.Head() == "quote":
			printAll(b, "'", f.Items[1:], "", "")
		case f.Head() == Var:
			printAll(b, Var, f.Items[1:], "", "")
		default:
			printAll(b, "(", f.Items, " ", ")")
		}
	case Vector:
		printAll(b, "[", f.Items, " ", "]")
	case Map:
		printAll(b, "{", f.Items, " ", "}")
	case Set:
		printAll(b, "#{", f.Items, " ", "}")
	case Lambda:
		printAll(b, "#(", f.Items, " ", ")")
	}
}

func printLiteral(b *strings.Builder, v value.Value) {
	switch v.Kind() {
	case value.KindString:
		b.WriteByte('"')
		for _, c := range []byte(v.Text()) {
			if i := strings.IndexByte("\\\"\n\t\r", c); i >= 0 {
				b.WriteByte('\\')
				c = `\"ntr`[i]
			}
			b.WriteByte(c)
		}
		b.WriteByte('"')
	case value.KindKeyword:
		b.WriteString(":" + v.Text())
	case value.KindBigInt:
		b.WriteString(v.BigInt().String())
	case value.KindFloat:
		if x := v.Float(); math.IsInf(x, 0) || math.IsNaN(x) {
			b.WriteString("##" + strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
			return
		}
		fallthrough
	default:
		b.WriteString(v.Brief())
	}
}
