package mcp

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/ptc/ptc/internal/provider/web"
)

var (
	errOrigin  = errors.New("it is on an origin that network.additional_origins does not list")
	errPrivate = errors.New("it is on a private address, and network.private_network_origins does not list its origin")
)

// origins is the RoundTripper for OAuth. The URLs there come from the server's
// own documents, so it goes only where the host document has said it may.
type origins struct {
	allowed, private []string
	public, open     *http.Transport
}

func newOrigins(h *HTTP) *origins {
	o := &origins{public: web.NewTransport(), open: web.NewTransport()}
	for _, u := range h.OAuth.PrivateNetworkOrigins {
		o.private = append(o.private, originOf(u))
	}
	for _, u := range slices.Concat([]string{h.Endpoint, h.OAuth.Issuer}, h.OAuth.AdditionalOrigins, h.OAuth.PrivateNetworkOrigins) {
		o.allowed = append(o.allowed, originOf(u))
	}
	o.public.Proxy = nil // see throughProxy
	// The address is checked as it is dialled, so a name can't change its answer in between.
	o.public.DialContext = (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !isPublic(to.Addr()) {
			return errPrivate
		}
		return nil
	}}).DialContext
	o.public.DisableKeepAlives, o.open.DisableKeepAlives = true, true // requests are rare, and a Grant has no Close
	return o
}

func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	shared := netip.MustParsePrefix("100.64.0.0/10") // carrier NAT, and many VPNs
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !shared.Contains(ip)
}

func (o *origins) allow(address string) bool {
	return ValidEndpoint(address) && slices.Contains(o.allowed, originOf(address))
}

func (o *origins) RoundTrip(req *http.Request) (*http.Response, error) {
	switch address := req.URL.String(); {
	case !o.allow(address):
		return nil, errOrigin
	case loopback(req.URL.Hostname()) || slices.Contains(o.private, originOf(address)):
		return o.open.RoundTrip(req)
	}
	if proxy, _ := web.Proxy(req); proxy != nil {
		return o.throughProxy(req)
	}
	return o.public.RoundTrip(req)
}

// throughProxy checks the address beforehand, since the proxy is the one that dials.
// A name that only the proxy can resolve passes: the host document has listed it.
func (o *origins) throughProxy(req *http.Request) (*http.Response, error) {
	addresses, _ := net.DefaultResolver.LookupNetIP(req.Context(), "ip", req.URL.Hostname())
	if slices.ContainsFunc(addresses, func(ip netip.Addr) bool { return !isPublic(ip) }) {
		return nil, errPrivate
	}
	return o.open.RoundTrip(req)
}

func (o *origins) client() *http.Client {
	return &http.Client{Transport: o, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// describe is web.Describe for a request that went through origins.
func describe(err error) string {
	for _, refusal := range []error{errOrigin, errPrivate} {
		if strings.Contains(err.Error(), refusal.Error()) { // the SDK flattens errors to text
			return refusal.Error()
		}
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return web.Describe(err)
	}
	return "it is missing, or does not match the configuration"
}
