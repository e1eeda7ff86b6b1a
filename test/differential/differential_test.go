package differential

import (
	"flag"
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

var texts = flag.Uint64("texts", 500, "how many aws-auth texts to generate")

// guardSaysWorks reports whether the guard holds that the world's one Node works.
func guardSaysWorks(w *scenario.World) bool {
	works := false
	w.Judge(scenario.Now, func(c *identity.Cluster) rules.Result {
		v := identity.NewView(c)
		for _, consumer := range v.Inventory().Consumers {
			if consumer.Kind == identity.KindNode {
				works = v.Assess(consumer).Health() == identity.Working
			}
		}
		return rules.Result{Needs: v.Needs()}
	})
	return works
}

// forgivingOfPaths is a guard with one rule broken on purpose: it takes an ARN with a path for a match.
func forgivingOfPaths(w *scenario.World) bool {
	w.AWSAuth = w.AWSAuth.DeepCopy()
	for key, text := range w.AWSAuth.Data {
		w.AWSAuth.Data[key] = strings.NewReplacer("role/platform/", "role/", "role//", "role/").Replace(text)
	}
	return guardSaysWorks(w)
}

func TestTheGuardSaysWorksExactlyWhenTheKubeletIsThatNode(t *testing.T) {
	j := newJudge(t)
	var working, caught uint64
	for seed := range *texts {
		w := generate(seed)
		j.load(w.AWSAuth)
		truth := j.boot(w.Nodes[0].Name)
		if said := guardSaysWorks(w); said != truth {
			t.Errorf("seed %d, node %s: the guard says %t and the authenticator %t of %q", seed, w.Nodes[0].Name, said, truth, w.AWSAuth.Data)
		}
		if truth {
			working++
		}
		if forgivingOfPaths(w) != truth {
			caught++
		}
	}
	t.Logf("%d texts, of which %d work; a guard that forgives paths is wrong on %d", *texts, working, caught)
	if working < *texts/5 || working > *texts*4/5 || caught == 0 {
		t.Error("these texts cannot tell a right guard from a wrong one")
	}
}
