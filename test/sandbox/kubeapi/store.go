package kubeapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// historyLimit is how far back a watch can resume. An older one is told to list again.
const historyLimit = 4096

type key struct{ kind, namespace, name string }

type event struct {
	change watch.EventType
	object *unstructured.Unstructured
}

// store holds the objects and their recent changes. A stored object is never modified.
type store struct {
	mu      sync.Mutex
	objects map[key]*unstructured.Unstructured
	version int           // of the last change
	history []event       // the changes up to version
	changed chan struct{} // closed and replaced at each change
}

func newStore() *store {
	return &store{objects: map[key]*unstructured.Unstructured{}, version: 1, changed: make(chan struct{})}
}

// Put creates or replaces an object. It takes anything whose JSON has a kind, a namespace and a name.
func (s *store) Put(value any) {
	object := &unstructured.Unstructured{}
	data, err := json.Marshal(value)
	if err == nil {
		err = object.UnmarshalJSON(data)
	}
	if err != nil {
		panic(fmt.Sprintf("not a Kubernetes object: %v", err))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	k := key{object.GetKind(), object.GetNamespace(), object.GetName()}
	change := watch.Added
	if old, ok := s.objects[k]; ok {
		change = watch.Modified
		object.SetUID(old.GetUID())
		object.SetCreationTimestamp(old.GetCreationTimestamp())
	} else {
		object.SetUID(types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012d", s.version)))
		object.Object["metadata"].(map[string]any)["creationTimestamp"] = time.Now().UTC().Format(time.RFC3339)
	}
	s.objects[k] = object
	s.record(change, object)
}

// Delete removes an object, if it exists.
func (s *store) Delete(kind, namespace, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := key{kind, namespace, name}
	if object, ok := s.objects[k]; ok {
		delete(s.objects, k)
		s.record(watch.Deleted, object.DeepCopy())
	}
}

// ForgetHistory makes watches that resume from before the last change list again, as a restarted server does.
func (s *store) ForgetHistory() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = nil
}

func (s *store) record(change watch.EventType, object *unstructured.Unstructured) {
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	s.history = append(s.history, event{change, object})
	s.history = s.history[max(0, len(s.history)-historyLimit):]
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *store) get(k key) (*unstructured.Unstructured, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, ok := s.objects[k]
	return object, ok
}

func (s *store) list(matches func(*unstructured.Unstructured) bool) (objects []*unstructured.Unstructured, version int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range s.objects {
		if matches(object) {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects, s.version
}

// since returns the changes after version, and a channel that tells of the next. It fails if they are forgotten.
func (s *store) since(version int) (events []event, next <-chan struct{}, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	missed := s.version - version
	if missed < 0 || missed > len(s.history) {
		return nil, nil, false
	}
	return s.history[len(s.history)-missed:], s.changed, true
}
