// Package web is the HTTP plumbing that the model and MCP clients share. It is
// apart from package provider so that embedding the language links no net/http.
//
// The clients call a RoundTripper directly, which follows no redirect, keeps
// no cookie and sets no deadline: the caller's context is the only clock.
package web

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// NewTransport returns a connection pool for many concurrent calls to one
// host. It reads nothing from the environment but the [Proxy].
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  Proxy,
		OnProxyConnectResponse: checkTunnel,
		DialContext:            new(net.Dialer).DialContext,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    1024, // the default of 2 would redial for nearly every parallel call
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// ErrTooLarge reports a body past its limit.
var ErrTooLarge = errors.New("the reply is too large")

// Limit returns a reader that fails with ErrTooLarge after n bytes of r.
func Limit(r io.Reader, n int) io.Reader { return &limited{r, n} }

type limited struct {
	r    io.Reader
	left int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p[:min(len(p), l.left+1)])
	if n > l.left {
		n, err = l.left, ErrTooLarge
	}
	l.left -= n
	return n, err
}

// IsStream reports whether resp holds server-sent events.
func IsStream(resp *http.Response) bool {
	media, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return media == "text/event-stream"
}

// NextEvent returns the data of the next server-sent event that has any, or
// io.EOF. An event that the stream ends in counts if its last line is whole.
func NextEvent(r *bufio.Reader) ([]byte, error) {
	var data []byte
	for {
		line, err := r.ReadBytes('\n')
		if err != nil && (!errors.Is(err, io.EOF) || len(line) > 0) {
			return nil, err
		}
		line = bytes.TrimRight(line, "\r\n")
		if field, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, bytes.TrimPrefix(field, []byte(" "))...), '\n')
		}
		if len(line) > 0 {
			continue
		}
		if data = bytes.TrimSpace(data); len(data) > 0 {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// FitsHeader reports whether s is not empty and can be sent in a header.
func FitsHeader(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// NotSent reports whether a round trip failed before there was a connection.
func NotSent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || is[*tls.CertificateVerificationError](err) || proxyFault(err) != ""
}

// Describe says why a round trip failed. Unlike err's own text, it names no
// address and quotes nothing that the other side sent.
func Describe(err error) string {
	switch {
	case proxyFault(err) != "":
		return proxyFault(err)
	case is[*net.DNSError](err):
		return "the host name was not found"
	case is[*tls.CertificateVerificationError](err):
		return "the server's certificate is not trusted"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer came in time"
	case NotSent(err):
		return "no connection could be made"
	}
	return "the connection was lost"
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
