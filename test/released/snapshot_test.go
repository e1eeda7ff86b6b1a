package released

import (
	"bytes"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

// The first release's encoder wrote these files, and they must never be written again.
var snapshots = []string{"snapshot-v1.json", "snapshot-v1-every-field.json"}

func TestEverySnapshotVersionOpensWhole(t *testing.T) {
	for _, name := range snapshots {
		saved := read(t, "testdata", name)
		cluster, err := facts.DecodeSnapshot(saved)
		rig.Must(t, err)
		again, err := facts.EncodeSnapshot(cluster)
		rig.Must(t, err)
		if !bytes.Equal(again, saved) {
			t.Errorf("something of %s was lost:\n%s", name, again)
		}
	}
}

// A field could be written back whole and yet be read into the wrong place. The audit shows what each one means.
func TestEveryFieldOfASnapshotKeepsItsMeaning(t *testing.T) {
	golden.Check(t, "testdata/audit-of-every-field.txt", guard(t, "audit", "--snapshot=testdata/snapshot-v1-every-field.json"))
}
