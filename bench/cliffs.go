package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

//go:embed cliffs.json
var cliffsJSON []byte

// A cliff is one task written in two ways, which should cost about the same.
type cliff struct{ Name, Plain, Variant string }

func loadCliffs() ([]cliff, error) {
	var all []cliff
	err := json.Unmarshal(cliffsJSON, &all)
	return all, err
}

// prepare returns both programs, once they have given the same result.
func (c cliff) prepare() (plain, variant program, err error) {
	if plain, err = loadPtc(c.Plain, nil); err != nil {
		return plain, variant, err
	}
	if variant, err = loadPtc(c.Variant, nil); err != nil {
		return plain, variant, err
	}
	want, err := plain.answer()
	if err != nil {
		return plain, variant, err
	}
	return plain, variant, job{want: want}.check(variant)
}

func (c cliff) measure(budget time.Duration) (plain, variant cost, err error) {
	p, v, err := c.prepare()
	if err != nil {
		return plain, variant, fmt.Errorf("%s: %w", c.Name, err)
	}
	costs, err := measure([]*trial{{name: c.Name, program: p}, {name: c.Name + "'s variant", program: v}}, budget)
	return costs[0], costs[1], err
}

func compareCliffs(o options, progress io.Writer) (tables string, failures error) {
	all, err := loadCliffs()
	if err != nil {
		return "", err
	}
	chosen, err := choose(all, o.workloads, func(c cliff) []string { return []string{c.Name} })
	if err != nil {
		return "", fmt.Errorf("-workloads: %w", err)
	}
	table := [][]string{{"", "plain time", "variant", "ratio", "plain bytes", "variant", "ratio"}}
	for _, c := range chosen {
		_, _ = fmt.Fprint(progress, c.Name, " ")
		plain, variant, err := c.measure(o.budget)
		failures = errors.Join(failures, err)
		table = append(table, []string{
			c.Name,
			plain.formatTime(), variant.formatTime(), formatRatio(ratio(variant.time, plain.time)),
			plain.formatBytes(), variant.formatBytes(), formatRatio(ratio(variant.bytes, plain.bytes)),
		})
	}
	return markdown("The same task written in two ways, on ptc. A ratio is the variant's figure over the plain one's.", table), failures
}
