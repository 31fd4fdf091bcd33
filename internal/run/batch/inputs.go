package batch

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/outcome/diag"
)

const bufferBytes = 64 << 10

// lines reads inputs, one a line.
type lines struct {
	r      *bufio.Reader
	number int // of the last one read; blank ones count
}

func newLines(r io.Reader) *lines { return &lines{r: bufio.NewReaderSize(r, bufferBytes)} }

// next returns the next line that is not blank, or io.EOF. It keeps only
// enough of a line past the limit for that to be seen.
func (l *lines) next() ([]byte, error) {
	for {
		var text []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			part, err = l.r.ReadSlice('\n')
			if len(text) <= manifest.MaxInputBytes+bufferBytes {
				text = append(text, part...)
			}
		}
		if err != nil && (len(text) == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		l.number++
		// Files that were joined have a mark at the start of each.
		if text = bytes.TrimPrefix(text, []byte(jsondoc.BOM)); len(text) > manifest.MaxInputBytes+len("\r\n") {
			return text[:manifest.MaxInputBytes+len("\r\n")+1], nil
		}
		if text = bytes.TrimRight(text, " \t\r\n"); len(text) > 0 {
			return text, nil
		}
	}
}

// copyInputs writes each input of r to w, on the line it had, and returns their
// number and digest. How the file ends its lines changes neither.
func copyInputs(w io.Writer, name string, r io.Reader) (count int, digest string, err error) {
	hash, in := sha256.New(), newLines(r)
	out := bufio.NewWriterSize(io.MultiWriter(hash, w), bufferBytes)
	for written := 0; ; count++ {
		text, err := in.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, "", unreadable(name, err)
		}
		if count == 0 {
			if err := checkFirst(name, text); err != nil {
				return 0, "", err
			}
		}
		for written++; written < in.number; written++ {
			_ = out.WriteByte('\n') // the error sticks
		}
		if _, err := out.Write(append(text, '\n')); err != nil {
			return 0, "", err
		}
	}
	if count == 0 {
		return 0, "", diag.New(diag.InputInvalid, "%s holds no input", name)
	}
	err = out.Flush()
	return count, fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

// checkFirst refuses a file of which every line would fail for the same reason.
func checkFirst(name string, text []byte) error {
	switch start := string(text[:min(len(text), 2)]); {
	case start == "\xff\xfe", start == "\xfe\xff", bytes.IndexByte([]byte(start), 0) >= 0:
		return diag.New(diag.InvalidJSON, "%s is saved as UTF-16", name).WithHint("save it as UTF-8")
	case start == "[", start == "[{":
		return diag.New(diag.InputInvalid, "%s holds a JSON array, and a batch needs one object a line", name).WithHint("jq -c '.[]' converts it")
	case start == "{":
		return diag.New(diag.InputInvalid, "%s spreads an object over lines, and a batch needs one a line", name).WithHint("jq -c . converts it")
	case bytes.Contains(text, []byte("}\r{")):
		return diag.New(diag.InputInvalid, "%s ends its lines with CR alone", name).WithHint("save it with LF or CRLF")
	}
	return nil
}

func unreadable(name string, err error) error {
	return diag.New(diag.ReferenceMissing, "%v", jsondoc.FileError(name, err))
}
