package stdlib

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"math"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func javaBytes() []eval.Builtin {
	return []eval.Builtin{{
		Name: ".getBytes", Args: "[s] [s charset]", Fn: stringMethod(getBytes),
		Doc:      "Returns a vector of the bytes of s, each from -128 to 127.",
		Examples: examples{{Source: `(vec (.getBytes "aé" "UTF-8"))`, Want: `[97 -61 -87]`}},
	}, {
		Name: "String.", Args: "[] [x] [bytes charset]", Fn: newJavaString,
		Doc:      "Returns the string of a vector of bytes or characters, or of a StringBuilder.",
		Examples: examples{{Source: `(String. (.getBytes "aé" "UTF-8") "UTF-8")`, Want: `"aé"`}},
	}, {
		Name: "StandardCharsets/UTF_8", Const: value.FrozenString("UTF-8"),
		Doc:      "The default charset.",
		Examples: examples{{Source: `(str StandardCharsets/UTF_8)`, Want: `"UTF-8"`}},
	}, {
		Name: "StandardCharsets/ISO_8859_1", Const: value.FrozenString("ISO-8859-1"),
		Doc:      "The charset of the first 256 code points.",
		Examples: examples{{Source: `(vec (.getBytes "é" StandardCharsets/ISO_8859_1))`, Want: `[-23]`}},
	}, {
		Name: "StandardCharsets/US_ASCII", Const: value.FrozenString("US-ASCII"),
		Doc:      "The charset of the first 128 code points.",
		Examples: examples{{Source: `(vec (.getBytes "é" StandardCharsets/US_ASCII))`, Want: `[63]`}},
	}, {
		Name: "URLEncoder/encode", Args: "[s] [s charset]", Fn: ofStrings(urlEncode),
		Doc:      "Escapes s for the query of a URL.",
		Examples: examples{{Source: `(URLEncoder/encode "a b&é*~" "UTF-8")`, Want: `"a+b%26%C3%A9*%7E"`}},
	}, {
		Name: "URLDecoder/decode", Args: "[s] [s charset]", Fn: ofStrings(urlDecode),
		Doc:      "Undoes URLEncoder/encode.",
		Examples: examples{{Source: `(URLDecoder/decode "a+b%26%C3%A9" "UTF-8")`, Want: `"a b&é"`}},
	}, {
		Name: "Base64/getEncoder", Args: "[]", Fn: base64Getter(false),
		Doc:      "Returns an encoder of Base64.",
		Examples: examples{{Source: `(.encodeToString (Base64/getEncoder) (.getBytes "a?>?"))`, Want: `"YT8+Pw=="`}},
	}, {
		Name: "Base64/getUrlEncoder", Args: "[]", Fn: base64Getter(true),
		Doc:      "Returns an encoder that writes - and _ for + and /.",
		Examples: examples{{Source: `(.encodeToString (Base64/getUrlEncoder) (.getBytes "a?>?"))`, Want: `"YT8-Pw=="`}},
	}, {
		Name: "Base64/getDecoder", Args: "[]", Fn: base64Getter(false),
		Doc:      "Returns a decoder of Base64, with or without padding.",
		Examples: examples{{Source: `(String. (.decode (Base64/getDecoder) "YQ=="))`, Want: `"a"`}},
	}, {
		Name: "Base64/getUrlDecoder", Args: "[]", Fn: base64Getter(true),
		Doc:      "Returns a decoder that reads - and _ for + and /.",
		Examples: examples{{Source: `(String. (.decode (Base64/getUrlDecoder) "YT8-Pw"))`, Want: `"a?>?"`}},
	}, {
		Name: ".withoutPadding", Args: "[encoder]", Fn: withoutPadding,
		Doc:      "Returns an encoder that writes no = at the end.",
		Examples: examples{{Source: `(.encodeToString (.withoutPadding (Base64/getEncoder)) (.getBytes "a"))`, Want: `"YQ"`}},
	}, {
		Name: ".encodeToString", Args: "[encoder bytes]", Fn: encodeToString,
		Doc:      "Returns bytes as Base64 text.",
		Examples: examples{{Source: `(.encodeToString (Base64/getEncoder) (.getBytes "a"))`, Want: `"YQ=="`}},
	}, {
		Name: ".encode", Args: "[encoder bytes]", Fn: encodeToBytes,
		Doc:      "Returns the bytes of that text.",
		Examples: examples{{Source: `(String. (.encode (Base64/getEncoder) (.getBytes "a")))`, Want: `"YQ=="`}},
	}, {
		Name: ".decode", Args: "[decoder s]", Fn: decodeToBytes,
		Doc:      "Returns the bytes that Base64 text, or its bytes, stand for.",
		Examples: examples{{Source: `(vec (.decode (Base64/getDecoder) "/w=="))`, Want: `[-1]`}},
	}}
}

// A base64Coder is a Base64.Encoder or a Base64.Decoder.
type base64Coder struct{ encoding *base64.Encoding }

func (base64Coder) TypeName() string                     { return "java.util.Base64" }
func (base64Coder) Print() (prefix, text, suffix string) { return "", "#<Base64>", "" }
func (base64Coder) Trace(w *value.Walker)                { w.Add(value.Size) }

func base64Getter(forURLs bool) eval.Func {
	return func(t *eval.Thread, _ eval.Args) (value.Value, error) {
		if forURLs {
			return t.NewObject(base64Coder{base64.URLEncoding}, value.Size), nil
		}
		return t.NewObject(base64Coder{base64.StdEncoding}, value.Size), nil
	}
}

func withoutPadding(t *eval.Thread, a eval.Args) (value.Value, error) {
	coder, ok := a[0].Object().(base64Coder)
	if !ok {
		return value.Nil, wantJavaType(a, 0, "a Base64 encoder")
	}
	return t.NewObject(coder.unpadded(), value.Size), nil
}

func (c base64Coder) unpadded() base64Coder {
	if c.encoding == base64.URLEncoding || c.encoding == base64.RawURLEncoding {
		return base64Coder{base64.RawURLEncoding}
	}
	return base64Coder{base64.RawStdEncoding}
}

// coderAndBytes returns the arguments of a coder's method, and pays for the buffer of its result.
func coderAndBytes(t *eval.Thread, a eval.Args) (base64Coder, []byte, error) {
	coder, ok := a[0].Object().(base64Coder)
	if !ok {
		return coder, nil, wantJavaType(a, 0, "a Base64 encoder or decoder")
	}
	data, err := bytesArgument(t, a, 1)
	if err != nil {
		return coder, nil, err
	}
	return coder, data, t.Reserve(len(data), 2)
}

func encodeToString(t *eval.Thread, a eval.Args) (value.Value, error) {
	coder, data, err := coderAndBytes(t, a)
	if err != nil {
		return value.Nil, err
	}
	return t.StringOf(coder.encoding.AppendEncode(nil, data)), nil
}

func encodeToBytes(t *eval.Thread, a eval.Args) (value.Value, error) {
	coder, data, err := coderAndBytes(t, a)
	if err != nil {
		return value.Nil, err
	}
	return byteVector(t, coder.encoding.AppendEncode(nil, data))
}

func decodeToBytes(t *eval.Thread, a eval.Args) (value.Value, error) {
	coder, data, err := coderAndBytes(t, a)
	if err != nil {
		return value.Nil, err
	}
	if !bytes.HasSuffix(data, []byte("=")) {
		coder = coder.unpadded()
	}
	decoded, err := coder.encoding.AppendDecode(nil, data)
	if err != nil || bytes.ContainsAny(data, "\r\n") {
		return value.Nil, badJavaValue(a[1], "the text is not Base64").WithClass(fault.IllegalArgument)
	}
	return byteVector(t, decoded)
}

// bytesArgument returns a copy of argument i: a string, or a vector of bytes.
func bytesArgument(t *eval.Thread, a eval.Args, i int) ([]byte, error) {
	v := a[i]
	if !v.Is(value.KindString) && !v.Is(value.KindVector) {
		return nil, wantJavaType(a, i, "a vector of bytes")
	}
	if err := cmp.Or(t.Step(v.Len()), t.Reserve(v.Len(), 1)); err != nil {
		return nil, err
	}
	if v.Is(value.KindString) {
		return []byte(v.Text()), nil
	}
	data := make([]byte, v.Len())
	for j := range data {
		b := v.At(j)
		if !b.IsInt() || b.Int() < math.MinInt8 || b.Int() > math.MaxUint8 {
			return nil, wantJavaType(a, i, "a vector of bytes")
		}
		data[j] = byte(b.Int())
	}
	return data, nil
}

func byteVector(t *eval.Thread, data []byte) (value.Value, error) {
	out, err := t.NewBuilder(len(data))
	if err != nil {
		return value.Nil, err
	}
	for i := 0; i < len(data) && t.Step(1) == nil; i++ {
		out.Add(value.Int(int64(int8(data[i]))))
	}
	return out.Done()
}

// charsetArgument returns the last code point of the charset that is any second argument.
func charsetArgument(a eval.Args) (rune, error) {
	switch {
	case len(a) < 2 || isOneOf(a[1], "UTF-8", "utf-8", "UTF8", "utf8"):
		return unicode.MaxRune, nil
	case isOneOf(a[1], "ISO-8859-1", "iso-8859-1"):
		return unicode.MaxLatin1, nil
	case isOneOf(a[1], "US-ASCII", "ASCII"):
		return unicode.MaxASCII, nil
	}
	return 0, wantJavaType(a, 1, `"UTF-8", "ISO-8859-1" or "US-ASCII"`)
}

// encodedText returns the bytes of the first argument in the charset that is any second.
func encodedText(t *eval.Thread, a eval.Args) ([]byte, error) {
	last, err := charsetArgument(a)
	if err != nil {
		return nil, err
	}
	data, err := bytesArgument(t, a, 0)
	if err != nil || last == unicode.MaxRune {
		return data, err
	}
	data = data[:0]
	for _, r := range a[0].Text() {
		if r > last {
			r = '?'
		}
		data = append(data, byte(r))
	}
	return data, nil
}

// decodedText returns the string of data in the charset that is any second argument.
func decodedText(t *eval.Thread, a eval.Args, data []byte) (value.Value, error) {
	last, err := charsetArgument(a)
	if err != nil {
		return value.Nil, err
	}
	b := value.TextBuilder{Heap: &t.Heap}
	for len(data) > 0 && t.Step(1) == nil {
		r, size := rune(data[0]), 1
		if last == unicode.MaxRune {
			r, size = utf8.DecodeRune(data)
		} else if r > last {
			r = utf8.RuneError
		}
		b.AddRune(r)
		data = data[size:]
	}
	return b.Done()
}

func getBytes(t *eval.Thread, a eval.Args) (value.Value, error) {
	data, err := encodedText(t, a)
	if err != nil {
		return value.Nil, err
	}
	return byteVector(t, data)
}

func newJavaString(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case len(a) == 0:
		return value.EmptyString, nil
	case a[0].Is(value.KindString) || builderOf(a[0]) != nil:
		return strOf(&t.Heap, a[0])
	case a[0].Is(value.KindVector) && a[0].Len() > 0 && a[0].At(0).Is(value.KindString):
		return strJoin(t, a[:1])
	}
	data, err := bytesArgument(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	return decodedText(t, a, data)
}

// urlEncode is not url.QueryEscape, which differs over * and ~.
func urlEncode(t *eval.Thread, a eval.Args) (value.Value, error) {
	const hex = "0123456789ABCDEF"
	data, err := encodedText(t, a)
	if err != nil {
		return value.Nil, err
	}
	b := value.TextBuilder{Heap: &t.Heap}
	for _, c := range data {
		switch {
		case t.Step(1) != nil:
			return value.Nil, t.Err()
		case c == ' ':
			b.AddByte('+')
		case c < utf8.RuneSelf && javaIsLetterOrDigit(rune(c)) || strings.IndexByte(".-*_", c) >= 0:
			b.AddByte(c)
		default:
			b.AddBytes([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return b.Done()
}

func urlDecode(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := cmp.Or(t.Step(a[0].Len()), t.Reserve(a[0].Len(), 2)); err != nil {
		return value.Nil, err
	}
	text, err := url.QueryUnescape(a[0].Text())
	if err != nil {
		return value.Nil, badJavaValue(a[0], "a %% is not followed by two hexadecimal digits").WithClass(fault.IllegalArgument)
	}
	return decodedText(t, a, []byte(text))
}
