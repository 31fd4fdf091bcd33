package llm

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxListed bounds the tool calls, or the parts of the content, in one reply.
// An item of three bytes on the wire takes over a hundred in memory.
const maxListed = 10_000

var errTooMany = errors.New("the list is too long")

// A list is an array in a reply. Decoding gives up past maxListed items.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return eachItem(dec, func(i int) error {
		if i == maxListed {
			return errTooMany
		}
		*l = append(*l, *new(T))
		return json.UnmarshalDecode(dec, &(*l)[i])
	})
}

// A first is an array in a reply, of which only the first item is kept.
type first[T any] []T

func (f *first[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return eachItem(dec, func(i int) error {
		if i > 0 {
			return dec.SkipValue()
		}
		*f = make([]T, 1)
		return json.UnmarshalDecode(dec, &(*f)[0])
	})
}

// eachItem has read consume each item of the array, or null, that is next.
func eachItem(dec *jsontext.Decoder, read func(i int) error) error {
	opening, err := dec.ReadToken()
	switch {
	case err != nil || opening.Kind() == 'n':
		return err
	case opening.Kind() != '[':
		return errors.New("it is not an array")
	}
	for i := 0; dec.PeekKind() != ']'; i++ {
		if err := read(i); err != nil {
			return err
		}
	}
	_, err = dec.ReadToken()
	return err
}
