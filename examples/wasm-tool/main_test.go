package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ text, delimiter, want string }{
		{"a,b\n1,\"x,y\"\n", "", `{"columns":["a","b"],"records":[{"a":"1","b":"x,y"}]}`},
		{"\ufeff\"a\";b\r\n1;2\r\n", ";", `{"columns":["a","b"],"records":[{"a":"1","b":"2"}]}`},
		{"a", "", `{"columns":["a"],"records":[]}`},
		{"", "", "there is no header row"},
		{"a,a", "", "two columns have the same name"},
		{"a\n1,2", "", "record on line 2: wrong number of fields"},
		{"a\n\xe9", "", "row 2 is not UTF-8"},
		{"a", "::", "the delimiter must be one character"},
	} {
		result, err := parse(strings.NewReader(c.text), c.delimiter)
		got, _ := json.Marshal(result)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}
