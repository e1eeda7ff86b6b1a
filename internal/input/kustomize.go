package input

import (
	"path/filepath"
	"slices"
)

// patchedBy returns the folder, at or above a file, whose kustomization lists the file as a patch, or "".
// A patch holds only a part of its object, and would be misjudged as the whole.
func (f *Files) patchedBy(name string) string {
	name, err := filepath.Abs(name)
	if err != nil {
		return ""
	}
	for below, folder := name, filepath.Dir(name); folder != below; below, folder = folder, filepath.Dir(folder) {
		if _, read := f.patches[folder]; !read {
			f.patches[folder] = patchesIn(folder)
		}
		if slices.ContainsFunc(f.patches[folder], func(patch string) bool { return filepath.Join(folder, patch) == name }) {
			return folder
		}
	}
	return ""
}

// patchesIn passes over a kustomization that cannot be read: it is not one of the inputs.
func patchesIn(folder string) []string {
	var patches []string
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		data, err := readText(filepath.Join(folder, name), nil)
		if err != nil {
			continue
		}
		for root := range documents(data) {
			patches = append(patches, root.get("patchesStrategicMerge").texts()...)
			for _, patch := range root.get("patches").items() {
				patches = append(patches, patch.text(), patch.get("path").text())
			}
		}
	}
	return patches
}
