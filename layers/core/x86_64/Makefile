# SAM does not tell a makefile the architecture, so template.yaml chooses the makefile by it.
MACHINE := x86_64
include layer.mk
