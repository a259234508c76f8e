package rig

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	texttemplate "text/template"

	"kubectl-kafka/test/harness"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"

	"kubectl-kafka/test/kubelet"
)

//go:embed templates
var templateFiles embed.FS

var templates = must(texttemplate.New("").Funcs(texttemplate.FuncMap{
	"quote":   strconv.Quote,
	"cluster": func() string { return ClusterName }, "namespace": func() string { return Namespace },
}).ParseFS(templateFiles, "templates/*"))

var clusterScoped = []string{"CustomResourceDefinition", "Namespace", "Node", "ClusterRole", "ClusterRoleBinding"}

func render(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}

// Apply creates or updates the objects of a YAML manifest, with their status. The default namespace is Namespace.
func (k *Kubernetes) Apply(t testing.TB, manifest string) {
	t.Helper()
	harness.NoError(t, k.apply(patiently(t), manifest))
}

// AddService makes a Service with one ready pod, whose port leads to a HOST:PORT of the test's.
func (k *Kubernetes) AddService(t testing.TB, name string, port int32, address string) {
	t.Helper()
	k.Kubelet.AddPod(Namespace, name+"-0", kubelet.Ports(map[int32]string{port: address}))
	k.Apply(t, render("service.yaml", map[string]any{"Name": name, "Port": port}))
}

func (k *Kubernetes) applyTemplate(ctx context.Context, name string, data any) error {
	return k.apply(ctx, render(name, data))
}

func (k *Kubernetes) apply(ctx context.Context, manifest string) error {
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest)); ; {
		var object unstructured.Unstructured
		switch err := decoder.Decode(&object.Object); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case object.Object == nil:
			continue
		}
		if err := k.applyObject(ctx, &object); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

func (k *Kubernetes) applyObject(ctx context.Context, object *unstructured.Unstructured) error {
	objects := k.resource(object.GroupVersionKind(), object.GetNamespace())
	options := metav1.ApplyOptions{FieldManager: "rig", Force: true}
	_, err := objects.Apply(ctx, object.GetName(), object, options)
	if err == nil && object.Object["status"] != nil {
		_, err = objects.ApplyStatus(ctx, object.GetName(), object, options)
	}
	return err
}

// remove deletes an object at once: no kubelet would finish a graceful deletion.
func (k *Kubernetes) remove(ctx context.Context, apiVersion, kind, name string) error {
	return k.resource(schema.FromAPIVersionAndKind(apiVersion, kind), "").Delete(ctx, name, *metav1.NewDeleteOptions(0))
}

func (k *Kubernetes) resource(kind schema.GroupVersionKind, namespace string) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	if slices.Contains(clusterScoped, kind.Kind) {
		return k.client.Resource(plural)
	}
	if namespace == "" {
		namespace = Namespace
	}
	return k.client.Resource(plural).Namespace(namespace)
}

func (k *Kubernetes) strimziAPI() string { return "kafka.strimzi.io/" + k.strimziVersion }

// CRDFolder returns the folder with Strimzi's CRDs of an API version: the subfolder of STRIMZI_CRDS that has the
// version's name, or else STRIMZI_CRDS itself.
func CRDFolder(version string) string {
	root := os.Getenv("STRIMZI_CRDS")
	if _, err := os.Stat(filepath.Join(root, version)); err == nil {
		return filepath.Join(root, version)
	}
	return root
}

func (k *Kubernetes) installCRDs(ctx context.Context) error {
	files := []string{"040-Crd-kafka.yaml", "044-Crd-kafkauser.yaml", "045-Crd-kafkanodepool.yaml"}
	for _, file := range files {
		crd, err := readCRD(filepath.Join(CRDFolder(k.strimziVersion), file), k.strimziVersion)
		if err != nil {
			return err
		}
		if _, err := k.resource(crd.GroupVersionKind(), "").Create(ctx, crd, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("installing %s: %w", file, err)
		}
	}
	return k.apiServer.await(ctx, func(context.Context) error {
		served, err := k.discovery.ServerResourcesForGroupVersion(k.strimziAPI())
		if err != nil {
			return err
		}
		kinds := slices.DeleteFunc(served.APIResources, func(r metav1.APIResource) bool { return strings.Contains(r.Name, "/") })
		if len(kinds) < len(files) {
			return fmt.Errorf("only %d of Strimzi's CRDs are served", len(kinds))
		}
		return nil
	})
}

// readCRD reads a CRD and keeps one of its versions, so that a release that serves two can stand for an older or a
// newer one.
func readCRD(path, version string) (*unstructured.Unstructured, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading Strimzi's %s CRDs: %w", version, err)
	}
	var crd unstructured.Unstructured
	if err := yaml.Unmarshal(text, &crd.Object); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	versions, _, err := unstructured.NestedSlice(crd.Object, "spec", "versions")
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, entry := range versions {
		if fields, ok := entry.(map[string]any); ok && fields["name"] == version {
			fields["storage"] = true
			return &crd, unstructured.SetNestedSlice(crd.Object, []any{fields}, "spec", "versions")
		}
	}
	return nil, fmt.Errorf("%s does not define version %s", path, version)
}
