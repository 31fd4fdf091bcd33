package provider

import (
	"net/url"
	"os"
	"strings"
)

// IsSetting reports whether a value that stands where secrets do is surely none: a path,
// or the bare address of a site. Answers name those, and a program needs them whole.
func IsSetting(value string) bool {
	if rest, isAbsolute := strings.CutPrefix(value, "/"); isAbsolute {
		// A key in base64 may start with a slash too. It has capitals, and names no folder.
		top, _, _ := strings.Cut(rest, "/")
		_, err := os.Stat("/" + top)
		return top != "" && err == nil || value == strings.ToLower(value)
	}
	u, err := url.Parse(value)
	return err == nil && strings.HasPrefix(u.Scheme, "http") && strings.TrimSuffix(value, "/") == u.Scheme+"://"+u.Host
}
