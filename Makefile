.DEFAULT_GOAL := help
.PHONY: help build tools test lint demo golden clean

TOOLS := $(CURDIR)/.tools/bin
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X main.release=$(VERSION)
# The packages whose own code runs concurrently.
CONCURRENT := ./internal/facts/... ./webhook/... ./certs/...

# Nothing that runs from here may ask the EC2 metadata address for credentials.
export AWS_EC2_METADATA_DISABLED := true

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/eks-auth-guard
	go build -ldflags '$(LDFLAGS)' -o bin/eks-auth-guard ./cmd/eks-auth-guard

tools: ## Install what the tests need into .tools
	@scripts/tools.sh cluster helm

demo: ## Replay real failures against a local API server; KEEP=1 leaves it up
	@scripts/tools.sh cluster
	@echo "Building; the first time takes a few minutes."
	@go build -o bin/demo ./test/demo
	@exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

test: tools build ## Run every test, with the race detector on the concurrent packages
	go test -race $(CONCURRENT)
	go test -count=1 -timeout 30m -p 1 $$(go list ./... | grep -vxF "$$(go list $(CONCURRENT))")

lint: ## Run go vet and golangci-lint on all code
	@scripts/tools.sh lint
	go vet ./...
	$(TOOLS)/golangci-lint run ./...

golden: ## Rewrite the tests' expected messages; read the diff
	UPDATE_GOLDEN=1 go test -count=1 ./internal/... ./cmd/...

clean: ## Remove what was built
	rm -rf bin dist
