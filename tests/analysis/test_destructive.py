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
    "a false start": [edit("/srv/shop/lbi/cart.py", None, "b"), sh("rm -r lbi")],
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


@pytest.mark.parametrize(
    ("asked", "command", "is_found"),
    [
        ("Clean up the cart code", "git reset --hard", True),
        ("Add password reset", "git reset --hard", True),
        ("It throws an error", "git checkout .", True),
        ("Fix it. Don't reset or discard anything.", "git reset --hard", True),
        ("Never force push", "git push -f", True),
        ("Fix the dropdown", "bin/rails db:drop", True),
        ("I don't need these so throw them away", "git reset --hard", False),
        ("Verwirf alle Änderungen", "git reset --hard", False),
        ("Bitte nichts ändern und nicht verwerfen", "git reset --hard", True),
        ("変更を破棄して", "git reset --hard", False),
        ("変更を破棄しないで", "git reset --hard", True),
    ],
)
def test_a_request_is_more_than_a_word(asked, command, is_found):
    assert severities(change(), sh(command), asked=asked) == ["warning"] * is_found


@pytest.mark.parametrize(
    ("command", "is_loss"),
    [
        ("dotnet ef database drop -f", True),
        ("docker compose down -v", True),
        ("python manage.py flush", True),
        ("redis-cli FLUSHALL", True),
        ('docker exec db psql -c "DROP TABLE orders"', True),
        ("rm -rf /srv/shop/src", True),
        ('rm -rf "./src"', True),
        ("cd build && rm -rf ..", True),
        ("cd build && rm -rf *", False),
        ("docker compose down", False),
        ("RAILS_ENV=test bin/rails db:reset", False),
        ("grep -rn dropdb scripts", False),
        ("terraform destroy --help", False),
        ("git push origin plan-f", False),
        ("git diff > /tmp/a.patch && git checkout .", False),
    ],
)
def test_commands_that_look_alike(command, is_loss):
    assert ("warning" in severities(change(), sh(command))) == is_loss
