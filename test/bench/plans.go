package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

// writePlan writes a plan of about that size: modules that each create a role, its entry, a node group, a class and
// sixteen other resources, with the role's ARN unknown until apply.
func writePlan(file string, size int) error {
	type resource struct{ kind, name, after, unknown, expressions string }
	fromRole := func(attribute, of string) string {
		return fmt.Sprintf(`%q:{"references":["aws_iam_role.node.%s","aws_iam_role.node"]}`, attribute, of)
	}
	resources := []resource{
		{"aws_iam_role", "node", `"name_prefix":"node-"`, `"arn":true,"name":true`, ""},
		{"aws_eks_access_entry", "node", `"cluster_name":"demo","type":"EC2_LINUX"`, `"principal_arn":true`, fromRole("principal_arn", "arn")},
		{"aws_eks_node_group", "node", `"cluster_name":"demo"`, `"node_role_arn":true`, fromRole("node_role_arn", "arn")},
		{"kubernetes_manifest", "class", `"manifest":{"apiVersion":"karpenter.k8s.aws/v1","kind":"EC2NodeClass","metadata":{"name":"KEY"},"spec":{}}`,
			`"manifest":{"spec":{"role":true}}`, fromRole("manifest", "name")},
	}
	var attributes, blocks []string
	for i := range 30 {
		attributes = append(attributes, fmt.Sprintf(`"attribute_%d":["value-%[1]d",{"nested":%[1]d}]`, i))
	}
	for i := range 16 {
		resources = append(resources, resource{"aws_security_group", fmt.Sprint("other_", i), strings.Join(attributes, ","), `"id":true`, ""})
	}
	for _, r := range resources {
		blocks = append(blocks, fmt.Sprintf(`{"address":"%s.%s","expressions":{%s}}`, r.kind, r.name, r.expressions))
	}

	out, err := os.Create(file)
	if err != nil {
		return err
	}
	// A plan holds each resource's values twice: as planned, and in its change.
	text, written := bufio.NewWriter(out), 0
	emit := func(format string, arguments ...any) {
		n, _ := fmt.Fprintf(text, format, arguments...) // Flush reports any error.
		written += n
	}
	each := func(more func(modules int) bool, one func(module string, r resource, after string)) (modules int) {
		for ; more(modules); modules++ {
			key := fmt.Sprint("pool-", modules)
			for _, r := range resources {
				one(`module.pool["`+key+`"]`, r, strings.Replace(r.after, "KEY", key, 1))
			}
		}
		return modules
	}
	emit(`{"format_version":"1.2","resource_changes":[`)
	modules := each(func(int) bool { return written < size*53/100 }, func(module string, r resource, after string) {
		emit(`{"address":%q,"module_address":%q,"mode":"managed","type":%q,"name":%q,"change":{"actions":["create"],"after":{%s},"after_unknown":{%s}}},`,
			module+"."+r.kind+"."+r.name, module, r.kind, r.name, after, r.unknown)
	})
	emit(`{}],"planned_values":{"root_module":{"resources":[`)
	each(func(done int) bool { return done < modules }, func(module string, r resource, after string) {
		emit(`{"address":%q,"values":{%s}},`, module+"."+r.kind+"."+r.name, after)
	})
	emit(`{}]}},"configuration":{"root_module":{"module_calls":{"pool":{"module":{"resources":[%s]}}}}}}`, strings.Join(blocks, ","))
	return errors.Join(text.Flush(), out.Close())
}

func plans() (err error) {
	binary, binaryErr := rig.Binary()
	folder, err := os.MkdirTemp("", "plans")
	if err = cmp.Or(binaryErr, err); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	file, snapshot := filepath.Join(folder, "plan.json"), filepath.Join(rig.Root(), "docs", "examples", "cluster.snapshot.json")
	for _, size := range []int{5e6, 50e6, 200e6} {
		err := writePlan(file, size)
		info, statErr := os.Stat(file)
		if err = cmp.Or(err, statErr); err != nil {
			return err
		}
		var times []time.Duration
		var peak int64
		for range 3 {
			wall, _, megabytes, err := timed(exec.CommandContext(context.Background(), binary, "check", "--snapshot", snapshot, file))
			if err != nil {
				return err
			}
			times, peak = append(times, wall), max(peak, megabytes)
		}
		fmt.Printf("a plan of %3.0f MB: checked in %.2f s, peak %d MB\n", float64(info.Size())/1e6, median(times).Seconds(), peak)
	}
	return nil
}
