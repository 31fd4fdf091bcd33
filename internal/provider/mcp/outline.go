package mcp

import (
	"bytes"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// An outline is what can be told of a message without decoding it, and so of one
// that is malformed or too large to keep. It takes the text in pieces.
type outline struct {
	size  int
	marks int // brackets that open, commas and colons: about one for each key and value

	// These are about the members of the outermost object.
	id                        []byte // as written, less any quotes
	versioned, method, exotic bool   // it has jsonrpc; has method; has a key that no message has
	result, refusal           bool   // it has result; has error
	oddID                     bool   // an id may be an array or an object

	begun, prose      bool // prose is text that does not begin as an object
	depth             int
	inString, escaped bool
	inValue           bool
	key               []byte
}

// maxWordBytes is more than any key of a message, or id of ours, has.
const maxWordBytes = 24

func outlineOf(text []byte) *outline {
	o := new(outline)
	o.add(text)
	return o
}

func (o *outline) add(text []byte) {
	o.size += len(text)
	for _, c := range text {
		switch {
		case o.prose:
			return
		case o.inString:
			o.inString, o.escaped = c != '"' || o.escaped, c == '\\' && !o.escaped
			if o.inString && o.depth == 1 {
				o.spell(c)
			}
		case c <= ' ':
		case o.begun:
			o.punctuate(c)
		case c == '{':
			o.begun, o.depth = true, 1
		default:
			// A reply may be in a batch that nobody asked for, or after a byte order mark.
			o.prose = bytes.IndexByte([]byte("[\ufeff"), c) < 0
		}
	}
}

func (o *outline) punctuate(c byte) {
	switch c {
	case '"':
		o.inString = true
	case '{', '[':
		o.oddID = o.oddID || o.depth == 1 && (string(o.key) == "id" || bytes.Contains(o.key, []byte(`\`)))
		o.marks++
		o.depth++
	case '}', ']':
		o.depth--
	case ',':
		o.marks++
		if o.depth == 1 {
			o.inValue, o.key = false, o.key[:0]
		}
	case ':':
		o.marks++
		if o.depth == 1 && !o.inValue {
			o.beginValue()
		}
	default:
		if o.depth == 1 {
			o.spell(c)
		}
	}
}

func (o *outline) beginValue() {
	o.inValue = true
	switch string(o.key) {
	case "id":
		o.id = nil
	case "jsonrpc":
		o.versioned = true
	case "method":
		o.method = true
	case "result":
		o.result = true
	case "error":
		o.refusal = true
	case "params":
	default:
		o.exotic = true
	}
}

// spell adds c to the key or the id that is being read.
func (o *outline) spell(c byte) {
	switch {
	case !o.inValue && len(o.key) < maxWordBytes:
		o.key = append(o.key, c)
	case o.inValue && string(o.key) == "id" && len(o.id) < maxWordBytes:
		o.id = append(o.id, c)
	}
}

// answers returns the id of the request that the text is meant to answer, if that can be told.
func (o *outline) answers() (jsonrpc.ID, bool) {
	n, err := strconv.ParseFloat(string(o.id), 64)
	switch {
	case err != nil, o.method:
		return jsonrpc.ID{}, false
	case o.exotic && !o.versioned: // a line of a log may have an id too
		return jsonrpc.ID{}, false
	case o.depth == 1 && o.inValue && string(o.key) == "id": // it was cut, perhaps between two digits
		return jsonrpc.ID{}, false
	}
	id, err := jsonrpc.MakeID(n)
	return id, err == nil
}

// isStray reports whether text, whose id cannot be told, is a reply all the same, and no line of a log.
func (o *outline) isStray(text []byte) bool {
	whole := o.depth == 0 && !o.inString
	switch {
	case o.method, !o.versioned && (o.exotic || whole):
		return false
	case o.refusal && whole: // JSON-RPC gives no id with these two: it could not parse the request, or found it invalid
		return bytes.Contains(text, []byte("-32700")) || bytes.Contains(text, []byte("-32600"))
	}
	return o.result || o.refusal
}

// lastObject splits off the object that a line ends with, if something else comes before it.
// That is how a message arrives after text, or after half a message, that had no line break.
func lastObject(line []byte) (before, object []byte) {
	if !bytes.HasSuffix(line, []byte("}")) {
		return line, nil
	}
	depth, inString := 0, false
	for i := len(line) - 1; i > 0; i-- {
		switch c := line[i]; {
		case c == '"':
			backslashes := i - len(bytes.TrimRight(line[:i], `\`))
			inString = inString == (backslashes%2 == 1)
		case inString:
		case c == '}':
			depth++
		case c == '{' && depth > 1:
			depth--
		case c == '{':
			before = bytes.TrimSpace(line[:i])
			// What stands where a value would is data, however much it looks like a message.
			if line[0] == '{' && bytes.ContainsAny(before[len(before)-1:], ":,[") {
				return line, nil
			}
			return before, line[i:]
		}
	}
	return line, nil
}
