package rules

// aws-auth is made immutable, so that no one can repair it in place.
var awsAuthImmutable = rule{id: "aws-auth-immutable", check: func(r *review) {
	if !r.editsAWSAuth() {
		return
	}
	if was, is := r.awsAuth(); is != nil && is.Immutable && (was == nil || !was.Immutable) {
		r.reportAWSAuth(Finding{
			Severity: Warning,
			Message:  "aws-auth has immutable: true, so neither you nor EKS can add or repair a mapping without deleting it, which locks nodes out.",
			Fix: Fix{Text: r.tense("Leave immutable out: once stored, it cannot be unset.",
				"Give each role in it an access entry, and then create aws-auth anew without immutable.")},
		})
	}
}}
