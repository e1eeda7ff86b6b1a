package input

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
)

// find returns the files that paths name, and the candidates in the folders that they name, sorted.
func find(paths []string) ([]build.File, error) {
	named := map[string]bool{}
	var problems []error
	for _, given := range paths {
		given = filepath.Clean(given)
		info, err := os.Stat(given)
		if given == Stdin || err != nil || !info.IsDir() {
			named[given] = true
			continue
		}
		// The separator makes the walk follow a folder that is itself a link.
		problems = append(problems, filepath.WalkDir(given+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			name = filepath.Clean(name)
			switch {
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
	var files []build.File
	for _, name := range slices.Sorted(maps.Keys(named)) {
		file := build.File{Name: name, Named: named[name]}
		if name == Stdin {
			file.Name, file.Piped = identity.StdinName, true
		}
		files = append(files, file)
	}
	return files, errors.Join(problems...)
}

// isClutter reports whether a folder is hidden, or holds dependencies or CDK's assets.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || strings.HasPrefix(name, "asset.")
}

var extensions = []string{".yaml", ".yml", ".json", ".template"}

func isCandidate(name string) bool {
	folder := filepath.Dir(name)
	if _, err := os.Stat(filepath.Join(folder, "cdk.out")); err == nil && filepath.Base(folder) == "cdk.out" {
		return strings.HasSuffix(name, ".template.json")
	}
	hidden := strings.HasPrefix(filepath.Base(name), ".")
	return !hidden && slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
