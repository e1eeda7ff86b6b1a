// Command schema puts the ID of every rule in the chart's schema, so that Helm refuses a misspelled one.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

// idsInSchema matches the pattern of the value "rules", up to the end of its list of IDs.
var idsInSchema = regexp.MustCompile(`("rules": \{.*"pattern": "\^\()[^)]*`)

func main() {
	write := flag.Bool("write", false, "rewrite the file, in place of printing it")
	flag.Parse()
	if err := run(flag.Arg(0), *write); err != nil {
		fmt.Fprintln(os.Stderr, "schema:", err)
		os.Exit(1)
	}
}

func run(file string, write bool) error {
	schema, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if !idsInSchema.Match(schema) {
		return fmt.Errorf(`%s has no line with the pattern of the value "rules"`, file)
	}
	schema = idsInSchema.ReplaceAll(schema, []byte("${1}"+strings.Join(slices.Sorted(slices.Values(rules.IDs())), "|")))
	if write {
		return os.WriteFile(file, schema, 0o600)
	}
	_, err = os.Stdout.Write(schema)
	return err
}
