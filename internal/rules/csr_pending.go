package rules

const csrPendingID = "csr-pending"

// A serving request from the right node has waited for minutes, or was refused.
var csrPending = rule{id: csrPendingID, check: func(r *review) {
	r.reportSymptoms(func(_ symptom, signs string) Finding {
		return Finding{
			Message: signs + " Identity is not the cause: the request came from the node itself. Until it is issued, kubectl logs and exec fail there.",
			Fix: Fix{Text: "In a burst, wait. Otherwise see that the names and addresses in the request are the instance's own, " +
				"and that the cluster's IAM role may call ec2:DescribeInstances; then ask AWS, whose approver this is."},
		}
	})
}}
