package toolgate

import "github.com/ptc/ptc/internal/core/contract"

// schema reads the JSON back, so that it judges exactly what the tool would get.
func schema(c *Call, next Gate) error {
	const reported = 3
	if c.Tool.Served() {
		return next.Pass(c)
	}
	var broken []contract.Violation
	var err error
	if c.Tool.Input != nil {
		_, broken, err = c.Tool.Input.CheckJSON(&c.Thread.Heap, c.JSON, reported)
	}
	if c.Tool.Bind != nil && err == nil && broken == nil {
		c.work, err = c.Tool.Bind(&c.Thread.Heap, c.Args)
	}
	switch {
	case c.Thread.Err() != nil:
		return c.Thread.Err()
	case err != nil || broken != nil:
		return &Failure{Kind: ProtocolError, Reason: InvalidArguments, Violations: broken, Cause: err}
	}
	return next.Pass(c)
}
