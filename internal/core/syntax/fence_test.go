package syntax

import (
	"strings"
	"testing"
)

func TestUnfenced(t *testing.T) {
	for source, want := range map[string]string{ // ~ is a backtick
		"~~~clojure\n(+ 1 2)\n~~~":         "          \n(+ 1 2)\n",
		"\n~~~\r\nx\r\n~~~\r\n":            "\n   \r\nx\r\n",
		"~~~ptc-lisp (f)~~~":               "            (f)",
		"~~~x~~~":                          "   x",
		"~~~~clj\n(str \"\n~~~\n\")\n~~~~": "       \n(str \"\n~~~\n\")\n",
		"~~~clj\n(never closed)":           "      \n(never closed)",
		"(str \"~~~\")":                    "(str \"~~~\")",
		"~~~":                              "   ",
	} {
		ticks := strings.NewReplacer("~", "`").Replace
		if got := Unfenced(ticks(source)); got != ticks(want) {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}
