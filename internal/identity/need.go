package identity

import (
	"cmp"
	"fmt"
	"slices"
)

// Need names a fact that was asked for and has not been read.
type Need struct {
	Kind FactKind
	// Principal or Name is the fact's key, if its kind has one.
	Principal Principal
	Name      string
	// Spelled is a profile's name in the case that it was written in.
	Spelled string
	// Confirm is set if a remembered fact will not do. For a list of groups, Name is then the one to describe again.
	Confirm bool
	// BestEffort is set if the verdict can do without the fact, so that other reads go first.
	BestEffort bool
}

// String names the fact for a message.
func (n Need) String() string {
	if n.Kind.description() == "" {
		return "a fact that the verdict needs"
	}
	return fmt.Sprintf(n.Kind.description(), cmp.Or(n.Spelled, n.Name, n.Principal.Name))
}

// FactKind is one entry in the table of factkinds.go.
type FactKind interface {
	// MarkUnknown records in a cluster that a needed fact could not be read.
	MarkUnknown(c *Cluster, need Need, why Failure)

	// description is a format for the fact's key, or "".
	description() string
	prepare(c *Cluster)
	failures(c *Cluster) []*Failure
}

// factKinds has the table's entries in their order. Only the table's own constructors add to it.
var factKinds []FactKind

// FactKinds returns every kind of fact.
func FactKinds() []FactKind { return slices.Clone(factKinds) }

// Single is a kind of fact that a cluster has one of.
type Single[T any] struct {
	field func(*Cluster) *Fact[T]
}

func single[T any](field func(*Cluster) *Fact[T]) *Single[T] {
	kind := &Single[T]{field}
	factKinds = append(factKinds, kind)
	return kind
}

// Of returns the fact as a cluster holds it.
func (k *Single[T]) Of(c *Cluster) Fact[T] { return *k.field(c) }

// Ask returns the fact, and notes in the view if it has not been read.
func (k *Single[T]) Ask(v View) Fact[T] { return ask(v, k.Of(v.Cluster), Need{Kind: k}) }

// Set puts the fact in a cluster.
func (k *Single[T]) Set(c *Cluster, fact Fact[T]) { *k.field(c) = fact }

// MarkUnknown implements [FactKind].
func (k *Single[T]) MarkUnknown(c *Cluster, _ Need, why Failure) { k.Set(c, Failed[T](why)) }

func (k *Single[T]) description() string            { return "" }
func (k *Single[T]) prepare(*Cluster)               {}
func (k *Single[T]) failures(c *Cluster) []*Failure { return []*Failure{k.Of(c).Failure} }

// Keyed is a kind of fact that a cluster has one of for each principal, or for each name.
type Keyed[K comparable, T any] struct {
	format string
	field  func(*Cluster) *map[K]Fact[T]
	// keyIn returns the field of a need that holds the key.
	keyIn func(*Need) *K
}

func byPrincipal[T any](format string, field func(*Cluster) *map[Principal]Fact[T]) *Keyed[Principal, T] {
	kind := &Keyed[Principal, T]{format, field, func(n *Need) *Principal { return &n.Principal }}
	factKinds = append(factKinds, kind)
	return kind
}

func byName[T any](format string, field func(*Cluster) *map[string]Fact[T]) *Keyed[string, T] {
	kind := &Keyed[string, T]{format, field, func(n *Need) *string { return &n.Name }}
	factKinds = append(factKinds, kind)
	return kind
}

// Key returns the key that a need of this kind asks for.
func (k *Keyed[K, T]) Key(need Need) K { return *k.keyIn(&need) }

// Ask returns the fact for a key, and notes in the view if it has not been read.
func (k *Keyed[K, T]) Ask(v View, key K) Fact[T] {
	fact := (*k.field(v.Cluster))[key]
	if fact.State != NotRead {
		return fact
	}
	need := Need{Kind: k}
	*k.keyIn(&need) = key
	return ask(v, fact, need)
}

// Set puts the fact for a key in a cluster.
func (k *Keyed[K, T]) Set(c *Cluster, key K, fact Fact[T]) { (*k.field(c))[key] = fact }

// MarkUnknown implements [FactKind].
func (k *Keyed[K, T]) MarkUnknown(c *Cluster, need Need, why Failure) {
	k.Set(c, k.Key(need), Failed[T](why))
}

func (k *Keyed[K, T]) description() string { return k.format }

func (k *Keyed[K, T]) prepare(c *Cluster) {
	if *k.field(c) == nil {
		*k.field(c) = map[K]Fact[T]{}
	}
}

func (k *Keyed[K, T]) failures(c *Cluster) []*Failure {
	var failures []*Failure
	for _, fact := range *k.field(c) {
		if fact.Failure != nil {
			failures = append(failures, fact.Failure)
		}
	}
	return failures
}
