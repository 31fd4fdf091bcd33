// Package examples holds the example agents, so that "ptc init --example" can write them.
package examples

import (
	"embed"
	"io/fs"
)

// The outbox is named by its one file, so that what a run leaves there stays out.
//
//go:embed multi-turn file-agent
//go:embed reader-writer/*.clj reader-writer/*.json* reader-writer/*.md reader-writer/outbox/.gitignore
var agents embed.FS

// Agents returns the examples, a folder each.
func Agents() fs.FS { return agents }
