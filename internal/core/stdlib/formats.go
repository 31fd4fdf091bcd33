package stdlib

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var formats = []eval.Builtin{{
	Name: "csv/parse-string",
	Args: "[s] [s opts]",
	Doc:  "Returns a map for each row of CSV, from the header's names to strings. It skips empty rows, and a short row ends in nils. The option is :separator.",
	Examples: examples{
		{Source: `(csv/parse-string "name,n\nAda,1\n")`, Want: `[{"name" "Ada" "n" "1"}]`},
		{Source: `(csv/parse-string "a;b\n1,5;2" {:separator ";"})`, Want: `[{"a" "1,5" "b" "2"}]`},
	},
	Fn: parseCSV,
}, {
	Name: "csv/generate-string",
	Args: "[rows] [rows opts]",
	Doc:  "Returns CSV of maps, under a header of all their keys, or of vectors. It takes :separator, and unless :raw is true puts ' before text that a spreadsheet would run.",
	Examples: examples{
		{Source: `(csv/generate-string [{:a "=1+1"} {:a -5 :b "x,y"}])`, Want: `"a,b\n'=1+1,\n-5,\"x,y\"\n"`},
		{Source: `(csv/generate-string [["@a" 1]] {:separator ";" :raw true})`, Want: `"@a;1\n"`},
	},
	Fn: generateCSV,
}, {
	Name:     "base64/encode",
	Args:     "[s]",
	Doc:      "Returns the Base64 of the UTF-8 bytes of s.",
	Examples: examples{{Source: `(base64/encode "héllo")`, Want: `"aMOpbGxv"`}},
	Fn:       encodeBase64,
}, {
	Name:     "base64/decode",
	Args:     "[s]",
	Doc:      "Returns the UTF-8 text that s spells in Base64, plain or URL-safe, with or without padding.",
	Examples: examples{{Source: `(base64/decode "aMOpbGxv")`, Want: `"héllo"`}},
	Fn:       decodeBase64,
}, {
	Name:     "hash/sha256",
	Args:     "[s]",
	Doc:      "Returns the SHA-256 of the UTF-8 bytes of s, in hexadecimal.",
	Examples: examples{{Source: `(subs (hash/sha256 "abc") 0 8)`, Want: `"ba7816bf"`}},
	Fn:       hashSHA256,
}, {
	Name:     "read-string",
	Args:     "[s]",
	Doc:      "Returns the first form of s as data, and evaluates nothing.",
	Examples: examples{{Source: `(read-string "{:a [1 2.5]}")`, Want: `{:a [1 2.5]}`}},
	Fn:       readString,
}, {
	Name:     "edn/read-string",
	Args:     "[s] [opts s]",
	Doc:      "Is read-string, but gives nil for nil, and for text with no form the option :eof or nil.",
	Examples: examples{{Source: `[(clojure.edn/read-string "#{1}") (edn/read-string "")]`, Want: `[#{1} nil]`}},
	Fn:       readEDN,
}}

// formatOptions returns the options in argument i, if there is one, and refuses any that is not known.
func formatOptions(t *eval.Thread, a eval.Args, i int, known ...string) (map[string]value.Value, error) {
	if i >= len(a) {
		return nil, nil
	}
	m, err := a.Map(i)
	if err != nil {
		return nil, err
	}
	t.Charge(512)
	opts := map[string]value.Value{}
	for key, val := range t.InTurn(m) {
		if !key.IsName() || !slices.Contains(known, key.Text()) {
			return nil, fault.New(fault.TypeError, "there is no such option").
				WithDetail("%s", key.Brief()).
				WithHint("it takes :%s", strings.Join(known, " and :"))
		}
		opts[key.Text()] = val
	}
	return opts, t.Err()
}

func csvSeparator(v value.Value) (codec.Separator, error) {
	if v.IsNil() {
		return codec.Separator{}, nil
	}
	if v.Is(value.KindString) {
		if separator, ok := codec.NewSeparator(v.Text()); ok {
			return separator, nil
		}
	}
	return codec.Separator{}, eval.Mismatch(v, ":separator must be one character, other than a double quote or a line break")
}

func parseCSV(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := a.Str(0)
	if err != nil {
		return value.Nil, err
	}
	opts, err := formatOptions(t, a, 1, "separator")
	if err != nil {
		return value.Nil, err
	}
	separator, err := csvSeparator(opts["separator"])
	if err != nil {
		return value.Nil, err
	}
	return codec.ParseCSV(&t.Heap, text, separator)
}

func generateCSV(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsSeqable() || a[0].Is(value.KindMap) || a[0].Is(value.KindString) {
		return value.Nil, a.Want(0, "a sequence of rows").WithHint("write [row] for a single one")
	}
	opts, err := formatOptions(t, a, 1, "separator", "raw")
	if err != nil {
		return value.Nil, err
	}
	separator, err := csvSeparator(opts["separator"])
	if err != nil {
		return value.Nil, err
	}
	rows, err := t.Items(a[0])
	if err != nil {
		return value.Nil, err
	}
	w := codec.CSVWriter{Separator: separator, Raw: opts["raw"].Truthy()}
	return w.Generate(&t.Heap, rows)
}

// bytesOf returns a copy of the first argument, a string, and pays for one pass over it.
func bytesOf(t *eval.Thread, a eval.Args) ([]byte, error) {
	text, err := a.Str(0)
	if err != nil {
		return nil, err
	}
	if t.Step(1+len(text)/16) != nil || t.Reserve(len(text), 1) != nil {
		return nil, t.Err()
	}
	return []byte(text), nil
}

func encodeBase64(t *eval.Thread, a eval.Args) (value.Value, error) {
	plain, err := bytesOf(t, a)
	if err != nil {
		return value.Nil, err
	}
	if err := t.Reserve(base64.StdEncoding.EncodedLen(len(plain)), 1); err != nil {
		return value.Nil, err
	}
	return t.StringOf(base64.StdEncoding.AppendEncode(nil, plain)), t.Err()
}

func decodeBase64(t *eval.Thread, a eval.Args) (value.Value, error) {
	coded, err := bytesOf(t, a)
	if err != nil {
		return value.Nil, err
	}
	if err := t.Reserve(len(coded), 1); err != nil {
		return value.Nil, err
	}
	coded = bytes.TrimRight(coded, "= \r\n")
	encoding := base64.RawStdEncoding
	if bytes.ContainsAny(coded, "-_") {
		encoding = base64.RawURLEncoding
	}
	plain, err := encoding.AppendDecode(nil, coded)
	if at, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return value.Nil, fault.New(fault.RuntimeError, "the text is not Base64").
			WithDetail("it goes wrong at character %d", at+1).
			WithClass(fault.IllegalArgument)
	}
	if !utf8.Valid(plain) {
		return value.Nil, fault.New(fault.RuntimeError, "the decoded bytes are not UTF-8 text").
			WithHint("a string cannot hold binary data: keep it as Base64").
			WithClass(fault.IllegalArgument)
	}
	return t.StringOf(plain), t.Err()
}

func hashSHA256(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := bytesOf(t, a)
	if err != nil {
		return value.Nil, err
	}
	sum := sha256.Sum256(text)
	return t.NewString(hex.EncodeToString(sum[:])), t.Err()
}
