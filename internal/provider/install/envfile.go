package install

import (
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// ParseEnv reads NAME=VALUE lines, and no error quotes one. A secret may hold any character, so nothing is
// expanded. Only the given escapes, each followed by its meaning, are replaced, and only in double quotes.
func ParseEnv(text string, escapes ...string) (map[string]string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	variables := map[string]string{}
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(strings.TrimPrefix(text, jsondoc.BOM), "\n") // files that were joined have one each
		if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' {
			text = rest
			continue
		}
		left, right, assigns := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
		if !assigns || !isVariable(name) {
			return nil, fmt.Errorf("line %d is not NAME=VALUE in UTF-8; a value of several lines needs quotes", number)
		}
		value := strings.TrimSpace(right)
		if strings.IndexAny(value, "“‘") == 0 {
			return nil, fmt.Errorf("line %d: the value starts with a curly quote; put straight ones round it", number)
		}
		if value == "" || value[0] != '"' && value[0] != '\'' {
			variables[name], text = withoutComment(right), rest
			continue
		}
		quote := value[:1]
		_, opened, _ := strings.Cut(text, quote)
		value, rest, closed := strings.Cut(opened, quote)
		if !closed {
			return nil, fmt.Errorf("line %d: the quote is never closed", number)
		}
		last := number + strings.Count(value, "\n")
		after, rest, _ := strings.Cut(rest, "\n")
		if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
			return nil, fmt.Errorf("line %d: the quoted value ends on line %d, and only a comment may follow it", number, last)
		}
		if quote == `"` {
			value = strings.NewReplacer(escapes...).Replace(value)
		}
		variables[name], text, number = value, rest, last
	}
	return variables, nil
}

func withoutComment(value string) string {
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value)
}
