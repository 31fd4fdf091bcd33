package toolgate

// schema reads the JSON back, so that it judges exactly what the tool would get.
func schema(c *Call, next Gate) error {
	const reported = 3
	if c.Tool.Served() || c.Tool.Input == nil {
		return next.Pass(c)
	}
	_, broken, err := c.Tool.Input.CheckJSON(&c.Thread.Heap, c.JSON, reported)
	switch {
	case c.Thread.Err() != nil:
		return c.Thread.Err()
	case err != nil || broken != nil:
		return &Failure{Kind: ProtocolError, Reason: InvalidArguments, Violations: broken, Cause: err}
	}
	return next.Pass(c)
}
