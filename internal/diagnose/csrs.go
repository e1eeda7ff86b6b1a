package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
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

func csrSymptoms(c *compare.Comparison) []Symptom {
	v := c.After()
	csrs := identity.CSRsFact.Ask(v).Value
	if len(csrs) == 0 {
		return nil
	}
	nodes := consumersByNode(c)
	var symptoms []Symptom
	for _, csr := range csrs {
		age := v.ReadAt.Sub(csr.Created)
		consumer, nodeExists := nodes[csr.Node]
		if !nodeExists && age > abandoned {
			continue
		}
		s := symptomOfCSR(csr, age)
		s.Consumer = consumer
		if !isTraced(consumer) && s.Kind != CSRWaiting {
			var instanceEnded bool
			s.Consumer, instanceEnded = traceRequester(v, csr)
			if instanceEnded && !nodeExists {
				continue
			}
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// consumersByNode has every Node, with nil for one that cannot be traced.
func consumersByNode(c *compare.Comparison) map[string]*identity.Assessment {
	nodes := map[string]*identity.Assessment{}
	for _, node := range identity.NodesFact.Ask(c.After()).Value {
		nodes[node.Name] = nil
	}
	for p := range c.Pairs() {
		if p.After.Kind != identity.KindNode {
			continue
		}
		for _, node := range p.After.Nodes {
			nodes[node.Name] = p.After
		}
	}
	return nodes
}

func symptomOfCSR(csr identity.CSR, age time.Duration) Symptom {
	s := Symptom{Object: "CSR " + csr.Name, Node: csr.Node, urgent: true}
	loggedInAs, isNode := strings.CutPrefix(csr.Requester, identity.NodePrefix)
	if isNode && loggedInAs == csr.Node {
		s.Kind, s.Sign = CSRWaiting, fmt.Sprintf("of node %s is %s", csr.Node, csr.Refusal)
		if csr.Refusal == "" {
			s.Sign = fmt.Sprintf("of node %s has waited %s for its certificate", csr.Node, phrase.Duration(age))
			s.urgent = age >= slowApproval
		}
		return s
	}
	s.Sign, s.Grave = fmt.Sprintf("is pending: it is for node %s, and came from %s", csr.Node, csr.Requester), true
	if isNode && isUnderOtherDomain(csr.Node, loggedInAs) {
		s.Kind = WrongNodeName
	} else {
		s.Kind, s.causes = CSRFromOtherIdentity, identity.WrongUsername|identity.NoNodesGroup
	}
	return s
}

// isUnderOtherDomain reports whether a node logs in by EC2's private DNS name and calls itself by another host name.
// One that is named by its instance ID has a wrong mapping instead.
func isUnderOtherDomain(node, loggedInAs string) bool {
	if !strings.HasSuffix(loggedInAs, ".internal") || strings.HasSuffix(node, ".internal") {
		return false
	}
	host, _, _ := strings.Cut(loggedInAs, ".")
	return !instanceInName.MatchString(node) || strings.HasPrefix(node, host+".")
}

// traceRequester finds the role behind a request whose Node does not show it, and whether its instance has ended.
func traceRequester(v identity.View, csr identity.CSR) (consumer *identity.Assessment, instanceEnded bool) {
	if id := instanceInName.FindString(csr.Session + " " + csr.Requester + " " + csr.Node); id != "" {
		consumer, instanceEnded = assessInstance(v, id, csr.Node), identity.InstanceFact.Ask(v, id).Value.Ended
	}
	arn, ok := identity.ParseARN(cmp.Or(csr.RoleARN, identity.SessionRole(csr.Requester)))
	if ok && arn.IsRole() && !isTraced(consumer) {
		consumer = v.Assess(identity.NodeConsumer(csr.Node, arn))
	}
	return consumer, instanceEnded
}
