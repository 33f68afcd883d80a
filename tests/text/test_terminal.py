import pytest

from ctxsieve.text import plain


def output(text):
    return plain.from_string(text, output=True).decode()


@pytest.mark.parametrize(
    "row",
    [
        "{0},item,{1}",
        "row {0} ok",
        "same",
        "{0},{0}%",
        "host-{0} cpu {1}%",
        "서울 {0}",
        "2026/1/{0}",
    ],
)
def test_rows_that_end_in_a_lone_cr_all_stay(row):
    rows = [row.format(number, number * 37 % 100) for number in range(400)]
    assert output("\r".join(rows) + "\r") == "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("error: bad checksum\r100%", "error: bad checksum\n100%"),
        ("error: bad checksum\r\x1b[K100%", "error: bad checksum\n100%"),
        ("\r10%\r20%\rwarning: slow disk\r30%\r100%\n", "20%\nwarning: slow disk\n100%\n"),
        ("got 1/9\rgot 5/9\rgot 9/9\rdone\r\n", "got 9/9\ndone\n"),
        ("\r 5%|▌   | 900kB/s\r50%|██▌ | 1.2MB/s\n", "50%|██▌ | 1.2MB/s\n"),
        ("\r| solving\r/ solving\r- solving\n", "- solving\n"),
        ("Building [=> ] 3/40: serde\r\x1b[K   Compiling syn\n", "   Compiling syn\n"),
        (
            "Reading... 0%\r\rReading... 50%\r\rReading... Done\r\n",
            "Reading... 50%\nReading... Done\n",
        ),
        ("one\r\r\ntwo\n\rthree", "one\ntwo\nthree"),
    ],
)
def test_only_frames_that_redraw_one_another_are_dropped(written, kept):
    assert output(written) == kept


def test_a_long_display_leaves_a_frame_for_each_block():
    kept = output("".join(f"\rframe {number}" for number in range(300_000))).split("\n")
    assert len(kept) <= 4 and kept[-1] == "frame 299999"


def test_saved_output_loses_its_frames_but_a_file_of_rows_does_not(tmp_path):
    frames = "".join(f"fetching {n}%\r" for n in range(100))
    (tmp_path / "saved").write_bytes(f"start\n{frames}\ndone\n".encode())
    assert plain.read_file(tmp_path / "saved").content == b"start\nfetching 99%\ndone\n"
    assert plain.from_string(frames).count(b"\n") == 100
