package mcp

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

const (
	listMethod  = "tools/list"
	maxWarnings = 8
)

// A listing is a tool as the server describes it.
type listing struct {
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`

	// Under a host document only their types are checked: it alone says what a tool's effect is.
	Annotations struct {
		Title       string `json:"title"`
		ReadOnly    bool   `json:"readOnlyHint"`
		Destructive bool   `json:"destructiveHint"`
		Idempotent  bool   `json:"idempotentHint"`
		OpenWorld   bool   `json:"openWorldHint"`
	} `json:"annotations"`

	flaw string // why it cannot be used; it continues "the tool"
}

func (l listing) structured() bool { return l.OutputSchema != nil && l.OutputSchema.Kind() != 'n' }

// readPage returns a page's tools, the flawed ones too, and its cursor if it has one.
func readPage(result []byte) (tools []listing, cursor *string, err error) {
	var page struct {
		Tools      []jsontext.Value `json:"tools"`
		NextCursor *string          `json:"nextCursor"`
	}
	lax := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err = json.Unmarshal(result, &page, lax)
	for _, text := range page.Tools {
		var tool listing
		if !text.IsValid() {
			_ = text.Format(jsontext.AllowInvalidUTF8(true)) // U+FFFD for half a character; any other fault stays
		}
		if json.Unmarshal(text, &tool) != nil || tool.Name == "" {
			var named struct {
				Name string `json:"name"`
			}
			_ = json.Unmarshal(text, &named, lax) // it may have no name
			tool = listing{Name: named.Name, flaw: "is malformed"}
		}
		tools = append(tools, tool)
	}
	return tools, page.NextCursor, err
}

// pageForSDK leaves only what the SDK needs to send x-mcp-header. It would refuse a whole page for one bad tool.
func pageForSDK(result []byte) []byte {
	if !bytes.Contains(result, []byte("x-mcp-header")) {
		return []byte(`{"tools":[]}`)
	}
	var kept []map[string]any
	tools, _, _ := readPage(result) // list judges it
	for _, tool := range tools {
		if tool.flaw == "" && bytes.Contains(tool.InputSchema, []byte("x-mcp-header")) && json.Unmarshal(tool.InputSchema, new(map[string]any)) == nil {
			kept = append(kept, map[string]any{"name": tool.Name, "inputSchema": tool.InputSchema})
		}
	}
	text, _ := json.Marshal(map[string]any{"tools": kept}) // values that were just decoded
	return text
}

// emptyCursor stands for the cursor "", which the SDK would leave out.
const emptyCursor = "\x00empty"

type emptyCursorParams struct {
	*sdk.ListToolsParams
	Cursor string `json:"cursor"`
}

func sendEmptyCursor(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if params, ok := req.GetParams().(*sdk.ListToolsParams); ok && params != nil && params.Cursor == emptyCursor {
			session, _ := req.GetSession().(*sdk.ClientSession)
			req = &sdk.ClientRequest[*emptyCursorParams]{Session: session, Params: &emptyCursorParams{ListToolsParams: params}}
		}
		return next(ctx, method, req)
	}
}

// list reads every page. A tool with no name is under "".
func (s *Server) list(ctx context.Context, from *session) (map[string]listing, error) {
	catalog, seen := map[string]listing{}, map[string]bool{}
	var total weight
	for cursor, count := "", 0; ; {
		ctx, ex := newExchange(ctx)
		_, err := from.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		o := ex.outcome()
		switch {
		case err == nil:
		case cursor == emptyCursor && o.refused:
			return catalog, nil
		case len(seen) > 0 && ctx.Err() != nil:
			return nil, diag.New(diag.ProviderUnavailable, "the server's list of tools had not ended after %d pages and %s", len(seen), s.cfg.startLimit())
		default:
			return nil, s.startFailure(ctx, listMethod, o)
		}
		tools, next, err := readPage(s.cfg.redactAnswer(o.result))
		if err != nil {
			return nil, badCatalog("the server's list of tools is malformed")
		}
		// Some servers end their list with "", and take it for no cursor.
		if cursor == emptyCursor && (len(tools) == 0 && next != nil && *next == "" || len(tools) > 0 && catalog[tools[0].Name].Name != "") {
			return catalog, nil
		}
		if err := total.add(o.result, s.cfg.heaviest()); err != nil {
			return nil, err
		}
		for _, tool := range tools {
			if _, twice := catalog[tool.Name]; twice && tool.Name != "" {
				tool = listing{Name: tool.Name, flaw: "is listed twice"}
			}
			catalog[tool.Name] = tool
		}
		if next != nil && *next == "" && from.stateless() {
			next = new(emptyCursor)
		}
		switch count += len(tools); {
		case next != nil && seen[*next]:
			return nil, badCatalog("the server's list of tools repeats a cursor")
		case count > s.cfg.MaxCatalogTools && s.cfg.Front != nil:
			return nil, badCatalog("the server lists more than %d tools", s.cfg.MaxCatalogTools)
		case count > s.cfg.MaxCatalogTools:
			return nil, badCatalog("the server lists more than max_catalog_tools (%d) tools", s.cfg.MaxCatalogTools)
		case next == nil || *next == "":
			return catalog, nil
		}
		cursor, seen[*next] = *next, true
	}
}

// weed takes the flawed tools out of catalog, with a warning. It fails if one of them is mapped.
func (s *Server) weed(catalog map[string]listing) error {
	for _, tool := range s.cfg.Tools {
		if flaw := catalog[tool.Upstream].flaw; flaw != "" {
			return badCatalog("the mapped tool %q %s", tool.Upstream, flaw)
		}
	}
	skipped := 0
	for _, name := range slices.Sorted(maps.Keys(catalog)) {
		if flaw := catalog[name].flaw; flaw != "" {
			delete(catalog, name)
			skipped++
			if skipped <= maxWarnings {
				s.cfg.warn("the tool %.64q %s, and is skipped", name, flaw)
			}
		}
	}
	if skipped > maxWarnings {
		s.cfg.warn("%d more tools are skipped", skipped-maxWarnings)
	}
	return nil
}

func (c *Config) warn(format string, args ...any) {
	if c.Warn != nil {
		c.Warn(string(provider.Redact(fmt.Appendf(nil, format, args...), c.secrets()...)))
	}
}
