package install

import (
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// ParseEnv reads NAME=VALUE lines. Nothing is expanded or unescaped, since a
// secret may hold any character, and no error quotes a line.
func ParseEnv(text string) (map[string]string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, jsondoc.BOM))
	variables := map[string]string{}
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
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
		variables[name], text, number = value, rest, last
	}
	return variables, nil
}

func withoutComment(value string) string {
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value)
}
