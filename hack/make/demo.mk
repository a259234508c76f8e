.PHONY: demo

demo: build ## Try the plugin on a sandbox cluster with flowing records (FLAGS=--serve opens no browser)
	go build -o bin/demo ./test/demo
	@exec bin/demo bin/kubectl-kafka $(or $(FLAGS),--web)
