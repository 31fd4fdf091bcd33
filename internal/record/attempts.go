package record

import (
	"fmt"
	"strings"
)

// History words the waits and attempts of a call, such as "429, waited 1020 ms, 200". It is "" for a call that had no wait or retry.
func (x *ModelExchange) History() string {
	const shown = 20
	var parts []string
	if x.HeldMS > 0 {
		parts = append(parts, fmt.Sprintf("held for %d ms", x.HeldMS))
	}
	for i, a := range x.Attempts {
		if i == shown {
			parts = append(parts, fmt.Sprintf("and %d more", len(x.Attempts)-shown))
			break
		}
		if a.HTTPStatus == 0 {
			parts = append(parts, "no answer")
		} else {
			parts = append(parts, fmt.Sprint(a.HTTPStatus))
		}
		if a.WaitMS > 0 {
			parts = append(parts, fmt.Sprintf("waited %d ms", a.WaitMS))
		}
	}
	return strings.Join(parts, ", ")
}
