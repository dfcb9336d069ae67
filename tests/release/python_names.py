"""Print the Python names of the traceviz that this interpreter has: `python_names.py TRACE`."""

import inspect
import sys
import tempfile

import traceviz


def describe(name, thing):
    """Print what a caller can pass. A positional parameter is printed with its place."""
    print(name)
    if inspect.iscoroutinefunction(thing):
        print(f"{name} is async")
    for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
        if parameter.kind is not parameter.VAR_POSITIONAL:
            print(f"{name}({parameter.name})")
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            print(f"{name}({parameter.name}) is argument {place + 1}")
        if parameter.default is not parameter.empty:
            print(f"{name}({parameter.name}) is optional")


def explore(name, value):
    """Print the public attributes of one of our objects, and theirs in turn."""
    if isinstance(value, list | tuple):
        for item in value:
            kind = getattr(item, "kind", "")
            explore(f"event[{kind}]" if kind else f"{name}[]", item)
    if not type(value).__module__.startswith("traceviz"):
        return
    for protocol in ("enter", "aenter", "len", "iter", "getitem"):
        if hasattr(value, f"__{protocol}__"):
            print(f"{name}.__{protocol}__")
    for attribute in dir(value):
        if not attribute.startswith("_"):
            found = getattr(value, attribute)
            if inspect.ismethod(found):
                describe(f"{name}.{attribute}", found)
            else:
                print(f"{name}.{attribute}")
                explore(f"{name}.{attribute}", found)


for public in traceviz.__all__:
    thing = getattr(traceviz, public)
    if isinstance(thing, type) and issubclass(thing, Exception):
        print(f"{public} is an exception")
    else:
        describe(public, thing)
with traceviz.read_trace(sys.argv[1]) as trace:
    explore("read_trace()", trace)
    explore("read_trace().events", list(trace.events))
with tempfile.TemporaryDirectory() as folder:
    with traceviz.TraceEmitter(folder) as emitter:
        explore("TraceEmitter()", emitter)
    explore("TraceUpdate()", traceviz.TraceUpdate(type="stderr"))
    for base in type(traceviz.create_app(folder)).__mro__:
        if base.__module__.startswith("starlette"):
            print(f"create_app() is a {base.__name__}")
