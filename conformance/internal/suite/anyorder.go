package suite

import (
	"regexp"
	"slices"
	"strings"
)

// An anyOrder is a pattern for a printed value, whose maps may have their entries in any order.
type anyOrder string

func (want anyOrder) matches(printed string) bool {
	token := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|#\{|[\[\]{}]|[^\s\[\]{}]+`)
	a, restOfA := sortedItems(token.FindAllString(string(want), -1))
	b, restOfB := sortedItems(token.FindAllString(printed, -1))
	return slices.Equal(a, b) && slices.Equal(restOfA, restOfB)
}

// sortedItems returns the values up to a closing bracket, with the entries of each map sorted. The rest begins with that bracket.
func sortedItems(tokens []string) (items, rest []string) {
	for len(tokens) > 0 && tokens[0] != "]" && tokens[0] != "}" {
		item := tokens[0]
		tokens = tokens[1:]
		if item == "[" || item == "{" || item == "#{" {
			var inner []string
			inner, tokens = sortedItems(tokens)
			if item == "{" {
				inner = sortedEntries(inner)
			}
			item += strings.Join(inner, " ")
			if len(tokens) > 0 {
				item, tokens = item+tokens[0], tokens[1:]
			}
		}
		items = append(items, item)
	}
	return items, tokens
}

func sortedEntries(keysAndVals []string) (entries []string) {
	for entry := range slices.Chunk(keysAndVals, 2) {
		entries = append(entries, strings.Join(entry, " "))
	}
	slices.Sort(entries)
	return entries
}
