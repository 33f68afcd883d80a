import io
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve.text.capture import BLOCK, Capture, trim
from ctxsieve.text.encoding import NotText, encoding_note

KOREAN = "주문 번호,상태\n1042,결제가 실패했습니다\n"
FRENCH = "nom;ville\nRenée;Besançon – 12 €\n"


@pytest.fixture
def read(tmp_path):
    def from_file(content):
        (tmp_path / "file").write_bytes(content)
        return plain.read_file(tmp_path / "file").content.decode()

    return from_file


def output(content):
    return plain.read_output(io.BytesIO(content)).content.decode()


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


def test_output_in_a_legacy_encoding():
    assert output(KOREAN.encode("cp949")) == KOREAN


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1b\ufeff")))
def test_valid_utf8_is_never_misread(content):
    assert output(content.encode()) == content


@pytest.mark.parametrize(
    "content", ["GIF89a é", '<meta charset="euc-kr">한글', "a\b\b\bb\a\n", "one.txt\0two.txt\0"]
)
def test_utf8_that_looks_like_something_else(read, content):
    assert read(content.encode()) == content


def test_a_stray_byte_spoils_only_itself(read):
    assert read(KOREAN.encode() + b"\xff\n") == KOREAN + "\ufffd\n"


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [
        *((cell, "cp1252") for cell in ("£5", "£12.50", "€9", "José", "Müller", "20°C", "it’s")),
        *((cell, "cp949") for cell in ("서울", "김민수")),
        *((cell, "cp932") for cell in ("東京都港区", "さとう")),
    ],
)
def test_one_legacy_cell_among_many_rows_is_read_and_the_encoding_named(tmp_path, cell, encoding):
    rows = "".join(f"{number},plain,open\n" for number in range(20_000))
    (tmp_path / "a.csv").write_bytes(f"{rows}7,{cell},paid\n{rows}".encode(encoding))
    text = plain.read_file(tmp_path / "a.csv")
    assert f"7,{cell},paid" in text.content.decode()
    assert cell.encode(text.encoding) == cell.encode(encoding)  # ü is the same in several
    assert encoding_note(text.encoding) == f"read as {text.encoding}"


def test_characters_that_a_tool_has_cut_in_half_spoil_only_themselves():
    cut = b"\n".join(line[:26] for line in (KOREAN * 3).encode().splitlines())
    text = plain.read_output(io.BytesIO(cut))
    assert text.content.decode() == cut.decode("utf-8", "replace")
    assert not encoding_note(text.encoding)


def test_what_falls_on_a_block_boundary(read):
    padding = "x" * (BLOCK - 1)
    assert read(f"{padding}한\n".encode()) == f"{padding}한\n"
    assert read(f"{padding}\r\nb".encode()) == f"{padding}\nb"
    assert read(f"{padding}\n{KOREAN}".encode("cp949")) == f"{padding}\n{KOREAN}"
    assert output(f"{padding}\x1b[31mred".encode()) == f"{padding}red"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.4\n1 0 obj\n" + bytes(range(256)), "application/pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "image/png"),
        (bytes(5000), "application/octet-stream"),
    ],
)
def test_binary_data_is_named_with_its_size(read, content, kind):
    for reader in (read, output):
        with pytest.raises(NotText, match=rf"\({kind}\), {len(content):,} B"):
            reader(content)


def test_an_oversized_file_is_refused(tmp_path):
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", plain.MAX_BYTES + 1)
    with pytest.raises(UserError, match="the limit is 64 MiB"):
        plain.read_file(tmp_path / "big")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_200_mb_of_output_cost_little_more_memory_than_is_kept():
    code = (
        "import sys; from ctxsieve.text import plain; plain.read_output(sys.stdin.buffer);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    script = 'yes "GET /health 200" | head -c 200000000 | "$0" -c "$1"'
    assert int(subprocess.check_output(["sh", "-c", script, sys.executable, code])) < 110_000


def test_streams_share_one_allowance_at_the_cost_of_the_largest():
    large, small = Capture(), Capture()
    small.write(b"s" * 5 * BLOCK)
    for number in range(100):
        large.write(bytes([number]) * BLOCK)
        trim([large, small])
    kept = [chunk[0] for chunk in large.chunks(release=True) if len(chunk) == BLOCK]
    assert kept == [*range(21), *range(78, 100)]
    assert (large.dropped, small.dropped) == (57 * BLOCK, 0)
