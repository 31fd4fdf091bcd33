package stdlib

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

func digests() []eval.Builtin {
	return []eval.Builtin{{
		Name: "MessageDigest/getInstance", Args: "[algorithm]", Fn: newDigest,
		Doc:      "Returns a digest by MD5, SHA-1, SHA-256 or SHA-512.",
		Examples: examples{{Source: `(count (.digest (MessageDigest/getInstance "SHA-256")))`, Want: `32`}},
		Traits:   hasEffects,
	}, {
		Name: ".update", Args: "[digest bytes]", Fn: methodOf(digestClass, digestUpdate),
		Doc:      "Adds bytes to a digest.",
		Examples: examples{{Source: `(let [d (MessageDigest/getInstance "MD5")] (.update d (.getBytes "abc")) (first (.digest d)))`, Want: `-112`}},
		Traits:   hasEffects,
	}, {
		Name: ".digest", Args: "[digest] [digest bytes]", Fn: methodOf(digestClass, digestSum),
		Doc:      "Returns the hash of all that was added, as bytes, and starts afresh.",
		Examples: examples{{Source: `(format "%02x" (first (.digest (MessageDigest/getInstance "MD5") (.getBytes "abc"))))`, Want: `"90"`}},
		Traits:   hasEffects,
	}}
}

// A MessageDigest's part is the name of its algorithm. Its state is nil, or a digestState.
const (
	digestClass = "java.security.MessageDigest"
	digestSize  = 256 // bytes that hold any hash's state
)

// A digestState is a hash that is never written again: each update is made to a clone.
type digestState struct{ hash hash.Cloner }

func (*digestState) TypeName() string                     { return digestClass }
func (*digestState) Print() (prefix, text, suffix string) { return "", "#<" + digestClass + ">", "" }
func (*digestState) Trace(w *value.Walker)                { w.Add(digestSize) }

func hashNamed(name value.Value) func() hash.Hash {
	switch {
	case isOneOf(name, "MD5", "md5"):
		return md5.New
	case isOneOf(name, "SHA-1", "SHA1", "sha-1", "sha1"):
		return sha1.New
	case isOneOf(name, "SHA-256", "SHA256", "sha-256", "sha256"):
		return sha256.New
	case isOneOf(name, "SHA-512", "SHA512", "sha-512", "sha512"):
		return sha512.New
	}
	return nil
}

func newDigest(t *eval.Thread, a eval.Args) (value.Value, error) {
	if hashNamed(a[0]) == nil {
		return value.Nil, wantJavaType(a, 0, `"MD5", "SHA-1", "SHA-256" or "SHA-512"`)
	}
	return newJavaObject(t, digestClass, value.Nil, a[0]), nil
}

// extendedHash returns a copy of a digest's hash, with any bytes in the second argument added.
func extendedHash(t *eval.Thread, o *javaObject, a eval.Args) (h hash.Cloner, err error) {
	var data []byte
	if len(a) == 2 {
		if data, err = bytesArgument(t, a, 1); err != nil {
			return nil, err
		}
	}
	t.Tick(2 * textSteps)
	t.Charge(digestSize)
	h = hashNamed(o.parts[0])().(hash.Cloner)
	if state, ok := t.Content(o.cell).Object().(*digestState); ok {
		if h, err = state.hash.Clone(); err != nil {
			return nil, err
		}
	}
	_, err = h.Write(data)
	return h, err
}

func digestUpdate(t *eval.Thread, o *javaObject, a eval.Args) (value.Value, error) {
	h, err := extendedHash(t, o, a)
	if err == nil {
		state := t.NewObject(&digestState{h}, digestSize)
		*t.Edit(o.cell) = state
	}
	return value.Nil, err
}

func digestSum(t *eval.Thread, o *javaObject, a eval.Args) (value.Value, error) {
	h, err := extendedHash(t, o, a)
	if err != nil {
		return value.Nil, err
	}
	*t.Edit(o.cell) = value.Nil
	return byteVector(t, h.Sum(nil))
}
