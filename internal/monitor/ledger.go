package monitor

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const ledgerKey = "audit.json"

// Ledger notes, in a ConfigMap, which findings have been announced. Each write names the version that it read,
// so of all replicas exactly one makes each change and announces it, and a restart announces nothing again.
type Ledger struct {
	Kube            kubernetes.Interface
	Namespace, Name string

	uid types.UID
}

type ledgerPage struct {
	// Began is that of the audit that last changed the page. An audit that began earlier is out of date.
	Began time.Time `json:"began"`
	Open  findings  `json:"open"`
}

func (l *Ledger) reference() corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: l.Namespace, Name: l.Name, UID: l.uid}
}

// enter notes an audit's outcome, and returns the changes that this replica is the one to announce.
func (l *Ledger) enter(ctx context.Context, seen *observation) (appeared, cleared []openFinding, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultBackoff, raced, func() error {
		appeared, cleared, err = l.try(ctx, seen)
		return err
	})
	return appeared, cleared, err
}

func (l *Ledger) try(ctx context.Context, seen *observation) (appeared, cleared []openFinding, err error) {
	configMaps := l.Kube.CoreV1().ConfigMaps(l.Namespace)
	stored, err := configMaps.Get(ctx, l.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		stored, err = configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: l.Name}}, metav1.CreateOptions{})
	}
	if err != nil {
		return nil, nil, err
	}
	l.uid = stored.UID
	var page ledgerPage
	_ = json.Unmarshal([]byte(stored.Data[ledgerKey]), &page) // A damaged page only makes findings be announced again.
	open := seen.after(page.Open)
	appeared, cleared = open.since(page.Open)
	if len(appeared)+len(cleared) == 0 || seen.began.Before(page.Began) && time.Until(page.Began) < time.Minute {
		return nil, nil, nil
	}

	text, err := json.Marshal(ledgerPage{seen.began, open})
	next := stored.DeepCopy()
	next.Data = map[string]string{ledgerKey: string(text)}
	patch, patchErr := client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}).Data(next)
	err = cmp.Or(err, patchErr)
	if err == nil {
		_, err = configMaps.Patch(ctx, l.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "eks-auth-guard"})
	}
	if err != nil {
		return nil, nil, err
	}
	return appeared, cleared, nil
}
