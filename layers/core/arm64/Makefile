# SAM does not tell a makefile the architecture, so template.yaml chooses the makefile by it.
MACHINE := aarch64
include layer.mk
