BUILD ?= build
.DELETE_ON_ERROR:
.DEFAULT_GOAL := library

include mk/library.mk
-include mk/c-tests.mk
