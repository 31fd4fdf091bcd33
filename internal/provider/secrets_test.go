package provider

import (
	"slices"
	"strings"
	"testing"
)

func TestASettingIsToldFromASecret(t *testing.T) {
	const whole, random = "the whole value", "wJa1rXUt7FEMI/K7MDENG/bPxRf1CY"
	folder := t.TempDir()
	for _, c := range []struct {
		names, value string
		literal      bool
		want         []string
	}{
		{"NOTES", folder + "/not/yet/there", false, nil},
		{"GOOGLE_APPLICATION_CREDENTIALS", folder + "/a.json", false, nil},
		{"NOTES", "./notes-2024", false, nil},
		{"AWS_REGION", "us-east-1", false, nil},
		{"GIT_AUTHOR_EMAIL", "somebody@mail.example.com", false, nil},
		{"CHANNEL_IDS", "C0A1B2C3D4", true, nil},
		{"JIRA", "https://jira.example.com/rest/api/2", false, nil},
		{"SHEET", "sales_2024", true, nil},
		{"SHEET sheet-setting", "sales_2024", false, nil},
		{"NEXTAUTH_URL", "http://localhost:3000", false, nil},
		{"TOKEN_TTL_MS", "86400000", false, nil},

		{"SHEET", "sales_2024", false, []string{whole}},
		{"DB_PWD", "hunter2222", true, []string{whole}},
		{"DB_NAME password", "hunter2222", true, []string{whole}},
		{"AWS_SECRET_ACCESS_KEY", "/" + random, true, []string{whole}},
		{"SECRET_URL", "https://hooks.example.com/" + random, true, []string{whole}},
		{"AUTH_URL password", "hunter2222", true, []string{whole}},
		{"STRIPE", random, true, []string{whole}},
		{"HOOK", "https://hooks.example.com/" + random, true, []string{whole}},
		{"DSN", "https://4f2a9c1e7b3d@errors.example.com/1", true, []string{whole}},
		{"DATABASE", "mongodb://bob:p@ss@a:1,b:2/shop", true, []string{"p@ss", whole}},
		{"DATABASE", "Server=db;Password=horse;Pool=2", true, []string{"horse", whole}},
		{"HEADERS", `{"Authorization": "Bearer ntn_1", "Version": "2022"}`, true, []string{"ntn_1", whole}},
	} {
		if i := slices.Index(c.want, whole); i >= 0 {
			c.want[i] = c.value
		}
		if got := (Variable{strings.Fields(c.names), c.value, c.literal}).Secrets(); !slices.Equal(got, c.want) {
			t.Errorf("%s=%s has the secrets %q, want %q", c.names, c.value, got, c.want)
		}
	}
}
