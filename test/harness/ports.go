package harness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// The range lies below the ports that systems hand out by themselves, so only another test could take one of them.
const (
	firstPort = 20000
	blockSize = 128
	blocks    = 96
)

// FreePorts returns the first of 127 consecutive loopback ports that no other test uses, in this process or another.
// Prefer port 0 where the test need not know the port beforehand.
func FreePorts(t testing.TB) int {
	t.Helper()
	for _, block := range rand.Perm(blocks) {
		// Holding a block's first port is the claim on the rest.
		port := firstPort + block*blockSize
		if claim, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			t.Cleanup(func() { claim.Close() })
			return port + 1
		}
	}
	t.Fatal("every block of test ports is taken")
	return 0
}
