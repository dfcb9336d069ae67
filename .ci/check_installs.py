"""Install the built wheel and the git URL outside the checkout, and have each serve and export."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "sample_traces" / "SHOP-207"


def check(requirement, folder, static_files):
    venv.create(folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", requirement], check=True)
    # Nothing else is inherited, so no variable leads to an agent's real folder.
    private = {"HOME": str(folder / "home"), "PATH": os.environ["PATH"]}
    command = [folder / "bin" / "traceviz", SAMPLE, "--port", "0", "--no-open"]
    options = {"cwd": folder, "env": private, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            url = server.stdout.readline().partition("#")[0]

            def get(path):
                with build_opener(ProxyHandler({})).open(url + path, timeout=30) as answer:
                    return answer.read()

            assert b"static/js/main.js" in get("")
            assert all(get(path) for path in static_files)
            assert b"Turn 1" in get("page/rows?trace=SHOP-207&rows=0,1,2,3,4")
        finally:
            server.terminate()
    assert server.returncode == 0
    subprocess.run([*command[:1], "export", SAMPLE, "-o", "run.html"], check=True, **options)
    assert b'class="viewer"' in (folder / "run.html").read_bytes()
    print(f"{folder.name}: served the page and {len(static_files)} static files, and exported")


def main():
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "static"]
    static_files = subprocess.check_output(listing, cwd=ROOT, text=True).split()
    assert static_files
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        build = [sys.executable, "-m", "build", "--outdir", scratch, ROOT]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        check(next(scratch.glob("*.whl")), scratch / "wheel", static_files)
        check(f"git+{ROOT.as_uri()}", scratch / "git", static_files)


main()
