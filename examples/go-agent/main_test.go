package main

import (
	"log"
)

// The first program has a slip after its write. It never runs, so the reminder is sent once.
func Example() {
	if err := run(model{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sent a reminder of "C-1/2"
	// ["C-1/2"]
}
