package replay

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/outcome/diag"
)

// DefaultPort is where a Server listens, unless told otherwise.
const DefaultPort = 8888

// A Port is that of a Server on this machine.
type Port int

// Address returns the loopback address.
func (p Port) Address() string { return fmt.Sprint("127.0.0.1:", int(p)) }

// Status asks the server how far it has got.
func (p Port) Status(ctx context.Context) (*Status, error) {
	return p.ask(ctx, http.MethodGet, "/replay/status")
}

// Seek makes the server's next reply the one after position. It posts nothing to any other kind of server.
func (p Port) Seek(ctx context.Context, position int) (*Status, error) {
	status, err := p.Status(ctx)
	if err != nil {
		return nil, err
	}
	if position < 0 || position > status.Total {
		return nil, diag.New(diag.InvalidArguments, "the position must be from 0 to %d", status.Total)
	}
	return p.ask(ctx, http.MethodPost, fmt.Sprint("/replay/seek/", position))
}

func (p Port) ask(ctx context.Context, method, path string) (*Status, error) {
	const patience, longest = 5 * time.Second, 4096
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	none := diag.New(diag.InvalidArguments, "no replay server answers at %s", p.Address()).WithHint(`start one with "ptc replay serve RUN"`)
	request, err := http.NewRequestWithContext(ctx, method, "http://"+p.Address()+path, nil)
	if err != nil {
		return nil, none
	}
	// A bare transport uses no proxy, and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, none
	}
	defer response.Body.Close()
	status := new(Status)
	if err := json.UnmarshalRead(io.LimitReader(response.Body, longest), status); err != nil || status.Run == "" {
		return nil, none
	}
	return status, nil
}
