// Package golden compares a test's output with a file, which `make golden` rewrites. It is no public API.
package golden

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Check fails the test at the first line where got differs from the file.
func Check(t *testing.T, file, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(got), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("%v; to record it, run make golden, or this test with UPDATE_GOLDEN=1", err)
	}
	gotLines, wantLines := strings.Split(got+"\n(the end)", "\n"), strings.Split(string(want)+"\n(the end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s:%d differs; if that is meant, run make golden\n got: %s\nwant: %s", file, i+1, gotLines[i], wantLines[i])
		}
	}
}
