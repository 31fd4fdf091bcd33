package manifest

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
)

const projectKind = "ptc-project"

// A Project holds the flags that a person would otherwise repeat. Its paths
// start at the working folder, and are "" if not given.
type Project struct {
	Manifest, Host, EnvFile string

	// Root is the folder of the artifacts, and the rest say which are kept.
	Root                                string
	Trace, Inspection, Result, Envelope bool

	Debug bool // stands in for --debug

	Viewer Viewer
}

// Viewer holds the settings of ptc viewer.
type Viewer struct {
	Port                int
	Open, REPL, Private bool
}

// ReadProject returns the project file at path. It returns nil for any other
// file, and for one that cannot be read, since Read says more about those.
func ReadProject(path string) (*Project, error) {
	data, _ := jsondoc.ReadFile(path, maxManifestBytes)
	if !bytes.Contains(data, []byte(`"`+projectKind+`"`)) {
		return nil, nil
	}
	const invalid = diag.ProjectSchemaInvalid
	doc, err := jsondoc.Parse(path, data, jsondoc.Rules{Syntax: invalid, Duplicate: invalid, Limit: invalid, Missing: invalid, Invalid: invalid})
	if err != nil {
		return nil, err
	}
	var kind string
	if json.Unmarshal(doc.Root().Get("kind").Raw(), &kind) != nil || kind != projectKind {
		return nil, nil //nolint:nilnil,nilerr // a manifest that only mentions the word
	}
	folder, err := jsondoc.FolderOf(path)
	if err != nil {
		return nil, diag.New(invalid, "%v", err)
	}
	return readProject(doc.Root(), folder), doc.Err()
}

func readProject(root jsondoc.Node, folder jsondoc.Folder) *Project {
	resolve := func(f file) string {
		if f.name == "" {
			return ""
		}
		return filepath.Join(string(folder), f.name)
	}
	root = root.Object("$schema", "kind", "version", "application", "host", "artifacts", "viewer", "debug")
	root.Get("$schema").Text(1, 2048)
	root.Need("version").Int(1, 1)
	host := root.Get("host").Object("path", "env_file")
	artifacts := root.Get("artifacts").Object("root", "trace", "inspection", "result", "envelope")
	p := &Project{
		Manifest:   resolve(readPath(root.Need("application"))),
		Host:       resolve(readFile(host.Need("path"))),
		EnvFile:    resolve(readPath(host.Get("env_file"))),
		Root:       resolve(readFile(artifacts.Need("root"))),
		Trace:      artifacts.Get("trace").Bool(),
		Inspection: artifacts.Get("inspection").Bool(),
		Result:     artifacts.Get("result").Bool(),
		Envelope:   artifacts.Get("envelope").Bool(),
		Debug:      root.Get("debug").Bool(),
	}
	if p.Inspection && !p.Trace {
		artifacts.Get("inspection").Fail(`needs "trace": true beside it`)
	}
	viewer := root.Get("viewer").Object("port", "open", "repl", "private")
	p.Viewer = Viewer{int(viewer.Get("port").Int(0, 65535)), viewer.Get("open").Bool(), viewer.Get("repl").Bool(), viewer.Get("private").Bool()}
	return p
}
