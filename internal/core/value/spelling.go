package value

import "strings"

// Underscored returns a name with _ for each -, as JSON usually spells it.
func Underscored(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Folded returns a name without what differs between userId, user_id and user-id.
func Folded(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
