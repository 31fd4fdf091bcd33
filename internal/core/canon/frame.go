package canon

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// A Record is one named part of what Frame hashes.
type Record struct {
	Kind    byte
	Name    string
	Payload []byte
}

// Frame returns the SHA-256, in hex, of records within a domain. Every part is
// preceded by its length, so no two lists share their bytes. It sorts records.
func Frame(domain string, records []Record) string {
	slices.SortFunc(records, func(a, b Record) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint32(append([]byte(domain), 0), uint32(len(records)))) //nolint:gosec // a count
	for _, r := range records {
		head := binary.BigEndian.AppendUint32([]byte{r.Kind}, uint32(len(r.Name))) //nolint:gosec // a short name
		hash.Write(binary.BigEndian.AppendUint64(append(head, r.Name...), uint64(len(r.Payload))))
		hash.Write(r.Payload)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
