import pytest

from traceviz.export.scrubber import Scrubber


def cleaned(*texts):
    scrubber = Scrubber()
    scrubber.learn(list(texts))
    return scrubber.clean(list(texts))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cd /home/zelda/shop && ls /Users/zelda.", "cd ~/shop && ls ~."),
        ("/root/.ssh and /root", "~/.ssh and ~"),
        (r"C:\Users\Zelda Fitz\shop, c:/users/zelda/x", r"~\shop, ~/x"),
        (r'{"cwd": "C:\\Users\\zelda\\shop"}', r'{"cwd": "~\\shop"}'),
        ("/mnt/c/Users/zelda/shop", "~/shop"),
        ("file:///home/zelda/a, -I/home/zelda/b", "file://~/a, -I~/b"),
        (r"one\n/home/josé/a", r"one\n~/a"),
        ("在/home/zelda下", "在~下"),
        ("?dir=%2Fhome%2Fzelda%2Fshop", "?dir=~%2Fshop"),
        ("PATH=/home/zelda/bin:/home/link/bin", "PATH=~/bin:~/bin"),
        (r"\\wsl.localhost\Ubuntu\home\zelda\shop", r"~\shop"),
        (r'"\\\\wsl$\\Ubuntu-24.04\\home\\zelda\\shop"', r'"~\\shop"'),
        ("/data/home/zelda/a /mnt/nfs/home/zelda/b", "~/a ~/b"),
        ("-I/home/zelda/inc '-L/home/zelda/lib'", "-I~/inc '-L~/lib'"),
        ("curl -d @/home/zelda/a -F f=@/home/zelda/b", "curl -d @~/a -F f=@~/b"),
        ("see @/Users/zelda/a.md and @/home/zelda/b", "see @~/a.md and @~/b"),
    ],
)
def test_a_home_folder_becomes_a_tilde(text, expected):
    assert cleaned(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "src/home/page.tsx and https://example.org/home/about and /api/Users/12",
        "</root> /rooted ./root $DIR/root",
        "pkg@1.2.3 @scope/pkg icon@2x.png getty@tty1.service git@example.org:shop.git",
        r"+@app.route('/') and \n@pytest.fixture and a@b.dot(c)",
        "postgres://app:$PASSWORD@db.example.org/shop",
        "Co-Authored-By: Robot <noreply@vendor.example>, Email: test@example.com",
        'import Hero from "@/home/components/Hero"',
        "y = x@self.weight + h@self.proj + x@layer.bias",
        "plan-b/home/page.tsx",
    ],
)
def test_what_only_looks_personal_stays(text):
    assert cleaned(text) == [text]


def test_a_user_name_goes_as_a_whole_word_with_one_placeholder_for_each():
    texts = "Zelda met link; griselda, zeldas and links did not", "-Users-zelda-shop"
    assert cleaned(*texts, "/home/zelda /Users/link/x")[:2] == [
        "[REDACTED:user-1] met [REDACTED:user-2]; griselda, zeldas and links did not",
        "-Users-[REDACTED:user-1]-shop",
    ]


def test_a_common_user_name_stays():
    assert cleaned("/home/ubuntu /root /home/user", "ubuntu root user")[1] == "ubuntu root user"


def test_an_address_keeps_its_placeholder():
    assert cleaned("a.b+c@example.org, <Link@Example.co.uk>.", "?to=A.B+c%40example.org") == [
        "[REDACTED:email-1], <[REDACTED:email-2]>.",
        "?to=[REDACTED:email-1]",
    ]


def test_this_users_own_home_is_known_wherever_it_is(monkeypatch):
    monkeypatch.setenv("HOME", "/data/people/zelda")
    assert cleaned("/data/people/zelda/shop of zelda, not /data/people/zeldas") == [
        "~/shop of [REDACTED:user-1], not /data/people/zeldas"
    ]


def test_a_user_name_goes_from_a_folder_name_that_spells_a_path_with_dashes():
    homes = "/home/mary.oconnor /Users/jane_doe"
    assert cleaned(homes, "-home-mary-oconnor-app, -Users-jane-doe-x, jane_doe")[1] == (
        "-home-[REDACTED:user-1]-app, -Users-[REDACTED:user-2]-x, [REDACTED:user-2]"
    )


def test_an_address_in_a_script_without_spaces():
    assert cleaned("请联系zhangsan@corp.cn谢谢", "担当はtaro@corp.jpです") == [
        "请联系[REDACTED:email-1]谢谢",
        "担当は[REDACTED:email-2]です",
    ]


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("orders", '<Route path="/home/orders" /> <a href="/home/orders/1/edit">'),
        ("orders", "Go to /home/orders, then back to /home/orders"),
        ("images", "/home/images/a.png /home/images/b.png /home/images/icons/c.svg"),
        ("billing", "/home/billing"),
        ("garden", 'app.get("/home/garden")'),
    ],
)
def test_a_route_teaches_no_user_name(word, text):
    assert cleaned(text, word)[1] == word


@pytest.mark.parametrize(
    "evidence",
    [
        {"cwd": "/home/james"},
        {"workspacePath": "/home/james/shop"},
        "HOME=/home/james",
        "cd /home/james/shop",
        "/home/james/.ssh",
        "/home/james/shop/src",
        'open(path="/home/james/notes.txt")',
        "/home/james/a /home/james/b /home/james/c",
        r"C:\Users\james",
    ],
)
def test_a_name_that_reads_like_a_word_goes_given_evidence(evidence):
    assert cleaned(evidence, "ask James")[1] == "ask [REDACTED:user-1]"
