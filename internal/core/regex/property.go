package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Classes, as arguments for pairs.
const (
	lineEnds        = "\n\n\r\r\u0085\u0085\u2028\u2029"
	verticalSpace   = "\n\r\u0085\u0085\u2028\u2029"
	horizontalSpace = "\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"
	javaSpace       = "\t\r\x1c \u1680\u1680\u2000\u2006\u2008\u200a\u2028\u2029\u205f\u205f\u3000\u3000"
)

// property returns the unsealed set that \p{name} stands for.
func property(name string, f flags) (set, bool) {
	if name == "javaWhitespace" {
		return set{spans: pairs(javaSpace)}, true
	}
	var test func(rune) bool
	fold := f&ignoreCase != 0
	if key, value, ok := strings.Cut(name, "="); ok {
		switch strings.ToLower(key) {
		case "sc", "script":
			test = script(value)
		case "gc", "general_category":
			test = category(value, fold)
		}
	} else if rest, ok := strings.CutPrefix(name, "Is"); ok {
		if test = binaryProperty(rest, fold); test == nil {
			test = category(rest, fold)
		}
		if test == nil {
			test = script(rest)
		}
	} else if rest, ok := strings.CutPrefix(name, "java"); ok {
		test = binaryProperty(rest, fold)
	} else if ends := posixClass(name); ends == "" {
		test = category(name, fold)
	} else if test = binaryProperty(name, fold); test == nil || f&unicodeClasses == 0 {
		if fold && (name == "Lower" || name == "Upper") {
			ends = posixClass("Alpha")
		}
		return set{spans: pairs(ends)}, true
	}
	return set{property: test}, test != nil
}

// posixClass returns a class that, as in Java, is ASCII unless (?U) is on.
func posixClass(name string) string {
	switch name {
	case "ASCII":
		return "\x00\x7f"
	case "Alnum":
		return "09AZaz"
	case "Alpha":
		return "AZaz"
	case "Blank":
		return "\t\t  "
	case "Cntrl":
		return "\x00\x1f\x7f\x7f"
	case "Digit":
		return "09"
	case "Graph":
		return "!~"
	case "Lower":
		return "az"
	case "Print":
		return " ~"
	case "Punct":
		return "!/:@[`{~"
	case "Space":
		return "\t\r  "
	case "Upper":
		return "AZ"
	case "XDigit":
		return "09AFaf"
	}
	return ""
}

func category(name string, fold bool) func(rune) bool {
	if fold && (name == "Lu" || name == "Ll" || name == "Lt") {
		name = "LC"
	}
	if table := unicode.Categories[name]; table != nil {
		return inTables(table)
	}
	return nil
}

func script(name string) func(rune) bool {
	for known, table := range unicode.Scripts {
		if strings.EqualFold(known, name) {
			return inTables(table)
		}
	}
	return nil
}

func binaryProperty(name string, fold bool) func(rune) bool {
	cased := func(tables ...*unicode.RangeTable) func(rune) bool {
		if fold {
			return inTables(unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase)
		}
		return inTables(tables...)
	}
	switch strings.ReplaceAll(strings.ToLower(name), "_", "") {
	case "alpha", "alphabetic":
		return isAlphabetic
	case "alnum":
		return func(r rune) bool { return isAlphabetic(r) || unicode.IsDigit(r) }
	case "ascii":
		return func(r rune) bool { return r <= unicode.MaxASCII }
	case "assigned":
		return func(r rune) bool { return !unicode.Is(unicode.Cn, r) }
	case "blank":
		return func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) }
	case "cntrl", "control":
		return unicode.IsControl
	case "digit":
		return unicode.IsDigit
	case "graph":
		return func(r rune) bool { return !unicode.In(r, unicode.Z, unicode.Cc, unicode.Cn) }
	case "print":
		return func(r rune) bool { return !unicode.In(r, unicode.Zl, unicode.Zp, unicode.Cc, unicode.Cn) }
	case "hexdigit", "xdigit":
		return inTables(unicode.Nd, unicode.Hex_Digit)
	case "ideographic":
		return inTables(unicode.Ideographic)
	case "letter":
		return unicode.IsLetter
	case "letterordigit":
		return inTables(unicode.L, unicode.Nd)
	case "lower", "lowercase":
		return cased(unicode.Ll, unicode.Other_Lowercase)
	case "upper", "uppercase":
		return cased(unicode.Lu, unicode.Other_Uppercase)
	case "titlecase":
		return cased(unicode.Lt)
	case "punct", "punctuation":
		return unicode.IsPunct
	case "space", "whitespace":
		return unicode.IsSpace
	case "word":
		return isWord
	}
	return nil
}

func inTables(tables ...*unicode.RangeTable) func(rune) bool {
	return func(r rune) bool { return unicode.In(r, tables...) }
}

func isAlphabetic(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic) }

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIILetter(r) || isASCIIDigit(r) || r == '_'
	}
	return isAlphabetic(r) || unicode.In(r, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isASCIIDigit(r rune) bool  { return '0' <= r && r <= '9' }
