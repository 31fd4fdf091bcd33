package modeltest

import (
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"
)

// Busy turns a request away with a status, and with headers given as name and value.
func Busy(status int, headers ...string) Script {
	return func(w http.ResponseWriter, r Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		Raw(status, `{"error":{"type":"rate_limit_error","message":"Try again later."}}`)(w, r)
	}
}

// PerSecond lets n requests through in each second, counted from the first. It tells the others to wait, in whole seconds.
func PerSecond(n int, script Script) Script {
	var first time.Time
	var second time.Duration
	used := 0
	return limited(script, func() (header, wait string) {
		if first.IsZero() {
			first = time.Now()
		}
		if now := time.Since(first).Truncate(time.Second); now != second {
			second, used = now, 0
		}
		used++
		if used <= n {
			return "", ""
		}
		return "Retry-After", "1"
	})
}

// Bucket lets n requests through at once, and n more each second. It tells the others in milliseconds when there is room for one.
func Bucket(n int, script Script) Script {
	var last time.Time
	rate, room := float64(n), 0.0
	return limited(script, func() (header, wait string) {
		now := time.Now()
		room, last = min(room+now.Sub(last).Seconds()*rate, rate), now
		if room >= 1 {
			room--
			return "", ""
		}
		return "Retry-After-Ms", fmt.Sprint(math.Ceil((1 - room) / rate * 1000))
	})
}

// limited asks admit, one request at a time, for the header with which to turn it away.
func limited(script Script, admit func() (header, wait string)) Script {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r Request) {
		mu.Lock()
		header, wait := admit()
		mu.Unlock()
		if header == "" {
			script(w, r)
		} else {
			Busy(http.StatusTooManyRequests, header, wait)(w, r)
		}
	}
}
