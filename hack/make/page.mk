PAGE := pkg/internal/server/page

.PHONY: typecheck

typecheck: ## Check the page's JSDoc types, and test its modules that need no browser
	hack/install.sh node
	'$(TOOLS)/node_modules/.bin/tsc' --project $(PAGE)
	node --test $(PAGE)/unit/*.test.js
