package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"sigs.k8s.io/controller-runtime/pkg/client"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// show runs commands and prints them with their output. It stops at the first that does not end as it should.
type show struct {
	*rig.Cluster
	err error
	// last is the output of the last command.
	last string
}

func (s *show) scene(title, story string, givens ...scenario.Given) {
	fmt.Printf("\n━━ %s\n%s\n", title, story)
	s.err = cmp.Or(s.err, s.Load(scenario.Build(givens...)))
}

func (s *show) say(text string) {
	if s.err == nil {
		fmt.Printf("\n%s\n", text)
	}
}

func (s *show) run(wantCode int, stdin, tool string, arguments ...string) {
	if s.err != nil {
		return
	}
	var code int
	s.last, code = s.Run(stdin, tool, arguments...)
	fmt.Printf("\n$ %s %s\n%s", tool, shellescape.QuoteCommand(arguments), s.last)
	if code != wantCode {
		s.err = fmt.Errorf("%s ended with %d, not %d", tool, code, wantCode)
	}
}

// send gives kubectl an object on its standard input.
func (s *show) send(wantCode int, verb string, object client.Object) {
	text, err := k8syaml.Marshal(object)
	s.err = cmp.Or(s.err, err)
	s.run(wantCode, string(text), "kubectl", verb, "-f", "-")
}

// applyFix runs the AWS commands that the last output suggested.
func (s *show) applyFix() {
	commands := rig.Commands(s.last)
	s.say("The fix, as printed, against the stand-in for AWS:\n$ " + strings.Join(commands, "\n$ "))
	s.err = cmp.Or(s.err, s.Apply(commands))
}

func (s *show) remove(object client.Object) {
	s.err = cmp.Or(s.err, s.Client.Delete(context.Background(), object))
}
