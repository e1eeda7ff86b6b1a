package main

import (
	"os"
	"syscall"
)

// peakOf returns the most memory that an ended process held, in kB.
func peakOf(state *os.ProcessState) int64 {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		return usage.Maxrss
	}
	return 0
}
