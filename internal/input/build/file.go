package build

import (
	"errors"
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// File is one input.
type File struct {
	Name string
	// Named is set if the user named the file itself, and not just its folder.
	Named bool
	// Deletion is set if it was given to --delete.
	Deletion bool
	// Piped is set if it is standard input.
	Piped bool
	// Position is the place, among the paths given, of the file or its folder.
	Position int
}

// At returns a place in the file. line and address may be zero.
func (f File) At(line int, address string) identity.Source {
	return identity.Source{File: f.Name, Line: line, Address: address}
}

// Errorf returns an error that is about the file as a whole.
func (f File) Errorf(format string, arguments ...any) error {
	return &FileError{f.At(0, ""), fmt.Sprintf(format, arguments...)}
}

// Place returns an error as one in the file, at its line if it has one.
func (f File) Place(err error) error {
	if inText, ok := errors.AsType[*document.Error](err); ok {
		return &FileError{f.At(inText.Line, ""), inText.Cause}
	}
	return &FileError{f.At(0, ""), err.Error()}
}

// FileError is a fault that is known well enough to name its file. No hint takes its place.
type FileError struct {
	At    identity.Source
	Cause string
}

func (e *FileError) Error() string { return e.At.String() + ": " + e.Cause }

// WrongInputError is a document that is no input to check, though someone may take it for one. It is refused in a file
// that the user named, and passed over in a folder.
type WrongInputError struct{ error }

func (e WrongInputError) Unwrap() error { return e.error }

// WrongInput returns a [WrongInputError]. what says what the document is, and what to give in its place.
func WrongInput(root document.Node, what string) error {
	return WrongInputError{root.Errorf("%s", what)}
}
