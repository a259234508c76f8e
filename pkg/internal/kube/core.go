package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The built-in kinds that we read.
var (
	Pods       = Kind{schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, "pods"}
	Secrets    = Kind{schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, "secrets"}
	Services   = Kind{schema.GroupVersionKind{Version: "v1", Kind: "Service"}, "services"}
	Namespaces = Kind{schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}, "namespaces"}
)

// Metadata is what we read of any object's metadata.
type Metadata struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace"`
	UID               string            `json:"uid"`
	Labels            map[string]string `json:"labels"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
}

// Condition is one entry of a status.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Conditions is a status's list of conditions.
type Conditions []Condition

// True finds the condition of that type, if it holds.
func (c Conditions) True(conditionType string) (Condition, bool) {
	i := slices.IndexFunc(c, func(condition Condition) bool { return condition.Type == conditionType && condition.Status == "True" })
	if i < 0 {
		return Condition{}, false
	}
	return c[i], true
}

// Pod is what we read of a pod.
type Pod struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		Containers []struct {
			Ports []struct {
				Name          string `json:"name"`
				ContainerPort int    `json:"containerPort"`
			} `json:"ports"`
		} `json:"containers"`
	} `json:"spec"`
	Status struct {
		Conditions        Conditions `json:"conditions"`
		ContainerStatuses []struct {
			RestartCount int `json:"restartCount"`
		} `json:"containerStatuses"`
	} `json:"status"`
}

// Ready is false also for a pod that is being deleted.
func (p Pod) Ready() bool {
	_, ready := p.Status.Conditions.True("Ready")
	return ready && p.Metadata.DeletionTimestamp == ""
}

// Restarts counts the restarts of all containers.
func (p Pod) Restarts() int {
	total := 0
	for _, container := range p.Status.ContainerStatuses {
		total += container.RestartCount
	}
	return total
}

// Secret is a secret's data.
type Secret struct {
	Data map[string][]byte `json:"data"`
}

// Service is what we read of a service.
type Service struct {
	Spec struct {
		Selector map[string]string `json:"selector"`
		Ports    []ServicePort     `json:"ports"`
	} `json:"spec"`
}

// ServicePort is one port of a service.
type ServicePort struct {
	Name       string             `json:"name"`
	Port       int                `json:"port"`
	TargetPort intstr.IntOrString `json:"targetPort"`
}
