package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

func newSnapshot(c *common) *cobra.Command {
	return &cobra.Command{
		Use: "snapshot", Short: "Write the cluster's facts to standard output, for check and audit to use offline", Args: cobra.NoArgs,
		Long: "snapshot writes sorted JSON. It holds aws-auth's mappings and the names of roles, entries and nodes,\n" +
			"and no secret, user data or policy document.",
		Example: "  eks-auth-guard snapshot > cluster.snapshot.json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			k, err := c.knowledge(cmd, "")
			if err != nil {
				return err
			}
			err = k.settle(cmd.Context(), func() []identity.Need {
				v := identity.NewView(k.cluster)
				facts.AskForSnapshot(v)
				return append(v.Needs(), rules.Audit(k.cluster, rules.Policy{}, "").Needs...)
			})
			if err != nil {
				return err
			}
			for _, failure := range k.cluster.Failures() {
				if failure.Origin.IsCore() && !k.cluster.IsSymptomFailure(failure) {
					return fmt.Errorf("no snapshot was written, because %s. %s", failure.Reason, failure.Fix)
				}
				cmd.PrintErrln(rules.Printable("warning: the snapshot is incomplete, because " + failure.Reason + ". " + failure.Fix))
			}
			data, err := facts.EncodeSnapshot(k.cluster)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(data)
			}
			return err
		},
	}
}
