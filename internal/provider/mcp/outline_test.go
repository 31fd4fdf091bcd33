package mcp

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/provider/web"
)

func TestWhoseAnswerItIs(t *testing.T) {
	for text, want := range map[string]string{
		`{"jsonrpc":"2.0","id":12,"result":` + "\"\xff":      "12",
		`{"result":{"id":1,"s":"\\\",\"id\":2"},"id":3.0}`:   "3",
		"\ufeff" + `{"id":4,"error":7}`:                      "4",
		`{"jsonrpc":"2.0","id":1`:                            "<nil>",
		`{"result":{"id":1,"content":[`:                      "<nil>",
		`{"level":"error","id":3,"error":"slow"}`:            "<nil>",
		`{"jsonrpc":"2.0","id":3,"method":"ping"}`:           "<nil>",
		`{"jsonrpc":"2.0","id":[3],"result":{}}`:             "<nil>",
		`sending {"jsonrpc":"2.0","id":3,"result":{"con ...`: "<nil>",
	} {
		id, _ := outlineOf([]byte(text)).answers()
		equal(t, text+" "+fmt.Sprint(id.Raw()), text+" "+want)
	}
}

func TestALineTooLongToKeepStillHasItsID(t *testing.T) {
	text := `{"result":"` + strings.Repeat("x", 5000) + `","jsonrpc":"2.0","id":7}` + "\n"
	line, o, err := readLine(bufio.NewReaderSize(strings.NewReader(text), 16), 100)
	if id, _ := o.answers(); len(line) > 0 || err != nil || id.Raw() != int64(7) {
		t.Errorf("kept %d bytes, with the id %v and the error %v", len(line), id, err)
	}
}

func TestAReplyOfCountlessValuesIsNotDecoded(t *testing.T) {
	cfg, text := base(), []byte(`{"jsonrpc":"2.0","id":1,"result":{"a":[`+strings.Repeat("{},", 160_000)+"{}]}}")
	for _, method := range []string{callMethod, "tools/list"} {
		if _, err := cfg.decodeAnswer(text, outlineOf(text), outcome{method: method}); !errors.Is(err, web.ErrTooLarge) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}
