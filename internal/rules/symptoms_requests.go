package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const (
	// In a burst the approver's queue takes half a minute.
	slowApproval = 2 * time.Minute
	// A kubelet that gets no certificate asks again after 15 minutes, so an older request may be from one that is gone.
	abandoned = 20 * time.Minute
)

var instanceInName = regexp.MustCompile(`\bi-[0-9a-f]{8}(?:[0-9a-f]{9})?\b`)

func hostOf(name string) string {
	host, _, _ := strings.Cut(name, ".")
	return host
}

func (r *review) requestSymptoms() []symptom {
	requests := identity.CSRsFact.Ask(r.after.View).Value
	if len(requests) == 0 {
		return nil
	}
	nodes := map[string]*identity.Assessment{}
	for _, node := range identity.NodesFact.Ask(r.after.View).Value {
		nodes[node.Name] = nil
	}
	for _, p := range r.pairs {
		for _, node := range p.is.Nodes {
			if p.is.Kind == identity.KindNode {
				nodes[node.Name] = p.is
			}
		}
	}
	var symptoms []symptom
	for _, request := range requests {
		age := r.after.ReadAt.Sub(request.Created)
		consumer, exists := nodes[request.Node]
		if !exists && age > abandoned {
			continue
		}
		s := symptom{consumer: consumer, name: "CSR " + request.Name, node: request.Node, urgent: true, grave: true, rule: csrIdentityID, follows: identity.WrongUsername | identity.NoNodesGroup}
		s.sign = fmt.Sprintf("is pending: it is for node %s, and came from %s", request.Node, request.Requester)
		switch claimed, isNode := strings.CutPrefix(request.Requester, identity.NodePrefix); {
		case isNode && claimed == request.Node:
			s.rule, s.urgent, s.grave = csrPendingID, age >= slowApproval, false
			s.sign = fmt.Sprintf("of node %s has waited %s for its certificate", request.Node, phrase.Duration(age))
			if s.follows = 0; request.Refusal != "" {
				s.sign, s.urgent = fmt.Sprintf("of node %s is %s", request.Node, request.Refusal), true
			}
		case isNode && strings.HasSuffix(claimed, ".internal") && !strings.HasSuffix(request.Node, ".internal") &&
			(!instanceInName.MatchString(request.Node) || strings.HasPrefix(request.Node, hostOf(claimed)+".")):
			s.rule, s.follows = nodeNameID, 0
		}
		if (consumer == nil || consumer.Role.IsZero()) && s.rule != csrPendingID {
			var gone bool
			if s.consumer, gone = r.traceRequester(request); gone && !exists {
				continue
			}
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// traceRequester finds the role behind a request whose Node does not show it, and whether its instance has ended.
func (r *review) traceRequester(request identity.CSR) (consumer *identity.Assessment, gone bool) {
	if id := instanceInName.FindString(request.Session + " " + request.Requester + " " + request.Node); id != "" {
		consumer, gone = r.assessInstance(id, request.Node), identity.InstanceFact.Ask(r.after.View, id).Value.Ended
	}
	arn, ok := identity.ParseARN(cmp.Or(request.RoleARN, identity.SessionRole(request.Requester)))
	if ok && arn.IsRole() && (consumer == nil || consumer.Role.IsZero()) {
		consumer = r.after.Assess(identity.NodeConsumer(request.Node, arn))
	}
	return consumer, gone
}
