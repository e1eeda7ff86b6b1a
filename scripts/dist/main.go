// Command dist builds the release archives and their checksums.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const name = "eks-auth-guard"

func main() {
	version := flag.String("version", "dev", "version to stamp")
	out := flag.String("out", "dist", "folder to write to")
	flag.Parse()
	if err := run(*version, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(version, out string, platforms []string) error {
	if err := os.MkdirAll(out, 0o750); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		system, architecture, _ := strings.Cut(platform, "/")
		archive, suffix, err := pack(version, system, architecture)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		file := fmt.Sprintf("%s_%s_%s_%s%s", name, version, system, architecture, suffix)
		if err := os.WriteFile(filepath.Join(out, file), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), file)
		fmt.Println(filepath.Join(out, file))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), sums, 0o644)
}

// pack returns an archive of a static binary, the licence, the docs and the chart.
func pack(version, system, architecture string) (archive []byte, suffix string, err error) {
	stage, err := os.MkdirTemp("", name)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	build := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-ldflags", "-s -w -X main.release="+version,
		"-o", stage+"/", "./cmd/"+name)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
	err = errors.Join(build.Run(), os.CopyFS(filepath.Join(stage, "deploy"), os.DirFS("deploy")),
		os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs")))
	for _, file := range []string{"LICENSE", "README.md"} {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(stage, file), text, 0o644))
	}
	if err != nil {
		return nil, "", err
	}

	var packed bytes.Buffer
	if system == "windows" {
		files := zip.NewWriter(&packed)
		err = errors.Join(files.AddFS(os.DirFS(stage)), files.Close())
		return packed.Bytes(), ".zip", err
	}
	compressed := gzip.NewWriter(&packed)
	files := tar.NewWriter(compressed)
	err = errors.Join(files.AddFS(os.DirFS(stage)), files.Close(), compressed.Close())
	return packed.Bytes(), ".tar.gz", err
}
