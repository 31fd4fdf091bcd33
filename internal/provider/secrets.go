package provider

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A Variable is one entry of a server's environment, which carries secrets and settings alike.
type Variable struct {
	Names   []string // its own, and that of the credential which it is bound to
	Value   string
	Literal bool // the value is written in a document, where people seldom put a secret
}

// Secrets returns what of v must be redacted. A setting has nothing, for results may name it.
func (v Variable) Secrets() []string {
	if inner := SecretsWithin(v.Value); inner != nil || !v.isSetting() {
		return append(inner, v.Value)
	}
	return nil
}

func (v Variable) isSetting() bool {
	switch address, err := url.Parse(v.Value); {
	case isPath(v.Value):
		return true
	case slices.ContainsFunc(v.Names, func(name string) bool { return NamesSecret(name) && !namesLoginSetting(name) }):
		return false
	case slices.ContainsFunc(v.Names, NamesSecret):
		return !looksRandom(v.Value)
	case err == nil && address.Host != "":
		return !looksRandom(address.User.String() + address.RequestURI()) // as a webhook's does
	case slices.ContainsFunc(v.Names, namesSetting):
		return true
	}
	return v.Literal && !looksRandom(v.Value)
}

var innerSecret = sync.OnceValue(func() *regexp.Regexp {
	const (
		inURL  = `://[^/:@\s]*:([^/\s]+)@`
		label  = `(?:key|token|secret|pass|password|pwd|auth|authorization|cookie)(?:=|["']:|: )`
		scheme = `(?:bearer |basic )?`
	)
	return regexp.MustCompile(`(?i)` + inURL + `|` + label + `\s*["']?` + scheme + `([^\s"';&,]+)`)
})

// SecretsWithin returns the passwords and keys in a URL, a connection string or a list of headers.
func SecretsWithin(text string) (secrets []string) {
	for _, match := range innerSecret().FindAllStringSubmatch(text, -1) {
		if secret := match[1] + match[2]; !isPath(secret) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// NamesSecret reports whether a variable, a flag or a parameter is named as credentials are.
func NamesSecret(name string) bool {
	name = strings.ReplaceAll(strings.ToUpper(name), "AUTHOR_", "")
	for word := range strings.FieldsSeq("KEY TOKEN SECRET PASS AUTH CREDENTIAL COOKIE SESSION_ID") {
		if strings.Contains(name, word) {
			return true
		}
	}
	return slices.Contains([]string{"PAT", "PW", "PWD"}, lastWord(name))
}

// namesLoginSetting reports whether a name such as AUTH_URL or TOKEN_TTL is only about credentials.
func namesLoginSetting(name string) bool {
	const words = "AGE DOMAIN ENDPOINT ISSUER MS REALM SECONDS TIMEOUT TTL URI URL"
	return slices.Contains(strings.Fields(words), lastWord(strings.ToUpper(name)))
}

func namesSetting(name string) bool {
	const words = "ACCOUNT BRANCH BUCKET DATABASE DIR DIRECTORY DOMAIN EMAIL FILE FOLDER HOST ID MODEL NAME ORG " +
		"PATH PROJECT REGION REPO ROOT SCHEMA SETTING TABLE TEAM TIMEZONE TZ USER USERNAME VERSION ZONE"
	return slices.Contains(strings.Fields(words), strings.TrimSuffix(lastWord(strings.ToUpper(name)), "S"))
}

func lastWord(name string) string { return name[strings.LastIndexAny(name, "_-.")+1:] }

// isPath looks for the first folder of an absolute path, since one key in 64 begins with a slash too.
func isPath(text string) bool {
	first, rest, hasSlash := strings.Cut(text, "/")
	if first != "" {
		return hasSlash && (first == "." || first == ".." || first == "~")
	}
	top, _, _ := strings.Cut(rest, "/")
	_, err := os.Stat("/" + top)
	return top != "" && err == nil
}

// looksRandom reports whether a word of text changes between digits, small letters and capitals more often than names do.
func looksRandom(text string) bool {
	const mostInAName = 4
	changes, last := 0, ' '
	for _, r := range text {
		switch {
		case unicode.IsSpace(r), r == ',':
			changes = 0
		case unicode.IsDigit(last) && unicode.IsLetter(r), unicode.IsLetter(last) && unicode.IsDigit(r), unicode.IsLower(last) && unicode.IsUpper(r):
			changes++
		}
		if changes > mostInAName {
			return true
		}
		last = r
	}
	return false
}
