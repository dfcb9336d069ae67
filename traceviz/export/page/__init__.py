"""The viewer and one trace in a single file, which opens from disk and asks for nothing.

Whatever comes from the trace is written as base64, so no text of it can end its element.
"""
