package identity

import "time"

// Symptoms are the signs of nodes in trouble. Only an audit reads them.
type Symptoms struct {
	CSRs       Fact[[]CSR]       `json:"servingRequests"`
	NodeClaims Fact[[]NodeClaim] `json:"nodeClaims"`
	// DefaultKey names the region's default EBS key.
	DefaultKey Fact[string] `json:"defaultVolumeKey"`
}

// CSR is a kubelet-serving CertificateSigningRequest that has no certificate yet,
// from a node that has not been issued a later one.
type CSR struct {
	Name string `json:"name"`
	// Node is the node that the request's subject names.
	Node      string    `json:"node"`
	Requester string    `json:"requester"`
	Created   time.Time `json:"created"`
	// Session is the requester's session name, which on EC2 is its instance, where the authenticator recorded it.
	Session string `json:"session,omitempty"`
	// Refusal is set if the request was denied or has failed, with the reason.
	Refusal string `json:"refusal,omitempty"`
	// RoleARN is the IAM role behind the requester, where the authenticator recorded it.
	RoleARN string `json:"roleARN,omitempty"`
}

// NodeClaim is a Karpenter NodeClaim or Machine that has not registered.
type NodeClaim struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name"`
	Class    string    `json:"class,omitempty"`
	AutoMode bool      `json:"autoMode,omitempty"`
	Instance string    `json:"instance,omitempty"`
	Launched bool      `json:"launched,omitempty"`
	Since    time.Time `json:"since"`
	// LaunchError is Karpenter's reason for not having launched it.
	LaunchError string `json:"launchError,omitempty"`
}
