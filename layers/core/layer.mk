# Builds the Lambda layer for $(MACHINE): the package, its locked dependencies and their bytecode.
SITE := $(ARTIFACTS_DIR)/python
# Lambda's Amazon Linux 2023 has glibc 2.34.
PLATFORMS := manylinux2014 $(addprefix manylinux_2_,17 24 26 27 28 31 34)

.PHONY: build-Core
build-Core:
	python3.13 -m pip install --quiet --no-deps --no-compile --only-binary :all: --target "$(SITE)" \
		$(PLATFORMS:%=--platform %_$(MACHINE)) -r requirements.txt
	cp -R wakewhen "$(SITE)"
	cp -R bin "$(ARTIFACTS_DIR)"
	rm -rf "$(SITE)/bin"
	find "$(SITE)" -name __pycache__ -prune -exec rm -rf {} +
# Lambda cannot write bytecode to a layer, and a zip does not keep the times that would validate it.
	python3.13 -m compileall -q -j 0 --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(SITE)"
