import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.text import plain
from ctxsieve.text.secrets import mask, masking_note, untagged
from ctxsieve.text.secrets.scan import keywords_in

RANDOM = "Zq3xT9vLm2Kp8Rw5Yb7Nc4Hd6Fg1Js0AeUi3Oo9Xz5Vt7Bn2Mk4Lp6Qr8Sw1Dy0Ca"
KIND = "RSA PRIVATE KEY"
KEY = f"-----BEGIN {KIND}-----\n{RANDOM}\n{RANDOM}\nZq3x==\n-----END {KIND}-----"
# Assembled here, so that no scanner takes this file for a leak.
CREDENTIALS = [
    *(prefix + RANDOM[:36] for prefix in ("ghp_", "ghs_", "github_pat_", "npm_", "hf_", "glpat-")),
    *(
        prefix + RANDOM[:48]
        for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "whsec_")
    ),
    *(prefix + RANDOM[:40] for prefix in ("xoxb-123456-", "pypi-AgE", "Authorization: Bearer ")),
    *(prefix + RANDOM[:40] for prefix in ("aws_secret_access_key = ", "AWS_SECRET_ACCESS_KEY=")),
    *(prefix + RANDOM[:44] for prefix in ("AccountKey=", '"SecretAccessKey": "', "ya29.")),
    *(prefix + RANDOM[:12] for prefix in ("DB_PASSWORD=", "export API_KEY='", "/a?access_token=")),
    "AKIA" + RANDOM[:16].upper(),
    f"SG.{RANDOM[:22]}.{RANDOM[:43]}",
    "AIza" + RANDOM[:35],
    "Authorization: Basic " + RANDOM[:20],
    "authorization: bearer " + RANDOM[:20],
    f"eyJ{RANDOM[20:40]}.eyJ{RANDOM[20:50]}.{RANDOM}",
    f"https://hooks.slack.com/services/T0001/B0001/{RANDOM[:24]}",
    f"postgres://app:{RANDOM[:5]}@db:5432/main",
    f"redis://:p@ss#{RANDOM[:5]}@cache",
    f"smtp://me@example.org:{RANDOM[:5]}@mail",
    KEY,
    KEY.replace("\n", "\\n"),
    KEY.replace("\n", "\n+    "),
    KEY.replace("\n", "\n2026-05-01T10:00:00Z web-1 | "),
    KEY.partition("\n-----END")[0].removesuffix("\nZq3x=="),
]
ORDINARY = [
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "sha256:" + "0123456789abcdef" * 4,
    "550e8400-e29b-41d4-a716-446655440000",
    f'"integrity": "sha512-{RANDOM}=="',
    "task-runner-5d8f7c9b6d-x2k4p disk-0123456789ABCDEFGHIJKLMN sk-spinner-double-bounce-large",
    "npm_package_devDependencies_typescript hf_hub_download npm_config_registry",
    "http://localhost:8080/@scope/pkg git@example.org:a/b ssh://git@host:22/x",
    "http://host:80?mail=a@example.org https://user:${PASSWORD}@host f'db://{user}:{word}@{host}'",
    '{"url":"http://host:8080","mail":"a@example.org"} http://host:8080,bob@example.org',
    'TOKEN=$GITHUB_TOKEN API_KEY=os.environ["K1"] SECRET=sha256sum(x) MAX_TOKEN=12345678',
    'password = get_password(); headers = {"Authorization": f"Bearer {token}"}',
    "Bearer authentication-scheme and Basic configuration",
    'if line == "-----BEGIN PRIVATE KEY-----":\n    f()\nif line == "-----END PRIVATE KEY-----":',
    KEY.replace("RSA PRIVATE", "PUBLIC"),
]


@pytest.mark.parametrize("credential", CREDENTIALS)
@pytest.mark.parametrize("frame", ["{}", 'a\n{{"value": "one\\n{}"}}\nb'])
def test_credentials_are_masked_and_lines_kept(credential, frame):
    original = frame.format(credential).encode()
    masked = mask(original)
    assert RANDOM[:4].lower().encode() not in masked.lower()
    assert masked.count(b"\n") == original.count(b"\n")
    assert mask(masked) == masked


@pytest.mark.parametrize("ordinary", ORDINARY)
def test_hashes_ids_and_code_stay(ordinary):
    assert mask(ordinary.encode()).decode() == ordinary


@pytest.mark.parametrize("credential", [CREDENTIALS[0], KEY])
@pytest.mark.parametrize("filler", ["line\n", "word "])
@pytest.mark.parametrize("overhang", [2, 8, 20, 110])
def test_a_credential_across_two_blocks(credential, filler, overhang):
    before = (filler * plain.BLOCK)[: plain.BLOCK - overhang - 1] + filler[-1]
    assert b"Zq3x" not in plain.from_string(f"{before}{credential} end")


@given(st.lists(st.sampled_from([*CREDENTIALS, *ORDINARY, "\n", " ", "é"])).map("".join))
def test_masking_keeps_line_numbers_and_utf8(mixture):
    assert mask(mixture.encode()).decode().count("\n") == mixture.count("\n")


def test_the_comment_marks_around_a_key_stay():
    masked = mask(KEY.replace("\n", "\n/// ").encode())
    assert masked.count(b"\n/// ") == KEY.count("\n") and b"Zq3x" not in masked


def test_text_without_a_sign_loads_no_library():
    code = (
        "import sys; from ctxsieve.text import plain; plain.from_string('all is well');"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ctxsieve.text.secrets.scan" in loaded and "ahocorasick_rs" not in loaded


def test_different_values_never_look_equal_and_the_reader_is_told():
    first, other, again = (mask(f"Bearer {RANDOM}{end}".encode()).decode() for end in "aba")
    assert first == again != other and untagged(first) == untagged(other) == "Bearer [masked]"
    assert masking_note(first) and not masking_note("Bearer of bad news")


def test_a_tag_cannot_confirm_a_guess():
    code = "from ctxsieve.text.secrets import mask; print(mask(b'DB_PASS=letmein').decode())"
    guess = subprocess.check_output([sys.executable, "-c", code]).strip()
    assert guess.startswith(b"DB_PASS=[masked:") and guess != mask(b"DB_PASS=letmein")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (
            "a <private>one\ntwo</private> b <PRIVATE>x</PRIVATE>",
            "a [private] [2 lines between private tags are not kept]\n b [private]",
        ),
        ("<private>a<private>b</private>c</private>d", "[private]d"),
        ("user <private> signed in\n<private>x</private>", "user <private> signed in\n[private]"),
        ("wrap it in <private>…</private>", "wrap it in <private>…</private>"),
    ],
)
def test_private_text_is_taken_out(written, kept):
    assert plain.from_string(written).decode() == kept


def test_private_text_across_two_blocks():
    before, hidden = "line\n" * (plain.BLOCK // 5 - 5000), "hidden\n" * 9000
    assert b"hidden" not in plain.from_string(f"{before}<private>{hidden}</private>")


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (b"db:\n  password: |\n    Zk8vQ2mXw7Lp\n  host: db\n", b"Zk8v"),
        (b"DB_PASSWORD=Summer.Rain.Forest\n", b"Rain"),
    ],
)
def test_a_value_on_its_own_line_or_made_of_words_is_masked(text, secret):
    assert secret not in mask(text)


def test_an_attribute_that_ends_in_a_digit_is_code():
    assert mask(code := b"connect(api_key=args.key2)") == code


def test_a_private_passage_of_several_lines_says_how_many_are_gone():
    assert b"3 lines between private tags" in mask(b"a <private>b\nc\nd</private> e")


@pytest.mark.parametrize("unit", [b"password=", b"github_pat_", b"SG.", b":*:a1", b"add_user "])
def test_a_repeated_keyword_has_each_byte_read_a_few_times_at_most(unit):
    text = unit * 1000
    for stretches in keywords_in(text).values():
        assert sum(end - start for start, end in stretches) <= 8 * len(text)


def test_secrets_are_found_however_often_their_keyword_repeats():
    cookies = "".join(f"cookie-consent-{number}=yes; " for number in range(20))
    assert b"Zq3x" not in mask(f"Cookie: {cookies}sid={RANDOM}".encode())
    assert b"Zq3x" not in mask(f"github_pat_{RANDOM[:30]}_".encode() * 20)
    assert b"Zq3x" not in mask(f"a?{f'token={RANDOM}&' * 20}".encode())
