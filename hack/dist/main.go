// Command dist builds a release: the archives, their checksums, the Krew manifest and the Homebrew formula.
// `make dist` runs it from the repository's root.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const program = "kubectl-kafka"

// release says what to build, and where it will be published.
type release struct {
	root, folder               string
	version, baseURL, homepage string
	// platforms holds OS/ARCH pairs. Without any, all of the manifest's are built.
	platforms []string
	compile   func(platform) ([]byte, error)
}

func main() {
	r := release{root: "."}
	flag.StringVar(&r.folder, "folder", "dist", "folder to write to")
	flag.StringVar(&r.version, "version", "", "version, such as v1.2.3")
	flag.StringVar(&r.baseURL, "base-url", "", "address of the folder from which the archives will be downloaded")
	flag.StringVar(&r.homepage, "homepage", "", "address of the project, if it has one")
	ldflags := flag.String("ldflags", "", "flags for Go's linker")
	vet := flag.Bool("vet", false, "compile and vet for each platform, and write nothing")
	flag.Parse()
	r.platforms = strings.Fields(strings.ReplaceAll(strings.Join(flag.Args(), " "), ",", " "))
	r.compile = func(p platform) ([]byte, error) { return compile(p, *ldflags) }

	run := r.write
	if *vet {
		run = r.vet
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// krewVersion is the form that Krew demands, less the build suffix, whose plus sign download addresses would escape.
var krewVersion = regexp.MustCompile(`^v(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)

func (r release) check() error {
	if !krewVersion.MatchString(r.version) {
		return fmt.Errorf("VERSION must look like v1.2.3 or v1.2.3-rc.1, not %q", r.version)
	}
	if !isWebAddress(r.baseURL) {
		return fmt.Errorf("BASE_URL must be a plain http:// or https:// address, not %q", r.baseURL)
	}
	if r.homepage != "" && !isWebAddress(r.homepage) {
		return fmt.Errorf("HOMEPAGE must be a plain http:// or https:// address, not %q", r.homepage)
	}
	return nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https") && !strings.ContainsAny(text, ` "\#?`)
}

// write builds everything before it touches the folder, so that a failure leaves the last release whole.
func (r release) write() error {
	if err := r.check(); err != nil {
		return err
	}
	m, err := r.readManifest()
	if err != nil {
		return err
	}
	license, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for i := range m.Spec.Platforms {
		p := &m.Spec.Platforms[i]
		fmt.Fprintln(os.Stderr, "building", filepath.Join(r.folder, p.archive()))
		binary, err := r.compile(*p)
		if err != nil {
			return err
		}
		archive, err := pack(p.archive(), entry{p.Bin, 0o755, binary}, entry{"LICENSE", 0o644, license})
		if err != nil {
			return err
		}
		p.SHA256 = fmt.Sprintf("%x", sha256.Sum256(archive))
		files[p.archive()] = archive
		files["checksums.txt"] = fmt.Appendf(files["checksums.txt"], "%s  %s\n", p.SHA256, p.archive())
	}
	if files[m.Metadata.Name+".yaml"], err = m.render(); err != nil {
		return err
	}
	if files[program+".rb"], err = m.formula(); err != nil {
		return err
	}
	return replaceRelease(r.folder, files)
}

func replaceRelease(folder string, files map[string][]byte) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	existing, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, file := range existing {
		if strings.HasPrefix(file.Name(), program+"_v") {
			if err := os.Remove(filepath.Join(folder, file.Name())); err != nil {
				return err
			}
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
