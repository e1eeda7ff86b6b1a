package input

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	textunicode "golang.org/x/text/encoding/unicode"
)

// Text returns a file's content as UTF-8 without a byte order mark, however an editor or a shell saved it.
func Text(data []byte) ([]byte, error) {
	var err error
	utf16 := func(order textunicode.Endianness) {
		data, err = textunicode.UTF16(order, textunicode.UseBOM).NewDecoder().Bytes(data)
	}
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("it is a zip archive, as a binary Terraform plan is; give the output of: terraform show -json PLAN")
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 3 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		utf16(textunicode.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 3 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		utf16(textunicode.BigEndian)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case err != nil || bytes.IndexByte(data, 0) >= 0:
		return nil, errors.New("it is a binary file, and not YAML or JSON")
	case !utf8.Valid(data):
		return charmap.Windows1252.NewDecoder().Bytes(data)
	}
	return data, nil
}
