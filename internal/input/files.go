// Package input turns manifests, Terraform plans, eksctl configs and CloudFormation templates into one change.
// It recognises each by its content.
package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// The limits on what is read.
const (
	maxPlanSize  = 1 << 30
	maxFileSize  = 64 << 20
	maxExpansion = 256 << 20
	maxDepth     = 1000
)

// Stdin is the name under which standard input is given.
const Stdin = "-"

// Files is what was read, before it is applied to any cluster.
type Files struct {
	objects   []*object
	plans     []*plan
	configs   []*eksctlConfig
	templates []*template
	// skipped counts the objects and files that hold nothing to check.
	skipped int
	// patches are those of each folder's kustomization, which is read once for all the files under it.
	patches map[string][]string
}

// Read reads files and folders. Those in deletions name Kubernetes objects that are to be deleted.
// The result does not depend on the order of the paths.
func Read(paths, deletions []string, stdin io.Reader) (*Files, error) {
	if slices.Contains(paths, Stdin) && slices.Contains(deletions, Stdin) {
		return nil, errors.New("standard input can be given to --filename or to --delete, but not to both")
	}
	f := &Files{patches: map[string][]string{}}
	var problems []error
	for i, group := range [][]string{deletions, paths} {
		found, err := expand(group)
		problems = append(problems, err)
		for _, file := range found {
			file.deletion = i == 0
			problems = append(problems, f.readFile(file, stdin))
		}
	}
	return f, errors.Join(problems...)
}

// file is one input.
type file struct {
	name string
	// named is set if the user named the file itself, and not just its folder.
	named, deletion bool
}

func (f file) at(line int, address string) identity.Source {
	return identity.Source{File: f.name, Line: line, Address: address}
}

// errorf returns an error that starts with the file's name, and the line if it is not 0.
func (f file) errorf(line int, format string, arguments ...any) error {
	return fmt.Errorf("%s: %w", f.at(line, ""), fmt.Errorf(format, arguments...))
}

func expand(paths []string) ([]file, error) {
	named := map[string]bool{}
	var problems []error
	for _, given := range paths {
		given = filepath.Clean(given)
		if info, err := os.Stat(given); given == Stdin || err != nil || !info.IsDir() {
			named[given] = true
			continue
		}
		// The separator makes the walk follow a folder that is itself a link.
		problems = append(problems, filepath.WalkDir(given+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			switch name = filepath.Clean(name); {
			case err != nil:
				return err
			case entry.IsDir() && name != given && isClutter(entry.Name()):
				return filepath.SkipDir
			case !entry.IsDir() && isCandidate(name) && !named[name]:
				named[name] = false
			}
			return nil
		}))
	}
	var files []file
	for _, name := range slices.Sorted(maps.Keys(named)) {
		files = append(files, file{name: name, named: named[name]})
	}
	return files, errors.Join(problems...)
}

// isClutter reports whether a folder is hidden, or holds dependencies or CDK's assets.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || strings.HasPrefix(name, "asset.")
}

func isCandidate(name string) bool {
	if _, err := os.Stat(filepath.Join(filepath.Dir(name), "cdk.out")); err == nil && filepath.Base(filepath.Dir(name)) == "cdk.out" {
		return strings.HasSuffix(name, ".template.json")
	}
	return !strings.HasPrefix(filepath.Base(name), ".") && slices.Contains([]string{".yaml", ".yml", ".json", ".template"}, strings.ToLower(filepath.Ext(name)))
}

func (f *Files) readFile(from file, stdin io.Reader) error {
	data, err := readText(from.name, stdin)
	piped := from.name == Stdin
	if piped {
		from.name = "stdin"
	}
	if err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return from.errorf(0, "%w", err)
	}
	known := len(f.objects)
	if err := f.parse(from, data); err != nil || piped || len(f.objects) == known {
		return err
	}
	if folder := f.patchedBy(from.name); folder != "" {
		return from.errorf(0, "it is a Kustomize patch, and no whole object; give the output of: kustomize build %s", shellescape.Quote(folder))
	}
	return nil
}

func readText(name string, stdin io.Reader) ([]byte, error) {
	data, err := load(name, stdin)
	if err != nil {
		return nil, err
	}
	return Text(data)
}

func load(name string, stdin io.Reader) ([]byte, error) {
	tooLarge := errors.New("it is larger than the limit of 1 GiB")
	var data bytes.Buffer
	if name != Stdin {
		opened, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = opened.Close() }()
		info, err := opened.Stat()
		if err != nil || info.Size() > maxPlanSize {
			return nil, cmp.Or(err, tooLarge)
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
		stdin = opened
	}
	if _, err := data.ReadFrom(io.LimitReader(stdin, maxPlanSize+1)); err != nil || data.Len() > maxPlanSize {
		return nil, cmp.Or(err, tooLarge)
	}
	return data.Bytes(), nil
}
