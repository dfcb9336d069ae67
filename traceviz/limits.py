"""Limits that writers and readers share. docs/limits.md states each one."""

MIB = 1024 * 1024

FORMAT_VERSION = 1
MAX_LINE_BYTES = 64 * MIB
MAX_DOCUMENT_BYTES = 128 * MIB
MAX_NESTING = 200

TOO_LONG = f"longer than {MAX_LINE_BYTES // MIB} MiB"
TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
