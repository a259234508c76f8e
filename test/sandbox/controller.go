package sandbox

import (
	"net"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const controllerEndpoints = 2 // DescribeCluster's endpoint type

// serveController answers what a tool needs to find the controllers. As on a real one, Metadata closes the connection.
func (c *Cluster) serveController(conn net.Conn) {
	defer conn.Close()
	for {
		request, err := readRequest(conn)
		if err != nil {
			return
		}
		response := request.ResponseKind()
		switch response := response.(type) {
		case *kmsg.ApiVersionsResponse:
			response.ApiKeys = []kmsg.ApiVersionsResponseApiKey{
				{ApiKey: kmsg.ApiVersions.Int16(), MaxVersion: 4}, {ApiKey: kmsg.DescribeCluster.Int16(), MaxVersion: 2},
			}
		case *kmsg.DescribeClusterResponse:
			c.describeControllers(request.Request.(*kmsg.DescribeClusterRequest), response)
		default:
			return
		}
		if request.answer(conn, response) != nil {
			return
		}
	}
}

func (c *Cluster) describeControllers(request *kmsg.DescribeClusterRequest, response *kmsg.DescribeClusterResponse) {
	if request.EndpointType != controllerEndpoints {
		response.ErrorCode = kerr.MismatchedEndpointType.Code
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	ids := c.nodeIDs(func(n *node) bool { return n.controller })
	response.EndpointType, response.ClusterID, response.ControllerID = controllerEndpoints, ClusterID, ids[0]
	for _, id := range ids {
		response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{NodeID: id, Host: c.nodes[id].host, Port: controllerPort})
	}
}
