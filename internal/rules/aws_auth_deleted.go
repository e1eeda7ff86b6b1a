package rules

const awsAuthDeletedID = "aws-auth-deleted"

// aws-auth is deleted while nodes log in through it.
var awsAuthDeleted = rule{id: awsAuthDeletedID, check: func(r *review) {
	if losses := r.losses(); losses != "" {
		r.reportAWSAuth(Finding{
			Severity: Error,
			Message:  "aws-auth would be deleted while nodes log in through it. " + losses,
			Fix: Fix{Text: "Edit aws-auth in place. Pulumi edits it by deleting and creating it, unless the provider has enableConfigMapMutable set. " +
				"To retire it, first give each of these roles an access entry: eks-auth-guard check --set-auth-mode API prints the commands."},
		})
	}
}}
