package main

import (
	"fmt"
	"slices"
	"strings"
)

// choose returns the items with a name in the comma-separated list, or all if it is empty.
func choose[T any](all []T, list string, names func(T) []string) ([]T, error) {
	if list == "" {
		return all, nil
	}
	wanted := strings.Split(strings.ToLower(strings.ReplaceAll(list, " ", "")), ",")
	var chosen []T
	var known []string
	for _, item := range all {
		known = append(known, names(item)...)
		if slices.ContainsFunc(names(item), func(name string) bool { return slices.Contains(wanted, name) }) {
			chosen = append(chosen, item)
		}
	}
	slices.Sort(known)
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return chosen, nil
}
