package main

import "strings"

func fill[T any](count int, item func(n int) T) []T {
	items := make([]T, count)
	for n := range items {
		items[n] = item(n)
	}
	return items
}

// A generator is a 64-bit linear congruential one, so that no Go version can change the data.
type generator struct{ state uint64 }

func (g *generator) below(n int) int {
	g.state = g.state*6364136223846793005 + 1442695040888963407
	return int(g.state>>33) % n
}

func (g *generator) pick(items ...string) string { return items[g.below(len(items))] }

func (g *generator) word() string {
	const consonants, vowels = "bdfgklmnprstv", "aeiou"
	var word []byte
	for range 1 + g.below(4) {
		word = append(word, consonants[g.below(len(consonants))], vowels[g.below(len(vowels))])
	}
	return string(word)
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (g *generator) sentence(words int) string {
	return strings.Join(fill(words, func(int) string { return g.word() }), " ")
}
