package rules

import (
	"maps"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// pairUp assesses, before and after, each consumer that the change may affect.
func (r *review) pairUp() {
	changed := r.pairClasses()
	r.findTouched()
	var was, is []*identity.Consumer
	if len(r.touched) > 0 || r.after.Everyone || len(r.change.Profiles) > 0 {
		was, is = r.consumersInQuestion()
	}
	if r.editsAWSAuth() {
		was, is = append(was, r.before.InvalidARNConsumers()...), append(is, r.after.InvalidARNConsumers()...)
	}
	if r.audit {
		was = nil
	}

	old := make(map[string]*identity.Consumer, len(was))
	for _, c := range was {
		old[c.ID] = c
	}
	for _, c := range is {
		earlier := old[c.ID]
		delete(old, c.ID)
		switch {
		case changed[c.ID]:
		case earlier == nil:
			p := pair{is: r.after.Assess(c)}
			if c.Kind == identity.KindMapping {
				p.unseen = r.before.AskAWSAuth().FailedReads()
			}
			r.pairs = append(r.pairs, p)
		case r.inQuestion(earlier) || r.inQuestion(c) || c.AlteredFrom(earlier):
			r.pairs = append(r.pairs, pair{was: r.before.Assess(earlier), is: r.after.Assess(c)})
		}
	}
	for _, c := range was {
		if old[c.ID] != nil && c.Kind == identity.KindMapping && !c.Role.IsZero() {
			r.pairs = append(r.pairs, pair{was: r.before.Assess(c)})
		}
	}
}

// pairClasses pairs the classes whose own identity the change sets, and returns their IDs.
// Running nodes do not settle the naming of such a class: they show what it was.
func (r *review) pairClasses() map[string]bool {
	changed := map[string]bool{}
	for i := range r.change.Classes {
		change := &r.change.Classes[i]
		if change.Delete {
			continue
		}
		stored := r.before.StoredClass(change)
		if stored.State == identity.Known && (stored.Value.Terminating || stored.Value.SameIdentity(&change.Class)) {
			continue
		}
		p := pair{
			is: r.after.Assess(r.after.ClassConsumer(&change.Class)), unseen: stored.FailedReads(), written: true,
			window: r.openWindow(stored.Value.AllowUntil, change.Class.AllowUntil),
		}
		if stored.State == identity.Known {
			p.was = r.before.Assess(r.before.ClassConsumer(&stored.Value))
		}
		r.pairs, changed[p.is.ID] = append(r.pairs, p), true
	}
	return changed
}

func (r *review) findTouched() {
	touched := r.after.Touched
	if r.after.Everyone {
		for _, m := range slices.Concat(r.before.AskAWSAuth().Value.Mappings(), r.after.AskAWSAuth().Value.Mappings()) {
			p := m.Target.Principal
			p.Partition = r.before.Partition()
			touched[p] = true
		}
	}
	r.touched = slices.DeleteFunc(slices.SortedFunc(maps.Keys(touched), identity.Principal.Compare),
		func(p identity.Principal) bool { return p.Kind == "" })
}

func (r *review) consumersInQuestion() (was, is []*identity.Consumer) {
	was, is = slices.Clone(r.inventoryBefore().Consumers), slices.Clone(r.inventoryAfter().Consumers)
	for _, p := range r.touched {
		if c := r.standing().HybridConsumer(r.inventoryBefore(), p); c != nil {
			was, is = append(was, c), append(is, c)
		}
		if c := r.before.MappingConsumer(p); c != nil {
			was = append(was, c)
		}
		if c := r.after.MappingConsumer(p); c != nil {
			is = append(is, c)
		}
	}
	return was, is
}

func (r *review) inQuestion(c *identity.Consumer) bool {
	if r.after.Everyone || r.after.Touched[c.Role] {
		return true
	}
	// With the account unknown, a class may still be on a role of the same name that the change touches.
	return c.Role.Account == identity.UnknownAccount &&
		slices.ContainsFunc(r.touched, func(p identity.Principal) bool { return p.Name == c.Role.Name })
}
