// Package wasm offers the tools of a sandboxed WebAssembly module: the wasm source.
//
//	err := wasm.Preflight(cfg)    // local: the module's bytes and the folders
//	p, err := wasm.Open(ctx, cfg) // compiles; share it between runs, then Close it
//	err = wasm.Probe(ctx, cfg)    // doctor --connect
//
// Package sandbox does the confining. This one ties the module to its digest,
// and puts the sandbox's failures in a provider's terms.
package wasm

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/sandbox"
)

// Config is a wasm installation, with its defaults filled in and narrowed by
// the manifest and the run's limits.
type Config struct {
	Module  string                // the file's path
	Digest  string                // "sha256:…"
	Tools   []provider.Capability // the allowed ones, by name, still without Call
	Sandbox sandbox.Config        // Open chooses its CacheDir
}

// Preflight checks the module's digest, and that the granted folders are there.
// It starts nothing, and fails with a *diag.Diagnostic, environment_unavailable.
func Preflight(cfg Config) error {
	_, err := cfg.read()
	return err
}

// read returns the very bytes that it has hashed.
func (c *Config) read() ([]byte, error) {
	code, err := jsondoc.ReadFile(c.Module, sandbox.MaxModuleBytes)
	if err != nil {
		return nil, diag.New(diag.EnvironmentUnavailable, "the module %v", err)
	}
	if digest := canon.Digest(code); digest != c.Digest {
		return nil, diag.New(diag.EnvironmentUnavailable, "module %q is %s, but the host document says %s", c.Module, digest, c.Digest)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Sandbox.Folders)) {
		if info, err := os.Stat(c.Sandbox.Folders[name]); err != nil || !info.IsDir() {
			return nil, diag.New(diag.EnvironmentUnavailable, "grant %q: %q is not a folder", name, c.Sandbox.Folders[name])
		}
	}
	return code, nil
}

// Open compiles the module, and runs none of it. ctx covers only that.
//
// It fails with ctx's error or a *diag.Diagnostic: Preflight's,
// provider_protocol_error for a module that is no WASI command, or provider_unavailable.
func Open(ctx context.Context, cfg Config) (provider.Provider, error) {
	return open(ctx, cfg, diag.ProviderProtocolError, diag.ProviderUnavailable)
}

// Probe opens the module and closes it. It fails as Open does, but with the
// connectivity codes, and with connectivity_timeout at ctx's deadline.
func Probe(ctx context.Context, cfg Config) error {
	p, err := open(ctx, cfg, diag.ConnectivityProtocolError, diag.ConnectivityUnavailable)
	if errors.Is(err, context.DeadlineExceeded) {
		return diag.New(diag.ConnectivityTimeout, "the module was not compiled in time")
	}
	if err == nil {
		_ = p.Close(ctx) // it has loaded, which is all that was asked
	}
	return err
}

func open(ctx context.Context, cfg Config, invalid, unavailable diag.Code) (provider.Provider, error) {
	code, err := cfg.read()
	if err != nil {
		return nil, err
	}
	p := &installation{tools: slices.Clone(cfg.Tools)}
	if p.acquisition, err = describe(cfg); err != nil {
		return nil, err
	}
	cfg.Sandbox.CacheDir = cacheDir()
	p.module, err = sandbox.Load(ctx, code, cfg.Sandbox)
	switch failure, _ := errors.AsType[*sandbox.Error](err); {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case failure != nil && failure.Reason == sandbox.InvalidModule:
		return nil, diag.New(invalid, "%v", err)
	default:
		return nil, diag.New(unavailable, "%v", err)
	}
	for i, tool := range cfg.Tools {
		p.tools[i].Call = func(ctx context.Context, args stdjson.RawMessage) (stdjson.RawMessage, error) {
			result, err := p.module.Call(ctx, tool.Name, args)
			if err != nil {
				return nil, translate(ctx, err, tool.Effect)
			}
			return result, nil
		}
	}
	return p, nil
}

// cacheDir returns the user's cache of compiled code. A user without a home, as
// in many containers, gets "": the sandbox's temporary one.
func cacheDir() string {
	home, err := os.UserCacheDir()
	dir := filepath.Join(home, "ptc", "wasm")
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return dir
}

type installation struct {
	module      *sandbox.Module
	tools       []provider.Capability
	acquisition stdjson.RawMessage
}

func (p *installation) Capabilities() []provider.Capability { return slices.Clone(p.tools) }
func (p *installation) Acquisition() stdjson.RawMessage     { return p.acquisition }
func (p *installation) Close(context.Context) error         { return p.module.Close() }

// translate turns a failed call into what the program sees. The details begin
// with our own word, so that a guest can't pass its failure off as another's.
func translate(ctx context.Context, err error, effect provider.Effect) error {
	const maxDetailsBytes = 1024
	failure, ok := errors.AsType[*sandbox.Error](err)
	switch {
	case ok:
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, fs.ErrClosed):
		return &provider.Error{Reason: provider.TransportError, Details: "wasm_closed: the provider is closed"}
	default:
		return &provider.Error{Reason: provider.Unavailable, Details: "wasm_unavailable: no sandbox process could be started", Retryable: true, NotSent: true}
	}
	details := "wasm_" + string(failure.Reason) + ": " + failure.Error()
	e := &provider.Error{Details: strings.ToValidUTF8(details[:min(len(details), maxDetailsBytes)], "")}
	switch failure.Reason {
	case sandbox.Exit:
		e.Reason = provider.DomainError
	case sandbox.Timeout:
		e.Reason, e.Retryable, e.Final = provider.Timeout, effect == provider.Read, true
	case sandbox.InvalidResult, sandbox.OutputLimit:
		e.Reason = provider.InvalidResult
	default:
		e.Reason = provider.Exception
	}
	return e
}

// describe says for the trace what code runs and what it may see. It names no path.
func describe(cfg Config) ([]byte, error) {
	hash := func(b []byte) *string {
		if len(b) == 0 {
			return nil
		}
		return new(canon.Sum(b))
	}
	type tool struct {
		DescriptionHash  *string         `json:"description_hash"`
		Effect           provider.Effect `json:"effect"`
		InputSchemaHash  *string         `json:"input_schema_hash"`
		ModelVisible     bool            `json:"model_visible"`
		Name             string          `json:"name"`
		OutputSchemaHash *string         `json:"output_schema_hash"`
	}
	var tools []tool
	for _, t := range cfg.Tools {
		tools = append(tools, tool{hash([]byte(t.Description)), t.Effect, hash(t.InputSchema), t.ModelVisible, t.Name, hash(t.OutputSchema)})
	}
	return json.Marshal(struct {
		Clock        bool     `json:"clock"`
		Folders      []string `json:"folders"`
		MemoryBytes  int64    `json:"memory_bytes"`
		ModuleSHA256 string   `json:"module_sha256"`
		Source       string   `json:"source"`
		Tools        []tool   `json:"tools"`
	}{
		cfg.Sandbox.Clock, slices.Sorted(maps.Keys(cfg.Sandbox.Folders)), cfg.Sandbox.MemoryBytes,
		strings.TrimPrefix(cfg.Digest, "sha256:"), "wasm", tools,
	})
}
