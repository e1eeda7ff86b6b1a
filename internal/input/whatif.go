package input

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// WhatIf is a change given by flags. It takes the safe order: API_AND_CONFIG_MAP, then the entries, then API.
type WhatIf struct {
	Mode   identity.Mode
	add    []identity.Entry
	remove []identity.Entry
}

var entryType = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// ParseWhatIf reads the values of --set-auth-mode, --add-access-entry and --remove-access-entry.
func ParseWhatIf(mode string, add, remove []string) (WhatIf, error) {
	w := WhatIf{Mode: identity.Mode(mode)}
	notARN := func(flag, arn string) error {
		return fmt.Errorf("%s: %q is not the ARN of an IAM role or user, such as arn:aws:iam::111122223333:role/NAME", flag, arn)
	}
	for _, text := range add {
		const flag = "--add-access-entry"
		at := strings.LastIndexByte(text, '=')
		if at < 0 || !entryType.MatchString(text[at+1:]) {
			return w, fmt.Errorf("%s: %q is not ARN=TYPE, with a type such as EC2_LINUX or STANDARD", flag, text)
		}
		entry := identity.Entry{ARN: text[:at], Type: identity.EntryType(text[at+1:]), Source: identity.Source{Address: flag}}
		if _, _, familiar := entry.Grants(); !familiar && entry.Type != "HYPERPOD_LINUX" {
			return w, fmt.Errorf("%s: the type %s is none of STANDARD, EC2_LINUX, EC2_WINDOWS, EC2, FARGATE_LINUX, HYBRID_LINUX and HYPERPOD_LINUX", flag, entry.Type)
		}
		if identity.PrincipalOf(entry.ARN).IsZero() {
			return w, notARN(flag, entry.ARN)
		}
		w.add = append(w.add, entry)
	}
	for _, arn := range remove {
		const flag = "--remove-access-entry"
		if identity.PrincipalOf(arn).IsZero() {
			return w, notARN(flag, arn)
		}
		w.remove = append(w.remove, identity.Entry{ARN: arn, Source: identity.Source{Address: flag}})
	}
	return w, nil
}

// IsZero reports whether no flag was given.
func (w WhatIf) IsZero() bool { return w.Mode == "" && len(w.add)+len(w.remove) == 0 }

func (w WhatIf) addTo(a *assembly) {
	for _, entry := range w.remove {
		a.Checked["access entry"]++
		a.addEntry(identity.Remove, entry)
	}
	for _, entry := range w.add {
		a.Checked["access entry"]++
		a.addEntry(identity.Create, entry)
	}
	mode := identity.ModeChange{Mode: w.Mode, Source: identity.Source{Address: "--set-auth-mode"}}
	if w.Mode != "" {
		a.Checked["mode"] = 1
	} else if len(w.add) > 0 && a.Mode == identity.ModeConfigMap {
		mode = identity.ModeChange{Mode: identity.ModeBoth, Source: w.add[0].Source}
	} else {
		return
	}
	a.setMode(mode)
	if set := a.Change.FinalMode(); set != nil && *set == mode && mode.Mode == identity.ModeAPI {
		if a.Mode == identity.ModeConfigMap {
			a.Change.Modes = []identity.ModeChange{{Mode: identity.ModeBoth, Source: mode.Source}, mode}
		}
		for _, entry := range a.Change.Entries {
			a.Change.Order.Require(entry.Step(), mode.Step())
		}
	}
}
