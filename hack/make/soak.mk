SEED ?= 1
SOAK = go test -count=1 -timeout 0 -v ./test/soak

.PHONY: soak soak-real fuzz

soak: ## Inject faults on the sandbox (DURATION=10m FAULTS=200 SEED=1; ONLY='cut link,delay' narrows)
	$(SOAK) -run TestSandbox -seed $(SEED) -duration $(or $(DURATION),10m) -faults $(or $(FAULTS),$(if $(DURATION),1,200)) -only '$(ONLY)'

soak-real: tools ## Inject faults on a real API server and Apache Kafka (needs STRIMZI_CRDS; FAULTS=20)
	$(SOAK) -tags e2e -run TestRealKafka -seed $(SEED) -duration $(or $(DURATION),0s) -faults $(or $(FAULTS),20) -only '$(ONLY)'

fuzz: ## Fuzz every parser beyond its seeds (DURATION=15s each; RUN=pattern narrows)
	hack/fuzz.sh $(or $(DURATION),15s) '$(value RUN)'
