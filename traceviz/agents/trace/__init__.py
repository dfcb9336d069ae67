"""The stored format, `trace.jsonl`, which docs/trace-format.md defines."""
