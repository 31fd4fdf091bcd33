// Package examples holds the example agents, so that "ptc init --example" can write them.
package examples

import (
	"embed"
	"io/fs"
)

// The outbox and the ledger are named by their one file, so that what a run leaves there stays out.
//
//go:embed multi-turn file-agent
//go:embed reader-writer/*.clj reader-writer/*.json* reader-writer/*.md reader-writer/outbox/.gitignore
//go:embed refund/*.clj refund/*.json* refund/*.md refund/ledger/.gitignore
var agents embed.FS

// Agents returns the examples, a folder each.
func Agents() fs.FS { return agents }
