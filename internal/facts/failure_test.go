package facts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
)

func infoFailure(t *testing.T, reader *Reader) identity.Failure {
	t.Helper()
	info := settle(t, reader, Options{}, func(v identity.View) { v.AskInfo() }).Info
	if info.Failure == nil {
		t.Fatalf("got %+v", info)
	}
	return *info.Failure
}

func TestAnExpiredSignaturePointsToTheClock(t *testing.T) {
	account := fakeaws.NewAccount()
	account.Faults["eks"] = fakeaws.WrongClock
	reader, _ := readerOf(t, account)
	if got := infoFailure(t, reader); got.Fix != "Set this machine's clock right: AWS allows it to be only a few minutes off." {
		t.Errorf("got %+v", got)
	}
}

func TestAnExpiredSingleSignOnPointsToLoggingIn(t *testing.T) {
	const account = "sso_account_id = 111122223333\nsso_role_name = Admin\n"
	const portal = "sso_start_url = https://sso.example\nsso_region = eu-west-1\n"
	const chained = "[default]\nrole_arn = arn:aws:iam::111122223333:role/r\nsource_profile = ops\n"
	for name, config := range map[string]string{
		"a session":            "[profile ops]\nsso_session = s\n" + account + "[sso-session s]\n" + portal,
		"the older form":       "[profile ops]\n" + account + portal,
		"a role on top of one": chained + "[profile ops]\n" + account + portal,
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			if err := os.WriteFile(filepath.Join(home, "config"), []byte(config), 0o600); err != nil {
				t.Fatal(err)
			}
			profile := "ops"
			if strings.HasPrefix(config, "[default]") {
				profile = "default"
			}
			reader, _ := readerOf(t, fakeaws.NewAccount(),
				"HOME="+home, "AWS_CONFIG_FILE="+filepath.Join(home, "config"), "AWS_PROFILE="+profile, "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
			if got := infoFailure(t, reader); got.Fix != "Log in again: aws sso login --profile ops" {
				t.Errorf("got %+v", got)
			}
		})
	}
}
