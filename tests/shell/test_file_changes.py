import pytest

from traceviz.shell.file_changes import files_changed_by


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sed -i '' 's/a>b/c/' x.go 'y z.go'", ["x.go", "y z.go"]),
        ("sed -i.bak -e s/a/b/ -e s/c/d/ x.go", ["x.go"]),
        ("perl -pi -e 's/a/b/' x.go", ["x.go"]),
        ("cd web && git mv a.js lib/ ; git rm -q old.js", ["web/lib/a.js", "web/old.js"]),
        ("make 2>&1 | tee build.log >/dev/null", ["build.log"]),
        ("cat > notes.md <<'EOF'\nrm -rf x > y\nEOF\ntouch done", ["notes.md", "done"]),
        ("echo a >> .env; cp a b", [".env", "b"]),
        ("sed -n 1,5p x.go; grep '>' x.go; git rm --cached k", []),
        ('git commit -m "rm a > b"', []),
        ("rm *.o $OUT ~/x /tmp/scratch", []),
        ('cd "$DIR" && rm a', []),
        ("cd /tmp/try && echo x > a", []),
    ],
)
def test_the_files_that_a_command_line_names(command, files):
    assert [path for path, _ in files_changed_by(command, "/w")] == [f"/w/{it}" for it in files]
