package manifest

import (
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// kustomizations reads each folder's kustomization once, for all the files under it.
type kustomizations struct {
	patchesByFolder map[string][]string
}

// refusePatch returns an error if a kustomization at or above a file lists it as a patch.
// A patch holds only a part of its object, and would be misjudged as the whole.
func (k *kustomizations) refusePatch(from build.File) error {
	if from.Piped {
		return nil
	}
	name, err := filepath.Abs(from.Name)
	if err != nil {
		return err
	}
	for below, folder := name, filepath.Dir(name); folder != below; below, folder = folder, filepath.Dir(folder) {
		if slices.Contains(k.patches(folder), name) {
			return from.Errorf("it is a Kustomize patch, and no whole object; give the output of: kustomize build %s", shellescape.Quote(folder))
		}
	}
	return nil
}

func (k *kustomizations) patches(folder string) []string {
	if k.patchesByFolder == nil {
		k.patchesByFolder = map[string][]string{}
	}
	if _, read := k.patchesByFolder[folder]; !read {
		k.patchesByFolder[folder] = patchesIn(folder)
	}
	return k.patchesByFolder[folder]
}

// patchesIn returns the paths of a folder's patches. It passes over a kustomization that cannot be read, which is not one of the inputs.
func patchesIn(folder string) []string {
	var patches []string
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		name = filepath.Join(folder, name)
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := document.ReadFile(name)
		if err != nil {
			continue
		}
		for root := range document.All(text) {
			patches = append(patches, root.Get("patchesStrategicMerge").Texts()...)
			for _, patch := range root.Get("patches").Items() {
				patches = append(patches, patch.Text(), patch.Get("path").Text())
			}
		}
	}
	for i, patch := range patches {
		patches[i] = filepath.Join(folder, patch)
	}
	return patches
}
