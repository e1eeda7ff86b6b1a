package build

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Sensitive keeps a value from being printed. If it is a YAML or JSON text, as mapRoles is, that goes for each value in it,
// and not for its keys or comments.
func (b *Builder) Sensitive(value string) {
	if value == "" || b.sensitive[value] {
		return
	}
	b.sensitive[value] = true
	for root, err := range document.All([]byte(value)) {
		switch {
		case err != nil:
			b.sensitiveInError(err)
		case root.IsMap() || root.IsList():
			b.SensitiveTree(root)
		}
	}
	// The fix for an unquoted template shows the rest of its line.
	for _, rest := range fromTemplateOn.FindAllString(value, -1) {
		b.sensitive[strings.TrimSpace(rest)] = true
	}
}

var (
	fromTemplateOn = regexp.MustCompile(`\{\{.*`)
	quotedInError  = regexp.MustCompile("['\"`]([^'\"`]+)['\"`]")
	fieldName      = regexp.MustCompile(`^[A-Za-z_]*$`)
)

// sensitiveInError hides what a parser quotes of a sensitive text.
func (b *Builder) sensitiveInError(err error) {
	for _, found := range quotedInError.FindAllStringSubmatch(err.Error(), -1) {
		b.sensitive[found[1]] = true
	}
}

// SensitiveTree keeps every value at or under a node from being printed, but for user data, which no message quotes.
func (b *Builder) SensitiveTree(n document.Node) {
	b.Sensitive(n.Text())
	for _, item := range n.Items() {
		b.SensitiveTree(item)
	}
	for key, value := range n.Fields() {
		if !fieldName.MatchString(key) {
			b.sensitive[key] = true // A slip of the indentation or a stray colon turns a value into a key.
		}
		if key != "userData" {
			b.SensitiveTree(value)
		}
	}
}

// quote quotes a text for a message. One that holds a sensitive value is hidden whole, since it may be cut short.
func (b *Builder) quote(text string) string {
	for value := range b.sensitive {
		if value == text || !b.isPublic(value) && strings.Contains(text, value) {
			return phrase.Redacted
		}
	}
	return fmt.Sprintf("%.200q", text)
}

func (b *Builder) secrets() phrase.Secrets {
	var hidden []string
	for value := range b.sensitive {
		hidden = append(hidden, slices.DeleteFunc(printedParts(value), b.isPublic)...)
	}
	return phrase.NewSecrets(hidden)
}

var (
	accountInText = regexp.MustCompile(`\b\d{12}\b`)
	template      = regexp.MustCompile(`\{\{[^{}]*\}\}`)
)

// printedParts returns a value, and the parts of it that messages print by themselves.
func printedParts(value string) []string {
	trimmed := strings.TrimSpace(value)
	parts := []string{value, trimmed}
	if strings.Contains(trimmed, "\n") {
		return parts
	}
	// A username is also shown with its templates filled in.
	for _, literal := range template.Split(trimmed, -1) {
		parts = append(parts, strings.TrimSpace(literal))
	}
	if strings.ContainsAny(trimmed, " \t") {
		return parts
	}
	if first, last := strings.IndexByte(trimmed, '/'), strings.LastIndexByte(trimmed, '/'); first >= 0 {
		path, meant := trimmed[first:last+1], (&identity.Mapping{ARN: trimmed}).MeantName()
		parts = append(parts, path, identity.LastSegment(trimmed), meant)
	}
	return append(parts, accountInText.FindAllString(trimmed, -1)...)
}

// publicValues are the same in every cluster, so they give nothing away, and advice is useless without them.
var publicValues = []string{
	identity.NodePrefix, identity.GroupNodes, identity.GroupBootstrappers, identity.GroupWindows, identity.GroupProxier, identity.GroupMasters,
	identity.AWSAuthName, identity.AWSAuthNamespace, identity.MapRoles, identity.MapUsers, identity.AllowUntil, identity.DiscoveryTag,
	"ConfigMap", identity.KarpenterKind, identity.AutoModeKind, "EC2PrivateDNSName", "SessionName", "SessionNameRaw", "AccountID",
	"aws", "eks", "iam", "sts", "arn", "role", "user", "group", "groups", "username", "system", "node", "nodes", "alias", "key",
}

// isPublic also passes over a value that is too short to find in a text, and one that only adds templates to a public one.
func (b *Builder) isPublic(value string) bool {
	literal := template.ReplaceAllString(value, "")
	return len(literal) < 3 || literal == b.Account || slices.Contains(publicValues, literal)
}
