package envelope

import (
	"crypto/rand"
	"encoding/base32"
)

// NewRef returns a run reference: "cmd-" and 128 random bits as 26 digits.
func NewRef() string {
	// 160 bits make 32 whole digits, of which the last 26 hold the 128.
	var bits [20]byte
	_, _ = rand.Read(bits[4:]) // it never fails
	return "cmd-" + base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").EncodeToString(bits[:])[6:]
}
