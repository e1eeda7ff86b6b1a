package input

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
)

// search gathers the files that some paths name, and the candidates in the folders that they name.
type search struct {
	// files and searched are by real path, so that what two links lead to is read once.
	files    map[string]build.File
	searched map[string]bool
	// links are those that have been met and not yet followed.
	links []string
	// skipped counts the links that cannot be followed, and the candidates that are no regular files: a FIFO would never end.
	skipped  int
	problems []error
}

// find returns the files, sorted, and how many candidates it has skipped.
func find(paths []string) ([]build.File, int, error) {
	s := &search{files: map[string]build.File{}, searched: map[string]bool{}}
	for position, given := range paths {
		given = tidy(given)
		info, err := os.Stat(given)
		switch {
		case given == Stdin:
			s.files[Stdin] = build.File{Name: identity.StdinName, Named: true, Piped: true, Position: position}
		case err == nil && info.IsDir():
			s.folder(given, position)
			s.followLinks(position)
		default:
			s.files[realPath(given)] = build.File{Name: given, Named: true, Position: position}
		}
	}
	files := slices.SortedFunc(maps.Values(s.files), inWalkOrder)
	return files, s.skipped, errors.Join(s.problems...)
}

// inWalkOrder sorts files as kubectl meets them: by name within each folder, a subfolder's files in that subfolder's place.
func inWalkOrder(a, b build.File) int { return slices.Compare(partsOf(a.Name), partsOf(b.Name)) }

func partsOf(name string) []string { return strings.Split(filepath.ToSlash(name), "/") }

// tidy cleans a path. After a link, ".." leads to the parent of the link's target, which the path's text does not show.
func tidy(given string) string {
	if resolved, err := filepath.EvalSymlinks(given); err == nil && slices.Contains(partsOf(given), "..") {
		return resolved
	}
	return filepath.Clean(given)
}

// realPath returns a path with no links in it, or the path itself if it leads nowhere. Reading it then gives the error.
func realPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return name
	}
	return absolute
}

func (s *search) folder(folder string, position int) {
	here := realPath(folder)
	if s.searched[here] {
		return
	}
	s.searched[here] = true
	entries, err := os.ReadDir(folder)
	s.problems = append(s.problems, err)
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			s.links = append(s.links, name)
		} else {
			s.visit(name, position)
		}
	}
}

// followLinks comes last, so that a file that is also found without one is reported under the name that a code host knows.
func (s *search) followLinks(position int) {
	for len(s.links) > 0 {
		link := s.links[0]
		s.links = s.links[1:]
		_, err := os.Stat(link)
		leadsNowhere := err != nil && !isCandidate(link) // For a candidate, reading it gives the error.
		if isLoop := contains(realPath(link), realPath(filepath.Dir(link))); isLoop || leadsNowhere {
			s.skipped++
		} else {
			s.visit(link, position)
		}
	}
}

func (s *search) visit(name string, position int) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		if !isClutter(name) {
			s.folder(name, position)
		}
	case !isCandidate(name):
	case err == nil && !info.Mode().IsRegular():
		s.skipped++
	default:
		s.add(build.File{Name: name, Position: position})
	}
}

func (s *search) add(found build.File) {
	path := realPath(found.Name)
	if _, seen := s.files[path]; !seen {
		s.files[path] = found
	}
}

// contains reports whether a folder is, or is above, another.
func contains(outer, inner string) bool {
	relative, err := filepath.Rel(outer, inner)
	return err == nil && filepath.IsLocal(relative)
}

// isClutter reports whether a folder is hidden, or holds dependencies or CDK's assets.
func isClutter(folder string) bool {
	name := filepath.Base(folder)
	return strings.HasPrefix(name, ".") || name == "node_modules" || cdkAsset.MatchString(name)
}

var cdkAsset = regexp.MustCompile(`^asset\.[0-9a-f]+(\.|$)`)

var extensions = []string{".yaml", ".yml", ".json", ".template"}

func isCandidate(name string) bool {
	folder := filepath.Dir(name)
	if _, err := os.Stat(filepath.Join(folder, "cdk.out")); err == nil && filepath.Base(folder) == "cdk.out" {
		return strings.HasSuffix(name, ".template.json")
	}
	hidden := strings.HasPrefix(filepath.Base(name), ".")
	return !hidden && slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
