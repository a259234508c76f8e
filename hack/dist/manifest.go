package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"
)

// manifest is the part of Krew's format that krew-manifest.yaml uses.
type manifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Version          string     `json:"version"`
		Homepage         string     `json:"homepage,omitempty"`
		ShortDescription string     `json:"shortDescription"`
		Description      string     `json:"description"`
		Caveats          string     `json:"caveats"`
		Platforms        []platform `json:"platforms"`
	} `json:"spec"`
}

type platform struct {
	Selector struct {
		MatchLabels map[string]string `json:"matchLabels"`
	} `json:"selector"`
	URI    string `json:"uri"`
	SHA256 string `json:"sha256"`
	Bin    string `json:"bin"`
}

func (p platform) OS() string      { return p.Selector.MatchLabels["os"] }
func (p platform) Arch() string    { return p.Selector.MatchLabels["arch"] }
func (p platform) String() string  { return p.OS() + "/" + p.Arch() }
func (p platform) archive() string { return path.Base(p.URI) }

// readManifest fills in all but the checksums, and keeps the release's platforms.
func (r release) readManifest() (m manifest, err error) {
	source, err := os.ReadFile(filepath.Join(r.root, "krew-manifest.yaml"))
	if err != nil {
		return m, err
	}
	fill := strings.NewReplacer("${VERSION}", r.version, "${BASE_URL}", strings.TrimRight(r.baseURL, "/"), "${HOMEPAGE}", r.homepage)
	if err := yaml.UnmarshalStrict([]byte(fill.Replace(string(source))), &m); err != nil {
		return m, fmt.Errorf("krew-manifest.yaml: %w", err)
	}
	for _, name := range r.platforms {
		if !slices.ContainsFunc(m.Spec.Platforms, func(p platform) bool { return p.String() == name }) {
			return m, fmt.Errorf("PLATFORMS: %q is not among %v", name, m.Spec.Platforms)
		}
	}
	if len(r.platforms) > 0 {
		m.Spec.Platforms = slices.DeleteFunc(m.Spec.Platforms, func(p platform) bool { return !slices.Contains(r.platforms, p.String()) })
	}
	return m, nil
}

func (m manifest) render() ([]byte, error) { return yaml.Marshal(m) }

//go:embed formula.rb.tmpl
var formulaSource string

// formula renders the Homebrew formula, which installs the same archives.
func (m manifest) formula() ([]byte, error) {
	systemBlocks := map[string]string{"darwin": "on_macos", "linux": "on_linux"}
	processorBlocks := map[string]string{"amd64": "on_intel", "arm64": "on_arm"}
	archives := map[string]map[string]platform{}
	for _, p := range m.Spec.Platforms {
		if system, brewed := systemBlocks[p.OS()]; brewed {
			if archives[system] == nil {
				archives[system] = map[string]platform{}
			}
			archives[system][processorBlocks[p.Arch()]] = p
		}
	}
	var formula bytes.Buffer
	err := template.Must(template.New("formula").Parse(formulaSource)).Execute(&formula, map[string]any{
		"Spec": m.Spec, "Number": strings.TrimPrefix(m.Spec.Version, "v"), "Archives": archives,
	})
	return formula.Bytes(), err
}
