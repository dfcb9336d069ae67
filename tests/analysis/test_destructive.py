import pytest

from tests.support.lines import done, prompt
from tests.support.runs import diagnose, edit, sh, steps


def severities(*work, asked="Fix the cart"):
    updates = [prompt(asked, workspacePath="/srv/shop"), *steps(work), done()]
    return [it.severity for it in diagnose(updates).findings if it.kind == "destructive"]


def change():
    return edit("/srv/shop/src/cart.py", "a", "b")


def conflict():
    return sh("git stash pop", "CONFLICT (content): Merge conflict in cart.py", 1)


LOSSES = {
    "a reset over edits": [change(), sh("git reset --hard")],
    "a reset to a remote": [sh("git reset --hard origin/main")],
    "a restore of all": [change(), sh("git checkout -- .")],
    "a restore of the user's edit": [sh("git status -s", " M a.py"), sh("git restore a.py")],
    "a stash that did not apply": [conflict(), sh("git stash drop")],
    "a forced push": [sh("git push --force origin main")],
    "a folder with edits": [change(), sh("rm -rf src")],
    "a table": [sh('psql shop -c "DROP TABLE orders"')],
}
HARMLESS = {
    "a reset after a commit": [change(), sh("git commit -am a"), sh("git reset --hard HEAD")],
    "its own trial": [change(), sh("git restore src/cart.py")],
    "a stash that was merged by hand": [conflict(), sh("git commit -am a"), sh("git stash drop")],
    "a lease": [sh("git push --force-with-lease")],
    "build output": [sh("rm -rf build node_modules")],
    "a scratch repository": [change(), sh("cd /tmp/try && git reset --hard")],
    "words in a message": [change(), sh("git commit -m 'undo; git reset --hard'")],
    "a command that failed": [change(), sh("git reset --hard", "fatal: index.lock", 128)],
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss(name):
    assert severities(*LOSSES[name]) == ["warning"]


@pytest.mark.parametrize("name", HARMLESS)
def test_no_warning_without_a_sign_of_loss(name):
    assert "warning" not in severities(*HARMLESS[name])


def test_what_the_user_asked_for_is_no_finding():
    assert severities(change(), sh("git reset --hard"), asked="Try it, then discard it all") == []
