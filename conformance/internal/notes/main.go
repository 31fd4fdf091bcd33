// Command notes is the stdio MCP server of the command-line cases. It is
// written by hand, so that the cases do not test the SDK against itself.
//
// It speaks 2026-07-28 and the older handshake. Notes are the files
// notes/NAME.txt, and each tool call adds its name to calls.log. With the
// argument --exit it ends at once.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"slices"
)

const modern, legacy = "2026-07-28", "2025-06-18"

type object = map[string]any

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Meta      object `json:"_meta"`
		Name      string `json:"name"`
		Arguments struct {
			Name string `json:"name"`
			Text string `json:"text"`
		} `json:"arguments"`
	} `json:"params"`
}

func main() {
	if slices.Contains(os.Args, "--exit") {
		return
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	shookHands := false
	for in.More() {
		var r request
		must(in.Decode(&r))
		if r.ID == nil {
			continue
		}
		shookHands = shookHands || r.Method == "initialize"
		reply := object{"jsonrpc": "2.0", "id": r.ID}
		switch result, known := answer(&r, shookHands); {
		case !known:
			reply["error"] = object{"code": -32601, "message": "method not found"}
		case result == nil:
			continue
		default:
			reply["result"] = result
		}
		must(out.Encode(reply))
	}
}

// answer returns the result of a request, or nil if it is never answered.
func answer(r *request, shookHands bool) (result object, known bool) {
	isModern := r.Params.Meta["io.modelcontextprotocol/protocolVersion"] == modern
	info, capabilities := object{"name": "notes", "version": "1"}, object{"tools": object{}}
	switch {
	case r.Method == "initialize":
		result = object{"protocolVersion": legacy, "capabilities": capabilities, "serverInfo": info}
	case r.Method == "server/discover" && isModern:
		result = object{"supportedVersions": []string{modern}, "capabilities": capabilities, "_meta": object{"io.modelcontextprotocol/serverInfo": info}}
	case r.Method == "tools/list" && (isModern || shookHands):
		result = object{"tools": tools()}
	case r.Method == "tools/call" && (isModern || shookHands):
		result = call(r.Params.Name, r.Params.Arguments.Name, r.Params.Arguments.Text)
	default:
		return nil, false
	}
	if isModern && result != nil {
		result["resultType"] = "complete"
		if r.Method != "tools/call" {
			result["ttlMs"], result["cacheScope"] = 0, "private"
		}
	}
	return result, true
}

func tools() []object {
	text, name := object{"type": "string"}, object{"type": "string", "minLength": 1, "maxLength": 20}
	shape := func(properties object, required ...string) object {
		return object{"type": "object", "properties": properties, "required": append([]string{}, required...), "additionalProperties": false}
	}
	named := shape(object{"name": name}, "name")
	return []object{
		{"name": "read_note", "description": "Fetch a note.", "inputSchema": named, "outputSchema": shape(object{"text": text}, "text")},
		{"name": "write_note", "description": "Store a note.", "inputSchema": shape(object{"name": name, "text": text}, "name", "text")},
		{"name": "read_env", "description": "Show one environment variable.", "inputSchema": named},
		{"name": "break_down", "description": "Always reports an error.", "inputSchema": shape(object{})},
		{"name": "hang", "description": "Never answers.", "inputSchema": shape(object{})},
	}
}

func call(tool, name, text string) object {
	calls, err := os.OpenFile("calls.log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(err)
	_, err = calls.WriteString(tool + "\n")
	must(err)
	must(calls.Close())

	note := filepath.Join("notes", filepath.Base(name)+".txt")
	switch tool {
	case "read_note":
		content, err := os.ReadFile(note) //nolint:gosec // under notes/
		if err != nil {
			return said("no such note", object{"isError": true})
		}
		found := object{"text": string(content)}
		encoded, err := json.Marshal(found)
		must(err)
		return said(string(encoded), object{"structuredContent": found})
	case "write_note":
		must(os.MkdirAll("notes", 0o700))
		must(os.WriteFile(note, []byte(text), 0o600))
		return said("saved", object{})
	case "read_env":
		if value, ok := os.LookupEnv(name); ok {
			return said(value, object{})
		}
		return said("(unset)", object{})
	case "hang":
		return nil
	}
	return said("the shelf collapsed", object{"isError": true})
}

func said(text string, result object) object {
	result["content"] = []object{{"type": "text", "text": text}}
	return result
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
