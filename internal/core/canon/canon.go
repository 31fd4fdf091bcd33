// Package canon writes canonical JSON, the one spelling of a value that
// results, traces and hashes share: no whitespace, keys sorted by their UTF-8
// bytes, the fewest escapes, and floats that stay distinct from integers.
//
// It is not RFC 8785, which sorts by UTF-16 and makes every number a double.
package canon

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns the canonical form of the one JSON value in raw. It refuses
// duplicate keys, bad UTF-8, trailing text and floats too large for 64 bits.
// Integers keep their digits at any size. Stored hashes depend on this spelling.
func JSON(raw []byte) ([]byte, error) { return (&document{sorts: true}).respell(raw) }

// Exact is JSON, but a number that a float would change keeps its digits.
// It is for what a program wrote, which may hold decimals.
func Exact(raw []byte) ([]byte, error) { return (&document{sorts: true, exact: true}).respell(raw) }

// AsWritten is JSON, but leaves the keys in their order. It is for data that a program is to see.
func AsWritten(raw []byte) ([]byte, error) { return new(document).respell(raw) }

func (d *document) respell(raw []byte) ([]byte, error) {
	d.dec, d.text = jsontext.NewDecoder(bytes.NewBuffer(raw)), make([]byte, 0, len(raw))
	if err := d.read(nil); err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	end := d.dec.InputOffset()
	if _, err := d.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("text follows the JSON value that ends at byte %d", end)
	}
	d.nodes = append(d.nodes, node{key: len(d.text)}) // to end the last one
	return d.write(make([]byte, 0, len(raw)), 0), nil
}

// Sum returns the SHA-256 of b in lower-case hex.
func Sum(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}

// Digest returns "sha256:" and the Sum of b.
func Digest(b []byte) string { return "sha256:" + Sum(b) }

// IsDigest reports whether s has the form of a Digest.
func IsDigest(s string) bool {
	sum, ok := strings.CutPrefix(s, "sha256:")
	return ok && len(sum) == 2*sha256.Size && strings.Trim(sum, "0123456789abcdef") == ""
}

// A document is read whole and then written, so that sorting moves no text and
// the cost does not grow with depth.
type document struct {
	sorts bool
	exact bool
	dec   *jsontext.Decoder
	nodes []node // in reading order; a container is followed by its members
	text  []byte // the canonical spellings and unquoted keys that nodes point into
	order []int  // a stack of the members being written, one run an open container
}

// A node is offsets, for there may be one for every two bytes. Its text ends where the next one's key begins.
type node struct {
	key  int // unquoted, for sorting; empty outside an object
	text int // `"key":` in an object, then a scalar or the opening bracket
	next int // the node after this one and its members
}

func (d *document) key(at int) []byte { return d.text[d.nodes[at].key:d.nodes[at].text] }

// read adds the next value, whose quoted key, if it has one, is name.
func (d *document) read(name jsontext.Value) error {
	at := len(d.nodes)
	d.nodes = append(d.nodes, node{key: len(d.text), text: len(d.text)})
	if name != nil {
		d.text, _ = jsontext.AppendUnquote(d.text, name) // the decoder has checked it
		d.nodes[at].text = len(d.text)
		d.text = append(appendQuoted(d.text, name), ':')
	}
	var err error
	if kind := d.dec.PeekKind(); kind == '{' || kind == '[' {
		d.text = append(d.text, byte(kind))
		err = d.readMembers(kind)
	} else {
		err = d.readScalar()
	}
	d.nodes[at].next = len(d.nodes)
	return err
}

func (d *document) readMembers(open jsontext.Kind) error {
	_, err := d.dec.ReadToken()
	for err == nil && d.dec.PeekKind() != jsontext.Kind(closing(byte(open))) {
		var name jsontext.Value
		if open == '{' {
			if name, err = d.dec.ReadValue(); err != nil {
				break
			}
		}
		err = d.read(name)
	}
	if err == nil {
		_, err = d.dec.ReadToken()
	}
	return err
}

func (d *document) readScalar() error {
	v, err := d.dec.ReadValue()
	switch {
	case err != nil:
		return err
	case v.Kind() == '"':
		d.text = appendQuoted(d.text, v)
	case v.Kind() == '0' && d.exact && NeedsDigits(v):
		d.text = appendDigits(d.text, v)
	case v.Kind() == '0' && bytes.ContainsAny(v, ".eE"):
		f, err := strconv.ParseFloat(string(v), 64)
		if err != nil {
			return fmt.Errorf("the number that ends at byte %d is too large for a float", d.dec.InputOffset())
		}
		d.text = AppendFloat(d.text, f)
	case string(v) == "-0":
		d.text = append(d.text, '0')
	default:
		d.text = append(d.text, v...)
	}
	return nil
}

// appendQuoted respells a string that the decoder has checked.
func appendQuoted(dst, quoted []byte) []byte {
	if !bytes.Contains(quoted, []byte(`\u`)) && !bytes.Contains(quoted, []byte(`\/`)) {
		return append(dst, quoted...) // every other escape is canonical already
	}
	s, _ := jsontext.AppendUnquote(nil, quoted)
	return AppendString(dst, string(s))
}

func (d *document) write(dst []byte, at int) []byte {
	n := d.nodes[at]
	dst = append(dst, d.text[n.text:d.nodes[at+1].key]...)
	open := dst[len(dst)-1]
	if open != '{' && open != '[' {
		return dst
	}
	from := len(d.order)
	for i := at + 1; i < n.next; i = d.nodes[i].next {
		d.order = append(d.order, i)
	}
	members := d.order[from:]
	if open == '{' && d.sorts {
		slices.SortFunc(members, func(a, b int) int { return bytes.Compare(d.key(a), d.key(b)) })
	}
	for i, member := range members {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = d.write(dst, member)
	}
	d.order = d.order[:from]
	return append(dst, closing(open))
}

func closing(open byte) byte {
	if open == '{' {
		return '}'
	}
	return ']'
}
