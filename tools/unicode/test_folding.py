"""base/folding.c against unicodedata, for every character."""

import ctypes
import random
import re
import subprocess
import unicodedata
from functools import partial

import make_tables
import pytest

SOURCES = make_tables.TARGET.parent
VERSION = re.search(r"version (\S+)", make_tables.TARGET.read_text(encoding="utf-8"))[1]
NFD = partial(unicodedata.normalize, "NFD")
WIDTHS = {
    point: int(parts[1], 16)
    for point in (0x3000, *range(0xFF00, 0xFFF0))
    if (parts := unicodedata.decomposition(chr(point)).split())
}

needs_known_unicode = pytest.mark.skipif(
    int(unicodedata.unidata_version.split(".")[0]) > int(VERSION.split(".")[0]),
    reason="this Python has characters that are newer than the tables",
)


class Slice(ctypes.Structure):
    _fields_ = (("at", ctypes.c_char_p), ("length", ctypes.c_size_t))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("folding") / "folding.so"
    sources = [SOURCES / "folding.c", SOURCES / "text.c"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{SOURCES.parent}", *sources, "-o", path], check=True
    )
    loaded = ctypes.CDLL(str(path))
    loaded.slice_fold.restype = Slice
    return loaded


@pytest.fixture(scope="module")
def characters():
    every = map(chr, range(1, 0x110000))
    return [one for one in every if unicodedata.category(one) not in ("Cn", "Co", "Cs")]


def fold(library, data):
    room = ctypes.create_string_buffer(12 * len(data))
    length = library.slice_fold(Slice(data, len(data)), room).length
    assert length <= 3 * len(data)
    return room[:length]


def plainly_folded(text):
    """Unicode's canonical caseless match, with the exceptions that folding.h states."""
    apart = NFD(NFD(text.translate(WIDTHS)).casefold()).replace("\u0131", "i")
    hangul = re.sub("[\u1100-\u11ff]+", lambda run: unicodedata.normalize("NFC", run[0]), apart)
    return re.sub("i\u0307+", "i", hangul)


def assert_folds(library, texts):
    found = fold(library, "\0".join(texts).encode()).decode().split("\0")
    assert [t for t, own in zip(texts, found, strict=True) if own != plainly_folded(t)] == []


@pytest.mark.skipif(unicodedata.unidata_version != VERSION, reason="another version of Unicode")
def test_the_tables_are_fresh():
    assert make_tables.TARGET.read_text(encoding="utf-8") == make_tables.header()


@needs_known_unicode
def test_every_character_folds_as_unicode_says(library, characters):
    texts = [one for one in characters if ord(one) not in make_tables.LEFT_OUT]
    assert_folds(library, texts + [NFD(one) for one in texts if NFD(one) != one])


@needs_known_unicode
def test_marks_in_any_order(library, characters):
    marks = [one for one in characters if unicodedata.combining(one)]
    letters = [one for one in characters if unicodedata.decomposition(one) and one < "\u3400"]
    pools = [marks, letters, "\u0301\u0307\u0323\u0345", "AIi\u0130\u1100\u1161\u11a8\uac00\uff9e"]
    choose = random.Random(0).choice
    assert_folds(library, ["".join(choose(choose(pools)) for _ in range(6)) for _ in range(20000)])


def test_broken_bytes_and_endless_marks_pass_through(library):
    for data in (b"a\xff\xe2\x80", b"\xc0\x80\xed\xa0\x80", ("a" + "\u0301" * 1000).encode()):
        assert fold(library, data) == data


@needs_known_unicode
def test_classes(library, characters):
    class_of = library.character_class_of
    assert [one for one in characters if class_of(ord(one)) != make_tables.class_of(one)] == []
    examples = {
        0: " _-'\u3002\u20ac\U0001f600",
        1: "aZ7\xe9\u0301\ud55c\u0627\u0e53",
        2: "漢かカーไ",
    }
    for expected, some in examples.items():
        assert {class_of(ord(one)) for one in some} == {expected}
    assert class_of(-1) == 0
