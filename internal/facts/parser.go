package facts

import (
	"context"
	"slices"
	"sync"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	concurrentParses = 2
	cachedTexts      = 8
)

// Parser parses aws-auth. Parsing is the main cost of a request in time and in memory,
// so it remembers the last few texts, the stored one among them, and runs only a few parses at once.
type Parser struct {
	slots  chan struct{}
	mu     sync.Mutex
	recent []*identity.Section
}

// NewParser returns a parser that remembers nothing yet.
func NewParser() *Parser { return &Parser{slots: make(chan struct{}, concurrentParses)} }

// Parse reads one key of aws-auth. It fails only if the context ends while it waits for its turn.
func (p *Parser) Parse(ctx context.Context, key, text string) (*identity.Section, error) {
	if key != identity.MapRoles && key != identity.MapUsers {
		return identity.ParseSection(key, text, identity.Placement{}), nil
	}
	if section := p.use(key, text, nil); section != nil {
		return section, nil
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if section := p.use(key, text, nil); section != nil {
		return section, nil
	}
	return p.use(key, text, p.latest(key).Reparse(text)), nil
}

// latest returns the section of a key that was last used, which in an edit is the stored one, or else an empty section.
func (p *Parser) latest(key string) *identity.Section {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.recent, func(s *identity.Section) bool { return s.Key == key }); i >= 0 {
		return p.recent[i]
	}
	return &identity.Section{Key: key}
}

// use moves a cached text to the front and returns it. If there is none, it does so with parsed, if given.
func (p *Parser) use(key, text string, parsed *identity.Section) *identity.Section {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.recent, func(s *identity.Section) bool { return s.Key == key && s.Text == text }); i >= 0 {
		parsed = p.recent[i]
		p.recent = slices.Delete(p.recent, i, i+1)
	}
	if parsed != nil {
		p.recent = slices.Insert(p.recent[:min(len(p.recent), cachedTexts-1)], 0, parsed)
	}
	return parsed
}
