"""Limits that writers and readers share. docs/limits.md states each one."""

MIB = 1024 * 1024

FORMAT_VERSION = 1
MAX_LINE_BYTES = 64 * MIB
MAX_NESTING = 200
