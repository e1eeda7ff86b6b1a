package facts

import (
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func TestEveryKindOfFactHasAReader(t *testing.T) {
	for _, kind := range identity.FactKinds() {
		if readerFor(kind).read == nil {
			t.Errorf("readers.go has no line for the %T in identity/factkinds.go", kind)
		}
	}
}
