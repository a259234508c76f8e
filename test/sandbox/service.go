package sandbox

import (
	"fmt"

	"kubectl-kafka/test/kubelet"
)

// servicePodPort differs from any port that a test would give a Service, so that mixing up the two shows.
const servicePodPort = 18181

// AddService adds a Service whose port, named "http", leads through one pod to the HOST:PORT target. A second call
// replaces the pod by one of another name, as a Deployment does.
func (c *Cluster) AddService(namespace, name string, port int32, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.servicePods[namespace+"/"+name]; ok {
		c.API.Delete("Pod", namespace, old)
		c.Kubelet.RemovePod(namespace, old)
	}
	c.podsMade++
	podName := fmt.Sprintf("%s-7c9d5b-%05d", name, c.podsMade)
	c.servicePods[namespace+"/"+name] = podName

	selector := map[string]string{"app": name}
	container := object{"name": name, "ports": []object{{"name": "web", "containerPort": servicePodPort, "protocol": "TCP"}}}
	c.Kubelet.AddPod(namespace, podName, kubelet.Ports(map[int32]string{servicePodPort: target}))
	c.API.Put(pod(metadata(namespace, podName, selector), container, true, 0))
	c.API.Put(object{
		"kind": "Service", "metadata": metadata(namespace, name, nil),
		"spec": object{"selector": selector, "ports": []object{{"name": "http", "port": port, "targetPort": "web", "protocol": "TCP"}}},
	})
}
