package provider

import "testing"

func TestIsSetting(t *testing.T) {
	for value, want := range map[string]bool{
		t.TempDir() + "/not/yet/made": true, "/in/a/container": true, "https://acme.test:8443/": true,
		"/wJalrXUtnFEMI/K7MDENG": false, "//JalrXUtnFEMI": false, "sk-123456789": false,
		"https://me:pw@acme.test": false, "https://acme.test/hook/T0123": false, "https://acme.test?key=1": false,
	} {
		if IsSetting(value) != want {
			t.Errorf("%s: want %v", value, want)
		}
	}
}
