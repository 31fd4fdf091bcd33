package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Proxy returns the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for req, or nil. This machine never has one.
func Proxy(req *http.Request) (*url.URL, error) {
	host := strings.ToLower(strings.TrimSuffix(req.URL.Hostname(), "."))
	ip, _ := netip.ParseAddr(host) // a name gives no address
	if host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified() {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

// A tunnelRefused is a proxy's status for CONNECT.
type tunnelRefused int

func (status tunnelRefused) Error() string {
	return fmt.Sprintf("the proxy refused the connection with HTTP %d", int(status))
}

// checkTunnel gives a refusal a type. net/http's own error is only the proxy's words.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
	if resp.StatusCode != http.StatusOK {
		return tunnelRefused(resp.StatusCode)
	}
	return nil
}

// proxyFault says how a round trip failed at the proxy, or returns "".
func proxyFault(err error) string {
	if refusal, ok := errors.AsType[tunnelRefused](err); ok {
		return refusal.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		return "the proxy could not be reached"
	}
	return ""
}
