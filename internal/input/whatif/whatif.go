// Package whatif reads a change that is given by flags.
package whatif

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
)

const (
	modeFlag   = "--set-auth-mode"
	addFlag    = "--add-access-entry"
	removeFlag = "--remove-access-entry"
)

// Flags is the format of the what-if flags. They take the safe order: API_AND_CONFIG_MAP, then the entries, then API.
type Flags struct {
	build.Defaults
	Mode    identity.Mode
	entries []identity.EntryChange
}

// Parse reads the values of --set-auth-mode, --add-access-entry and --remove-access-entry.
func Parse(mode string, add, remove []string) (Flags, error) {
	var creations, removals []identity.EntryChange
	for _, text := range add {
		entry, err := parseEntry(text)
		if err != nil {
			return Flags{}, fmt.Errorf("%s: %w", addFlag, err)
		}
		creations = append(creations, identity.EntryChange{Action: identity.Create, Entry: entry})
	}
	for _, arn := range remove {
		if err := checkARN(arn); err != nil {
			return Flags{}, fmt.Errorf("%s: %w", removeFlag, err)
		}
		entry := identity.Entry{ARN: arn, Source: identity.Source{Address: removeFlag}}
		removals = append(removals, identity.EntryChange{Action: identity.Remove, Entry: entry})
	}
	return Flags{Mode: identity.Mode(mode), entries: append(removals, creations...)}, nil
}

var entryType = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

func parseEntry(text string) (identity.Entry, error) {
	at := strings.LastIndexByte(text, '=')
	if at < 0 || !entryType.MatchString(text[at+1:]) {
		return identity.Entry{}, fmt.Errorf("%q is not ARN=TYPE, with a type such as EC2_LINUX or STANDARD", text)
	}
	entry := identity.Entry{ARN: text[:at], Type: identity.EntryType(text[at+1:]), Source: identity.Source{Address: addFlag}}
	if _, _, familiar := entry.Grants(); !familiar && entry.Type != "HYPERPOD_LINUX" {
		return entry, fmt.Errorf("the type %s is none of STANDARD, EC2_LINUX, EC2_WINDOWS, EC2, FARGATE_LINUX, HYBRID_LINUX and HYPERPOD_LINUX",
			entry.Type)
	}
	return entry, checkARN(entry.ARN)
}

func checkARN(arn string) error {
	if identity.PrincipalOf(arn).IsZero() {
		return fmt.Errorf("%q is not the ARN of an IAM role or user, such as arn:aws:iam::111122223333:role/NAME", arn)
	}
	return nil
}

// IsZero reports whether no flag was given.
func (f Flags) IsZero() bool { return f.Mode == "" && len(f.entries) == 0 }

// Needs implements [build.Format].
func (f Flags) Needs() build.Needs { return build.Needs{Info: !f.IsZero()} }

// AddTo implements [build.Format].
func (f Flags) AddTo(b *build.Builder) {
	for _, entry := range f.entries {
		b.Count("access entry")
		b.AddEntry(entry)
	}
	switch {
	case f.Mode != "":
		b.Count("mode")
		b.SetModeSafely(identity.ModeChange{Mode: f.Mode, Source: identity.Source{Address: modeFlag}})
	case b.Mode == identity.ModeConfigMap && slices.ContainsFunc(f.entries, identity.EntryChange.Writes):
		b.SetModeSafely(identity.ModeChange{Mode: identity.ModeBoth, Source: identity.Source{Address: addFlag}})
	}
}
