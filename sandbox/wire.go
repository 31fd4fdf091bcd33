package sandbox

import (
	"encoding/binary"
	"errors"
	"io"
)

// Parent and child take turns on two pipes. A message is a header and a body,
// after their lengths:
//
//	parent                      child
//	Config, the module     →
//	                       ←    verdict, nothing
//	tool's name, arguments →                        for each call
//	                       ←    verdict, stdout
//
// The pipes are not stdin and stdout, which the program's own packages might
// use before Main is reached.
const (
	requestsFD = 3 + iota
	repliesFD
	lifelineFD // never written: it closes when the parent is gone
)

const maxHeaderBytes = 64 << 10

// A verdict is how a request ended.
type verdict struct {
	Failure *Error `json:",omitempty"`
	Retire  bool   `json:",omitempty"` // the process holds leftovers, and should be replaced
}

var errOversized = errors.New("a message is over its limit")

func send(w io.Writer, header, body []byte) error {
	start := make([]byte, 8, 8+len(header))
	binary.BigEndian.PutUint32(start, uint32(len(header)))
	binary.BigEndian.PutUint32(start[4:], uint32(len(body)))
	if _, err := w.Write(append(start, header...)); err != nil || len(body) == 0 {
		return err
	}
	_, err := w.Write(body)
	return err
}

// receive checks the lengths before it allocates, so that not even a child
// that a guest has taken over can bloat its parent.
func receive(r io.Reader, maxBody int) (header, body []byte, err error) {
	var lengths [8]byte
	if _, err := io.ReadFull(r, lengths[:]); err != nil {
		return nil, nil, err
	}
	h, b := int64(binary.BigEndian.Uint32(lengths[:])), int64(binary.BigEndian.Uint32(lengths[4:]))
	if h > maxHeaderBytes || b > int64(maxBody) {
		return nil, nil, errOversized
	}
	message := make([]byte, h+b)
	_, err = io.ReadFull(r, message)
	return message[:h], message[h:], err
}
