// Package localhttp holds the checks of a server on this machine, which any
// web page or user of the machine can reach.
package localhttp

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// LoopbackHost reports whether r was sent to a loopback name, which a foreign page cannot have.
// Any port will do, since a tunnel may change it.
func LoopbackHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// OwnOrigin reports whether r came from one of the server's own pages, or from no page.
func OwnOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || origin == "http://"+r.Host
}

// SameToken compares in a time that does not tell how much of got was right.
func SameToken(got, want string) bool {
	return subtle.ConstantTimeCompare([]byte(got), []byte(want)) == 1
}
