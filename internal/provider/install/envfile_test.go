package install

import (
	"maps"
	"strings"
	"testing"
)

func TestEnvValuesOfSeveralLines(t *testing.T) {
	const key = "-----BEGIN KEY-----\n  # no comment \nA=b==\n\n-----END KEY-----\n"
	const file = "# it's a key\nexport KEY = \"" + key + "\" # the end\nJSON='{\n \"a\": 1\n}'\nEMPTY=\nAFTER=it's # plain"
	want := map[string]string{"KEY": key, "JSON": "{\n \"a\": 1\n}", "EMPTY": "", "AFTER": "it's"}
	for _, saved := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n") + "\r\n", strings.ReplaceAll(file, "\n", "\r")} {
		if got, err := ParseEnv(saved); !maps.Equal(got, want) {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestEnvErrorsNameLinesAndNoValue(t *testing.T) {
	for file, want := range map[string]string{
		"A='1\n2'\nB=\"hush\nC=3\n":   "line 3: the quote is never closed",
		"A=\"hush\nB=\"hush\"\n":      "line 1: the quoted value ends on line 2",
		"A=\"1\n2\"\nB=-----\nhush/":  "line 4 is not NAME=VALUE",
		"\ufeffA=1\n\ufeffB=“hush”\n": "line 2: the value starts with a curly quote",
	} {
		if _, err := ParseEnv(file); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v", file, err)
		}
	}
}
