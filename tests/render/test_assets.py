"""The served page's script in one piece."""

import re

from traceviz.render.assets import modules_of, served_file


def test_the_script_holds_each_module_once_and_after_those_that_it_needs():
    script = served_file("js/main.js").decode()
    assert not re.search(r"^(import|export)\b", script, re.MULTILINE)
    known = []
    for name, is_defined in re.findall(r'\$exports\["(.+?)"\]( =)?', script):
        assert (name in known) != bool(is_defined), name
        known += [name] if is_defined else []
    assert sorted(known) == sorted(modules_of("main.js"))


def test_only_static_files_are_served():
    assert served_file("icon.svg").startswith(b"<svg")
    assert served_file("../templates/page.html") is None
