package catalog

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func heap() *value.Heap { return value.NewHeap(context.Background(), meter.Limits{}) }

// thousand returns some tools like those of real servers, among others that share their words.
func thousand() []Tool {
	tools := []Tool{
		{Name: "github.create_issue", Description: "Create a new issue in a GitHub repository"},
		{Name: "github.create_issue_comment", Description: "Add a comment to an existing issue"},
		{Name: "github.list_pull_requests", Description: "List and filter repository pull requests"},
		{Name: "github.search_repositories", Description: "Search for GitHub repositories"},
		{Name: "jira.searchIssuesUsingJQL", Description: "Search issues with JQL."},
		{Name: "fs.read_text_file", Description: "Read the contents of a file. Handles various encodings."},
		{Name: "fs.list_directory", Description: "Get a listing of all files and directories in a path."},
		{Name: "slack.post-message", Description: "Post a new message to a channel"},
		{Name: "memory.delete_entities", Description: "Delete entities from the knowledge graph"},
		{Name: "météo.prévision", Description: "Prévisions pour une ville"},
	}
	verbs, nouns := strings.Fields("get list create update delete"), strings.Fields("user order invoice ticket page event report team note job task")
	for i := range 990 {
		verb, noun := verbs[i%5], nouns[i/5%11]
		tools = append(tools, Tool{
			Name:        fmt.Sprintf("app%d.%s_%s", i/55, verb, noun),
			Description: verb + " a " + noun + ". " + strings.Repeat("Use this when the caller asks for a record, and needs all of its fields. ", 4),
		})
	}
	for i := range tools {
		tools[i].Input = []byte(`{"type":"object","required":["id"],"properties":{"id":{"type":"string","description":"Which one."},"page":{"type":"integer","default":1}}}`)
	}
	return tools
}

func TestTheMeantToolComesFirst(t *testing.T) {
	c := New(thousand())
	for query, want := range map[string]string{
		"create issue":                "github.create_issue",
		"Commenting on issues":        "github.create_issue_comment",
		"pull requests":               "github.list_pull_requests",
		"find a repo":                 "github.search_repositories",
		"jira issues":                 "jira.searchIssuesUsingJQL",
		"jql":                         "jira.searchIssuesUsingJQL",
		"readFile":                    "fs.read_text_file",
		"what is in a folder":         "fs.list_directory",
		"send a message to a channel": "slack.post-message",
		"remove entity":               "memory.delete_entities",
		"knowledge graph":             "memory.delete_entities",
		"MÉTÉO":                       "météo.prévision",
		"app7 list invoices":          "app7.list_invoice",
	} {
		found, err := c.Search(&heap().Meter, nil, query)
		if err != nil || len(found.Best) == 0 {
			t.Errorf("%q finds nothing: %v", query, err)
		} else if found.Best[0].Ref != Prefix+want {
			t.Errorf("%q finds %s, want %s", query, found.Best[0].Ref, want)
		}
	}
}

func TestAListingIsShort(t *testing.T) {
	c, m := New(thousand()), &heap().Meter
	found, _ := c.Search(m, nil, "app12")
	got, _ := found.Listing(m)
	if strings.Count(got, "\n") != 16 || !strings.Contains(got, "\n(tool/app12.create_job {:id string}) ; create a job.\n") || !strings.Contains(got, "\n40 more match") {
		t.Error(got)
	}
	if got := c.Nothing(m); !IsListing(got) || !strings.Contains(got, " github jira ") {
		t.Error(got)
	}
	if got := c.Refs(m, "fs"); fmt.Sprint(got) != "[tool/fs.list_directory tool/fs.read_text_file]" {
		t.Error(got)
	}
}

func TestAdvice(t *testing.T) {
	c := New(thousand())
	for name, want := range map[string]string{
		"github.create_isue": "did you mean tool/github.create_issue or ",
		"read_file":          "did you mean tool/fs.read_text_file or ",
		"zzz":                `(apropos "words")`,
	} {
		if got := c.Advice(name); !strings.HasPrefix(got, want) || len(got) > 200 {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestDoc(t *testing.T) {
	tool := Tool{Name: "x.find", Description: "Finds.\nQuickly.", Effect: "read", Enveloped: true,
		Input: []byte(`{"type":"object","required":["state","q"],"$defs":{"Range":{"type":"object","required":["to"],"properties":{"to":{"type":["number","null"]}}}},
			"properties":{"state":{"enum":["open","closed"]},"q":{"type":"string","description":"The\n words."},"per-page":{"type":"integer","default":30,"maximum":100},
			"range":{"anyOf":[{"$ref":"#/$defs/Range"},{"type":"null"}],"default":null},"tags":{"type":"array","items":{"enum":[1,2]}}}}`),
		Output: []byte(`{"type":"array","items":{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}}`),
	}
	const want = `(tool/x.find {:q string :state "open"|"closed"})
  Finds.
  Quickly.
  It only reads.
  Arguments:
    :q string, required. The words.
    :state "open" or "closed", required
    "per-page" integer, optional, default 30, maximum 100
    :range map or nil, optional, default nil
      :to number or nil, required
    :tags vector of (1 or 2), optional
  It gives {:status :ok :value RESULT}, or {:status :error :kind k :reason r}.
  Result: vector of map
    :id integer`
	if got, _ := tool.Doc(&heap().Meter, "unused"); got != want || Documented(got) != "tool/x.find" {
		t.Error(got)
	}
}

func TestAnySchemaGivesABoundedPage(t *testing.T) {
	self, fields := `{"$ref":"#"}`, `"z":true`
	for i := range 30 {
		fields += fmt.Sprintf(`,"f%d":%s`, i, self)
	}
	for _, schema := range []string{
		``, `true`, `[]`, self, `{"properties":7,"required":3,"type":{},"enum":[],"items":[1],"allOf":[1],"$ref":"#/a/b"}`,
		`{"properties":{` + fields + `}}`, `{"anyOf":[` + strings.Repeat(self+",", 20) + `{"properties":{` + fields + `}}]}`,
	} {
		tool := Tool{Name: "x", Input: []byte(schema), Output: []byte(schema)}
		if got, err := tool.Doc(&heap().Meter, ""); err != nil || len(got) > 32<<10 {
			t.Errorf("%.40s gives %d bytes and %v", schema, len(got), err)
		}
	}
}

func TestAnOutlineHasNoValues(t *testing.T) {
	var wide []string
	for i := range 5000 {
		wide = append(wide, fmt.Sprintf(`"key%d":{"a":{"b":"secret"}}`, i))
	}
	for answer, want := range map[string]string{
		`{"rows":[{"id":1,"tags":[],"by":null},{}],"raw":"{\"secret\":1}","note":"[secret]"}`: `{"rows" [2 × {"id" integer, "tags" [], "by" nil}], "raw" string-of-JSON, "note" string}`,
		`{"wide":{` + strings.Join(wide, ",") + `},"next":"secret"}`:                          ` … 5000 keys}, "next" string}`,
	} {
		v, _ := codec.ParseJSON(heap(), answer, codec.ParseOptions{})
		var a Answers
		a.Note("m", "x", v)
		if got := a.Last("m", "x"); !strings.HasSuffix(got, want) || len(got) > 1800 || a.Last("other", "x") != "" {
			t.Error(got)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	tools := thousand()
	for b.Loop() {
		New(tools)
	}
}

func BenchmarkSearch(b *testing.B) {
	c, m := New(thousand()), &heap().Meter
	for b.Loop() {
		found, _ := c.Search(m, nil, "create github issue comment")
		_, _ = found.Listing(m)
	}
}

func BenchmarkNote(b *testing.B) {
	row := `{"id":1,"title":"a","user":{"login":"x","id":2},"labels":[{"name":"bug"}],"state":"open"}`
	v, _ := codec.ParseJSON(heap(), `{"total":9,"items":[`+strings.Repeat(row+",", 9999)+row+`]}`, codec.ParseOptions{})
	var a Answers
	for b.Loop() {
		a.Note("", "x", v)
	}
}
