package repl

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
)

// complete returns the names that could finish the word before the cursor, and the text around that word.
func (r *REPL) complete(line string, cursor int) (head string, names []string, tail string) {
	runes := []rune(line)
	before, tail := string(runes[:cursor]), string(runes[cursor:])
	start := strings.LastIndexAny(before, " \t,()[]{}'\"") + 1
	head, word := before[:start], before[start:]
	if word == "" {
		return head, []string{"  "}, tail // indentation, typed or pasted
	}
	names = slices.DeleteFunc(r.vocabulary(start == 0), func(name string) bool { return !strings.HasPrefix(name, word) })
	slices.Sort(names)
	return head, slices.Compact(names), tail
}

func (r *REPL) vocabulary(withCommands bool) []string {
	builtins := stdlib.Table()
	names := slices.Concat(r.Session.Vocabulary(r.Mission), eval.SpecialNames(), builtins.Members("core"))
	for _, topic := range builtins.Topics() {
		for i := range topic.Builtins {
			names = append(names, topic.Builtins[i].Name)
		}
	}
	if withCommands {
		for _, c := range r.commands() {
			names = append(names, c.Name)
		}
	}
	return names
}
