package input

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// secretWord is what secrets are made of, and are sought by: a run of the characters of an IAM name.
var secretWord = regexp.MustCompile(`[\w+=@-]+(?:[.,][\w+=@-]+)*`)

// commonWords are in every mapping and ARN, so they give nothing away, and a message is useless without them.
var commonWords = strings.Fields(`rolearn userarn username group groups arn aws aws-cn aws-us-gov iam sts role user assumed-role instance-profile
	system node nodes bootstrappers masters node-proxier eks kube-proxy-windows EC2PrivateDNSName SessionName SessionNameRaw AccountID
	aws-auth kube-system ConfigMap EC2NodeClass NodeClass mapRoles mapUsers alias key`)

func (a *assembly) addSecret(text string) {
	if text != "" {
		a.sensitive = append(a.sensitive, text)
	}
	for _, word := range secretWord.FindAllString(text, -1) {
		if len(word) > 2 && word != a.Account && !slices.Contains(commonWords, word) {
			a.Secrets = append(a.Secrets, word)
		}
	}
}

// quoted quotes a text of any shape, which taking out words would not hide if it is sensitive.
func (a *assembly) quoted(text string) string {
	if slices.ContainsFunc(a.sensitive, func(value string) bool { return strings.Contains(text, value) }) {
		return "(sensitive)"
	}
	return fmt.Sprintf("%.200q", text)
}

// addSecrets adds every value at or under a node, but for user data, which no message quotes.
func (a *assembly) addSecrets(n node) {
	a.addSecret(n.text())
	for _, item := range n.items() {
		a.addSecrets(item)
	}
	for key, value := range n.fields() {
		if key != "userData" {
			a.addSecrets(value)
		}
	}
}

// addMarkedSecrets adds the values that a tree of flags of the same shape marks.
func (a *assembly) addMarkedSecrets(n, flags node) {
	if flags.isTrue() {
		a.addSecrets(n)
	}
	for i, flag := range flags.items() {
		a.addMarkedSecrets(n.get(strconv.Itoa(i)), flag)
	}
	for key, flag := range flags.fields() {
		if key != "userData" {
			a.addMarkedSecrets(n.get(key), flag)
		}
	}
}
