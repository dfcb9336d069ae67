"""Each agent's `home` fixture: a home folder with one session that tells the same story."""

import shutil
import sqlite3
from contextlib import closing

from tests.support.places import FIXTURES


def fill_home(home, agent_name):
    """Copy the fixture into `home`, and make each database from its script."""
    shutil.copytree(FIXTURES / agent_name / "home", home, dirs_exist_ok=True)
    for script in home.rglob("*.sql"):
        with closing(sqlite3.connect(script.with_suffix(""))) as database:
            database.executescript(script.read_text())
        script.unlink()


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
