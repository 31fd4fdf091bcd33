package stdlib

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func uris() []eval.Builtin {
	return []eval.Builtin{{
		Name: "URI.", Args: "[s]", Fn: uriMaker(fault.URISyntax),
		Doc:      "Returns a URI, which is the string s if that is one.",
		Examples: examples{{Source: `(str (URI. "/a?b"))`, Want: `"/a?b"`}},
	}, {
		Name: "URI/create", Args: "[s]", Fn: uriMaker(fault.IllegalArgument),
		Doc:      "Is URI., but fails with an IllegalArgumentException.",
		Examples: examples{{Source: `(str (URI/create "/a?b"))`, Want: `"/a?b"`}},
	}, {
		Name: ".getScheme", Args: "[uri]", Fn: uriPart(func(u *url.URL) string { return u.Scheme }),
		Doc:      "Returns the scheme of a URI, or nil.",
		Examples: examples{{Source: `(.getScheme (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"https"`}},
	}, {
		Name: ".getHost", Args: "[uri]", Fn: uriPart((*url.URL).Hostname),
		Doc:      "Returns its host, or nil.",
		Examples: examples{{Source: `(.getHost (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"example.com"`}},
	}, {
		Name: ".getRawQuery", Args: "[uri]", Fn: uriPart(func(u *url.URL) string { return u.RawQuery }),
		Doc:      "Returns its query as written, or nil.",
		Examples: examples{{Source: `(.getRawQuery (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"x=%31"`}},
	}, {
		Name: ".getQuery", Args: "[uri]", Fn: uriPart(unescapedQuery),
		Doc:      "Returns its query without escapes, or nil.",
		Examples: examples{{Source: `(.getQuery (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"x=1"`}},
	}, {
		Name: ".getFragment", Args: "[uri]", Fn: uriPart(func(u *url.URL) string { return u.Fragment }),
		Doc:      "Returns its fragment, or nil.",
		Examples: examples{{Source: `(.getFragment (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"top"`}},
	}, {
		Name: ".getPath", Args: "[uri]", Fn: uriPath,
		Doc:      "Returns its path without escapes.",
		Examples: examples{{Source: `(.getPath (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `"/a b"`}},
	}, {
		Name: ".getPort", Args: "[uri]", Fn: uriPort,
		Doc:      "Returns its port, or -1.",
		Examples: examples{{Source: `(.getPort (URI. "https://ada@example.com:8443/a%20b?x=%31#top"))`, Want: `8443`}},
	}}
}

// parseURI reads the first argument. It only takes text apart, and reaches nothing.
func parseURI(t *eval.Thread, a eval.Args, class fault.Class) (*url.URL, error) {
	const copies = 8 // an error quotes the text, and a path is kept with and without escapes
	text, err := numberText(t, a)
	if err == nil {
		err = cmp.Or(t.Step(textSteps+len(text)), t.Reserve(len(text), copies))
	}
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(text)
	if err != nil || strings.ContainsAny(text, " \"<>\\^`{|}") {
		return nil, badJavaValue(a[0], "the text is not a URI").WithClass(class).WithHint("URLEncoder/encode escapes a value for a query")
	}
	return u, nil
}

func uriMaker(class fault.Class) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		_, err := parseURI(t, a, class)
		return a[0], err
	}
}

func uriPart(part func(*url.URL) string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		u, err := parseURI(t, a, fault.URISyntax)
		if err != nil || part(u) == "" {
			return value.Nil, err
		}
		return decodedText(t, a, []byte(part(u)))
	}
}

func unescapedQuery(u *url.URL) string {
	if query, err := url.PathUnescape(u.RawQuery); err == nil {
		return query
	}
	return u.RawQuery
}

func uriPath(t *eval.Thread, a eval.Args) (value.Value, error) {
	u, err := parseURI(t, a, fault.URISyntax)
	if err != nil || u.Opaque != "" {
		return value.Nil, err
	}
	return decodedText(t, a, []byte(u.Path))
}

func uriPort(t *eval.Thread, a eval.Args) (value.Value, error) {
	u, err := parseURI(t, a, fault.URISyntax)
	if err != nil {
		return value.Nil, err
	}
	if port, err := strconv.Atoi(u.Port()); err == nil {
		return value.Int(int64(port)), nil
	}
	return value.Int(-1), nil
}
