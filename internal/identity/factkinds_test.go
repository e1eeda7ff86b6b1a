package identity

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestEveryFactOfAClusterIsInTheTable(t *testing.T) {
	c := NewCluster("demo", "eu-west-1", time.Time{})
	for i, kind := range FactKinds() {
		kind.MarkUnknown(c, Need{Kind: kind, Principal: PrincipalOf(testRole), Name: "name"}, Failure{Reason: strconv.Itoa(i)})
	}
	if got := len(c.Failures()); got != len(FactKinds()) {
		t.Errorf("%d kinds of fact failed, and %d failures are listed: two entries name one field", len(FactKinds()), got)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Cluster]()) {
		value := reflect.ValueOf(*c).FieldByIndex(field.Index)
		if strings.Contains(field.Type.String(), "identity.Fact[") && value.IsZero() {
			t.Errorf("factkinds.go has no entry for Cluster.%s", field.Name)
		}
	}
}
