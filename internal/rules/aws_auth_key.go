package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const awsAuthKeyID = "aws-auth-key"

// A key of aws-auth's data is misspelled, so the authenticator never reads it.
var awsAuthKey = rule{id: awsAuthKeyID, check: func(r *review) {
	if !r.editsAWSAuth() {
		return
	}
	was, is := r.awsAuth()
	for _, key := range identity.DataKeys {
		s := is.Misspelled(key)
		if s == nil {
			continue
		}
		f := Finding{
			Severity: Warning, Location: s.SourceOf(0),
			Message: fmt.Sprintf("aws-auth: the key %s is ignored, with all that is in it: the authenticator reads only %s, spelled just so.", phrase.Quote(s.Key), key),
			Fix:     Fix{Text: "Move its items to " + key + "."},
		}
		if losses := r.losses(); key == identity.MapRoles && losses != "" {
			f.Severity, f.Message = Error, phrase.Sentences(f.Message, losses)
		} else if old := was.Misspelled(key); old != nil && (old.Text == s.Text || old.Text == "") {
			continue
		}
		r.reportAWSAuth(f)
	}
}}
