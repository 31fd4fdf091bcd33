// Package schemas holds the JSON Schemas of ptc's documents, so that "ptc docs" can print them.
package schemas

import (
	"embed"
	"io/fs"
)

//go:embed *.schema.json
var files embed.FS

// Files returns the schemas, as NAME.schema.json.
func Files() fs.FS { return files }
