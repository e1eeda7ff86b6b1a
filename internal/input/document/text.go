// Package document reads YAML and JSON files into trees whose nodes know their lines.
package document

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextSize = 1 << 30

var errTooLarge = errors.New("it is larger than the limit of 1 GiB")

// ReadFile returns a file's text, as [Read] does.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() > maxTextSize {
		return nil, cmp.Or(err, errTooLarge)
	}
	return read(file, int(info.Size()))
}

// Read returns a stream's text as UTF-8. A byte order mark selects UTF-16, and is dropped. A byte that is no UTF-8,
// as in a comment saved as Windows-1252, becomes U+FFFD.
func Read(r io.Reader) ([]byte, error) { return read(r, 0) }

func read(r io.Reader, expectedSize int) ([]byte, error) {
	var text bytes.Buffer
	text.Grow(expectedSize + bytes.MinRead)
	// The UTF-8 decoder is not BOMOverride's fallback, which a file with a UTF-8 mark would bypass.
	decoded := transform.NewReader(r, transform.Chain(textunicode.BOMOverride(transform.Nop), textunicode.UTF8.NewDecoder()))
	_, err := text.ReadFrom(io.LimitReader(decoded, maxTextSize+1))
	switch {
	case err != nil:
		return nil, err
	case text.Len() > maxTextSize:
		return nil, errTooLarge
	case bytes.HasPrefix(text.Bytes(), []byte("PK\x03\x04")):
		return nil, errors.New("it is a zip archive, as a binary Terraform plan is; give the output of: terraform show -json PLAN")
	case bytes.IndexByte(text.Bytes(), 0) >= 0:
		return nil, errors.New("it is a binary file, or UTF-16 with no byte order mark; if it is YAML or JSON, save it as UTF-8")
	}
	return text.Bytes(), nil
}
