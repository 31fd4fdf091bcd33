package mcp

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// A weight is the size of a catalog so far.
type weight struct{ bytes, marks int }

// heaviest bounds a greeting's keys and values, and a whole catalog.
func (c *Config) heaviest() weight {
	if c.Front != nil {
		return weight{64 << 20, 3_000_000}
	}
	return weight{8 << 20, 300_000}
}

func (w *weight) add(object []byte, most weight) error {
	w.bytes, w.marks = w.bytes+len(object), w.marks+outlineOf(object).marks
	if w.bytes > most.bytes || w.marks > most.marks {
		return badCatalog("the server's list of tools is over %d bytes or %d keys and values", most.bytes, most.marks)
	}
	return nil
}

// An acquisition goes into the trace, so all that the server wrote is hashed.
type acquisition struct {
	ContentSnapshotHash string         `json:"content_snapshot_hash,omitzero"`
	Protocol            string         `json:"protocol"`
	ExecutableSHA256    *string        `json:"server_executable_sha256"`
	ServerInfoHash      *string        `json:"server_info_hash"`
	Tools               []acquiredTool `json:"tools"`
	Transport           string         `json:"transport"`
}

type acquiredTool struct {
	DescriptionHash  *string         `json:"description_hash"`
	Effect           provider.Effect `json:"effect"`
	ErrorFeedback    string          `json:"error_feedback"`
	HTTPHeadersHash  *string         `json:"http_headers_hash"`
	InputSchemaHash  *string         `json:"input_schema_hash"`
	ModelVisible     bool            `json:"model_visible"`
	Name             string          `json:"name"`
	OutputSchemaHash *string         `json:"output_schema_hash"`
	UpstreamNameHash *string         `json:"upstream_name_hash"`
}

// hashOf returns the hex SHA-256 of b, or nil for nothing.
func hashOf(b []byte) *string {
	if len(b) == 0 {
		return nil
	}
	return new(canon.Sum(b))
}

func badCatalog(format string, args ...any) error {
	return diag.New(diag.ProviderProtocolError, format, args...)
}

// acquire binds the mapped tools, and describes what it found.
func (s *Server) acquire(ctx context.Context) error {
	from := s.session.Load()
	catalog, err := s.list(ctx, from)
	if err == nil {
		err = s.weed(catalog)
	}
	if err != nil {
		return err
	}
	s.bound = map[string]listing{}
	hello := from.InitializeResult()
	got := acquisition{Protocol: hello.ProtocolVersion, Transport: s.cfg.transport()}
	if info := hello.ServerInfo; info != nil {
		text, _ := json.Marshal(map[string]string{"name": info.Name, "version": info.Version}, json.Deterministic(true))
		got.ServerInfoHash = hashOf(text)
	}
	byName := func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) }
	var bound weight // references have been written out in these
	for _, tool := range slices.SortedFunc(slices.Values(s.cfg.Tools), byName) {
		listed, ok := catalog[tool.Upstream]
		if !ok {
			return diag.New(diag.ProviderProtocolError, "the server has no tool %q; it has %.64q", tool.Upstream, slices.Sorted(maps.Keys(catalog))).
				Because(diag.ProviderToolMissing)
		}
		if tool.Withheld {
			continue
		}
		capability, acquired, err := s.bind(tool, listed)
		if err == nil {
			err = cmp.Or(bound.add(capability.InputSchema, s.cfg.heaviest()), bound.add(capability.OutputSchema, s.cfg.heaviest()))
		}
		if err != nil {
			return err
		}
		s.capabilities, got.Tools = append(s.capabilities, capability), append(got.Tools, acquired)
		if tool.Description != "" {
			listed.Description = "" // nobody is shown it
		}
		s.bound[tool.Upstream] = listed
	}
	if id := s.cfg.Snapshot; id != nil {
		if s.contentHash, err = s.identify(ctx, from, id, catalog[id.Tool]); err != nil {
			return err
		}
		got.ContentSnapshotHash = s.contentHash
	}
	if c, ok := s.link.(*child); ok {
		got.ExecutableSHA256 = <-c.executableSum
	}
	s.acquisition, err = json.Marshal(&got)
	return err
}

func (s *Server) bind(tool Tool, listed listing) (c provider.Capability, a acquiredTool, err error) {
	input, err := adaptSchema(listed.InputSchema, policy{close: true, respell: true})
	if err != nil {
		return c, a, badCatalog("the input schema of %q is unusable: %v", tool.Upstream, err)
	}
	var root struct {
		Type string `json:"type"`
	}
	if json.Unmarshal(input.schema, &root) == nil && root.Type != "" && root.Type != "object" {
		return c, a, badCatalog("the input schema of %q admits no object, so no call could pass it", tool.Upstream)
	}
	var output adapted
	if listed.structured() {
		if output, err = adaptSchema(listed.OutputSchema, policy{close: true}); err != nil {
			return c, a, badCatalog("the output schema of %q is unusable: %v", tool.Upstream, err)
		}
	}
	bound := &boundTool{Tool: tool, server: s, structured: listed.structured(), spelling: input.spelling}
	c = provider.Capability{
		Name: tool.Name, Description: cmp.Or(tool.Description, listed.Description), Effect: tool.Effect, ModelVisible: tool.ModelVisible,
		InputSchema: input.schema, OutputSchema: output.schema, OffSchema: invalid("mcp_invalid_result"),
		Respelled: input.spelling != nil, Call: bound.call,
	}
	a = acquiredTool{
		Name: tool.Name, Effect: tool.Effect, ErrorFeedback: "closed", ModelVisible: tool.ModelVisible,
		UpstreamNameHash: hashOf([]byte(tool.Upstream)), DescriptionHash: hashOf([]byte(c.Description)),
		InputSchemaHash: hashOf(input.schema), OutputSchemaHash: hashOf(output.schema), HTTPHeadersHash: hashOf(input.headers),
	}
	if tool.BoundedFeedback {
		a.ErrorFeedback = "bounded"
	}
	return c, a, nil
}

// identify asks the server for the digest of its content.
func (s *Server) identify(ctx context.Context, from *session, id *SnapshotIdentity, listed listing) (string, error) {
	tool := &boundTool{Tool: Tool{Upstream: id.Tool, Effect: provider.Read}, server: s, structured: listed.structured()}
	timed, cancel := context.WithTimeout(ctx, s.cfg.Timeout)
	defer cancel()
	result, err := tool.result(ctx, timed, tool.send(timed, from, &request{args: []byte("{}")}))
	if err != nil {
		return "", diag.New(diag.ProviderUnavailable, "the snapshot_identity call to %q failed: %v", id.Tool, err)
	}
	var fields map[string]jsontext.Value
	var digest string
	if json.Unmarshal(result, &fields) != nil || json.Unmarshal(fields[id.Field], &digest) != nil || !canon.IsDigest(digest) {
		return "", badCatalog("the result of %q has no sha256: digest in %q", id.Tool, id.Field)
	}
	return digest, nil
}
