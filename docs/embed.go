// Package docs holds the manual, so that "ptc docs" can print it.
package docs

import (
	"embed"
	"io/fs"
)

//go:embed *.md
var pages embed.FS

// Pages returns the manual's pages, as NAME.md.
func Pages() fs.FS { return pages }
