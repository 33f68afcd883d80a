import io
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve.text.capture import Capture, read_output
from ctxsieve.text.encoding import NotText, encoding_note
from ctxsieve.text.long import BLOCK, LongText
from ctxsieve.text.overview import overview

KOREAN = "주문 번호,상태\n1042,결제가 실패했습니다\n"
FRENCH = "nom;ville\nRenée;Besançon – 12 €\n"


@pytest.fixture
def read(tmp_path):
    def from_file(content):
        (tmp_path / "file").write_bytes(content)
        return plain.read_file(tmp_path / "file").content.decode()

    return from_file


def output(content):
    return read_output(io.BytesIO(content)).decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *((KOREAN, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp949")),
        *((FRENCH, each) for each in ("cp1252", "utf-16-le", "utf-16-be")),
        ("Ошибка: файл не найден\n", "cp1251"),
        ("エラー: ファイルが見つかりません\n", "cp932"),
        ("Błąd: nie można otworzyć pliku źródłowego\n", "cp1250"),
        ("Bağlantı başarısız oldu, lütfen yeniden deneyin\n", "cp1254"),
        ("Σφάλμα: το αρχείο δεν βρέθηκε\n", "cp1253"),
        ("錯誤：資料庫連線失敗，請稍後再試\n", "cp950"),
        ("错误：数据库连接失败，请稍后重试\n", "gb18030"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content, encoding, line_end):
    assert read(content.replace("\n", line_end).encode(encoding)) == content


@pytest.mark.parametrize(
    "content", [KOREAN.encode("cp949"), KOREAN.encode()[:-3] + b"\nok", b"a\n\x89PNG\0\xff\nb"]
)
def test_output_is_utf8_with_replacement_as_in_a_shell(content):
    assert output(content) == content.decode("utf-8", "replace")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1b\ufeff")))
def test_valid_utf8_is_never_misread(content):
    assert output(content.encode()) == content


@pytest.mark.parametrize(
    "content", ['<meta charset="euc-kr">한글', "a\b\b\bb\a\n", "one.txt\0two.txt\0"]
)
def test_utf8_that_looks_like_something_else(read, content):
    assert read(content.encode()) == content


def test_a_log_with_a_hole_of_nuls_keeps_its_text(read):
    log = b"started\n" + bytes(50_000) + b"ERROR disk full\n"
    assert read(log) == output(log) == "started\n[50000 NUL bytes]ERROR disk full\n"


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [
        *((cell, "cp1252") for cell in ("£5", "£12.50", "€9", "José", "Müller", "20°C", "it’s")),
        ("서울", "utf-8"),
    ],
)
def test_one_legacy_cell_among_many_rows_is_read_and_the_encoding_named(tmp_path, cell, encoding):
    rows = "".join(f"{number},plain,open\n" for number in range(20_000))
    (tmp_path / "a.csv").write_bytes(f"{rows}7,{cell},paid\n{rows}".encode(encoding))
    text = plain.read_file(tmp_path / "a.csv")
    assert f"7,{cell},paid" in text.content.decode()
    assert cell.encode(text.encoding) == cell.encode(encoding)  # ü is the same in several
    assert encoding_note(text.encoding) == ("" if encoding == "utf-8" else "read as cp1252")


def test_what_falls_on_a_block_boundary(read):
    padding = "x" * (BLOCK - 1)
    assert read(f"{padding}한\n".encode()) == f"{padding}한\n"
    assert read(f"{padding}\r\nb".encode()) == f"{padding}\nb"
    assert output(("한" * BLOCK).encode()) == "한" * BLOCK
    assert output(f"{padding}\x1b[31mred".encode()) == f"{padding}red"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.4\n1 0 obj\n" + bytes(range(256)), "application/pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "image/png"),
    ],
)
def test_binary_data_is_named_with_its_size(read, content, kind):
    with pytest.raises(NotText, match=rf"\({kind}\), {len(content):,} B"):
        read(content)


def test_an_oversized_file_is_refused(tmp_path):
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", plain.MAX_BYTES + 1)
    with pytest.raises(UserError, match="the limit is 64 MiB"):
        plain.read_file(tmp_path / "big")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_200_mb_of_output_are_kept_in_little_memory():
    code = (
        "import sys; from ctxsieve.text.capture import read_output;"
        "text = read_output(sys.stdin.buffer); assert text.lines == 12_500_000;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    script = 'yes "GET /health 200" | head -c 200000000 | "$0" -c "$1"'
    assert int(subprocess.check_output(["sh", "-c", script, sys.executable, code])) < 50_000


@given(st.text("ab\n"), st.integers(1, 5), st.integers(1, 12), st.integers(0, 12))
def test_a_long_text_gives_the_same_lines_however_it_is_chunked(content, step, first, more):
    data = content.encode()
    text = LongText(lambda: (data[at : at + step] for at in range(0, len(data), step)), len(data))
    lines = data.splitlines(keepends=True)
    assert text.lines == len(lines)
    assert text.read(first, first + more) == b"".join(lines[first - 1 : first + more])
    assert all(block.startswith(lines[number - 1]) for number, block in text.blocks(first))


def test_a_full_disk_costs_only_what_does_not_fit():
    resource = pytest.importorskip("resource")
    capture, limits = Capture(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (BLOCK // 2, limits[1]))
    try:
        with pytest.raises(OSError):
            capture.write(b"a line\n" * BLOCK)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert capture.parts()[0].read(1, 2) == b"a line\na line\n"


@pytest.mark.parametrize("budget", [300, 500, 5000])
def test_the_overview_of_a_long_text_counts_all_and_keeps_its_budget(budget):
    flood = b"".join(b"retry %d failed\n" % number for number in range(500))
    text = b"start\n" + flood + b"x" * 900 + b" ERROR disk " + b"y" * 900 + b"\n" + flood + b"end"
    reply = overview(LongText.of(text), ["error", "fail", "panic"], "exit 1", "", budget)
    assert len(reply.encode()) <= budget
    assert '"fail" 1,000, "error" 1]\n1:start\n2:retry 0 failed' in reply
    assert reply.endswith("1003:end") and ("x ERROR disk y" in reply) == (budget > 300)
