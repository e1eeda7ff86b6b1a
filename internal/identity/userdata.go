package identity

import (
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"

	"github.com/pelletier/go-toml/v2"
	yaml "go.yaml.in/yaml/v3"
)

const (
	nodeadmGate         = "InstanceIdNodeName"
	kubeletNameOverride = "hostname-override"
)

// namingIn returns the naming that user data sets, and whether it says anything of naming.
// User data that touches the node's name in a way that cannot be followed gives NamingUnknown.
func namingIn(userData, family string) (Naming, bool) {
	if strings.Contains(userData, placeholderPrefix) && !strings.Contains(userData, "\n") {
		return NamingUnknown, true
	}
	if family == "bottlerocket" || family == "custom" {
		if naming, stated := bottlerocketNaming(userData); stated || family == "bottlerocket" {
			return naming, stated
		}
	}
	naming, stated := NamingUnknown, false
	for _, part := range userDataParts(userData) {
		if inCode(part, kubeletNameOverride) {
			return NamingUnknown, true
		}
		// Only nodeadm reads a NodeConfig. Later parts override earlier ones.
		if (family == "al2023" || family == "custom" || family == "") && inCode(part, nodeadmGate) {
			naming, stated = nodeConfigNaming(part), true
		}
	}
	return naming, stated
}

// inCode reports whether a word stands on a line that is not a comment.
func inCode(text, word string) bool {
	for line := range strings.Lines(text) {
		if strings.Contains(line, word) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

func bottlerocketNaming(userData string) (Naming, bool) {
	if !inCode(userData, kubeletNameOverride) {
		return NamingUnknown, false
	}
	var document struct {
		Settings struct {
			Kubernetes struct {
				Name   string `toml:"hostname-override"`
				Source string `toml:"hostname-override-source"`
			}
		}
	}
	if toml.Unmarshal([]byte(userData), &document) != nil || document.Settings.Kubernetes.Name != "" {
		return NamingUnknown, true
	}
	return map[string]Naming{"instance-id": ByInstanceID, "private-dns-name": ByPrivateDNS}[document.Settings.Kubernetes.Source], true
}

func nodeConfigNaming(part string) Naming {
	naming := NamingUnknown
	decoder := yaml.NewDecoder(strings.NewReader(part))
	for {
		var document struct {
			Kind string
			Spec struct {
				FeatureGates map[string]bool `yaml:"featureGates"`
			}
		}
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return naming
		} else if err != nil {
			return NamingUnknown
		}
		if on, set := document.Spec.FeatureGates[nodeadmGate]; set && document.Kind == "NodeConfig" {
			naming = map[bool]Naming{true: ByInstanceID, false: ByPrivateDNS}[on]
		}
	}
}

// userDataParts returns the parts of a MIME archive, or the whole text if it is not one.
func userDataParts(userData string) []string {
	whole := []string{userData}
	message, err := mail.ReadMessage(strings.NewReader(strings.TrimLeft(userData, " \r\n")))
	if err != nil {
		return whole
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil || parameters["boundary"] == "" {
		return whole
	}
	var parts []string
	archive := multipart.NewReader(message.Body, parameters["boundary"])
	for {
		part, err := archive.NextPart()
		if errors.Is(err, io.EOF) && len(parts) > 0 {
			return parts
		} else if err != nil {
			return whole
		}
		var body io.Reader = part
		if strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
			body = base64.NewDecoder(base64.StdEncoding, part)
		}
		text, _ := io.ReadAll(body) // An archive without its closing boundary still yields its last part.
		parts = append(parts, string(text))
	}
}
