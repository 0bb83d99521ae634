SANTOOR := $(or $(CARGO_TARGET_DIR),target)/release/santoor

.PHONY: build demo test banks build-packages test-packages

build: build-packages
	cargo build --release --locked

demo: build
	$(SANTOOR) demo

test: test-packages
	cargo test --locked --no-fail-fast

banks: build
	patches/instruments/bake $(SANTOOR)

build-packages:
	@.ci/packages build

test-packages:
	@.ci/packages test
