# Protects the node roles that are loaded as data beforehand. It parses the new mapRoles once, and no more.
package system

mappings := yaml.unmarshal(input.request.object.data.mapRoles)

mapped contains lower(mapping.rolearn) if {
	some mapping in mappings
	mapping.username == "system:node:{{EC2PrivateDNSName}}"
	"system:nodes" in mapping.groups
}

lost contains role if {
	some role in data.facts.nodeRoles
	not role in mapped
}

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {
		"uid": input.request.uid,
		"allowed": count(lost) == 0,
		"status": {"message": concat(", ", lost)},
	},
}
