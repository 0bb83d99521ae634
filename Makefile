SANTOOR := $(or $(CARGO_TARGET_DIR),target)/release/santoor
DEMO := patches/chimes/main.pd --score patches/chimes/demo.score --seconds 12

.PHONY: build demo test build-packages test-packages

build: build-packages
	cargo build --release --locked

# `run` exits with 3 when there is no sound device.
demo: build
	@$(SANTOOR) run $(DEMO) --osc-in off; status=$$?; [ $$status = 3 ] || exit $$status; \
	$(SANTOOR) render $(DEMO) -o demo.wav && echo "With no device to play on, the demo is in $(CURDIR)/demo.wav"

test: test-packages
	cargo test --locked --no-fail-fast

build-packages:
	@.ci/packages build

test-packages:
	@.ci/packages test
