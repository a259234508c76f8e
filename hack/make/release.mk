BASE_URL ?= http://127.0.0.1:8000
DIST = go run ./hack/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' -base-url '$(BASE_URL)' -homepage '$(HOMEPAGE)'

.PHONY: install uninstall krew-install dist cross lint-workflows reference

install: build ## Put the plugin and its completion on the PATH (BINDIR=folder chooses where)
	@hack/install-plugin.sh install

uninstall: ## Remove what install put there
	@hack/install-plugin.sh uninstall

krew-install: ## Install this checkout through Krew
	@hack/krew-install.sh $(DIST)

dist: ## Build a release in dist/ (VERSION=v1.2.3 BASE_URL=address; PLATFORMS=linux/amd64 narrows)
	$(DIST) $(PLATFORMS)

cross: ## Compile and vet for every released platform (PLATFORMS narrows)
	$(DIST) -vet $(PLATFORMS)

lint-workflows: ## Check the release workflow with actionlint
	hack/install.sh actionlint
	'$(TOOLS)/bin/actionlint' .github/workflows/*.yaml

reference: ## Write docs/reference.md from the commands' flags
	go test ./pkg/cli -count=1 -run TestReferenceIsCurrent -update
