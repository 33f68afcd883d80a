import base64
import random

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxsieve_retrieval import Document, Filter
from ctxsieve_retrieval.storage.scan import chunks_holding
from ctxsieve_retrieval.storage.scope import resolve
from ctxsieve_retrieval.storage.vocabulary import sources_that_may_hold

_random = random.Random(0)
TEXTS = {
    "names": "ERR_QuotaExceeded_7 at parseHTTPHeader(src/a_b.py:12) 100% => naïve 한글abc_d\n",
    "encoded": base64.b64encode(_random.randbytes(90)).decode(),
    "long word": "x_" + "".join(_random.choices("abcdefghij", k=110)) + "_1",
    "put off": "filler\n" * 40_000 + "retry_budget_9 spent",
    "plain": "nothing of the kind",
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(TEXTS)), st.integers(0, 120), st.integers(1, 20))
def test_any_piece_of_a_text_is_found(lexical, label, start, length):
    if not lexical.sources():
        lexical.puts_off = True
        lexical.add(*(Document(name, text.encode()) for name, text in TEXTS.items()))
    ending = TEXTS[label][-120:].replace("filler\n", "")
    piece = ending[start % len(ending) :][:length].encode().swapcase().decode()
    with lexical.store.reading() as db:
        for scope in (Filter(), Filter(label)):
            found = chunks_holding(db, resolve(db, scope), piece, 10_000)
            assert lexical.source(label).last_chunk in found


def test_sources_without_the_letters_are_not_read(lexical):
    names, plain = lexical.add(*(Document(key, TEXTS[key].encode()) for key in ("names", "plain")))
    with lexical.store.reading() as db:
        everything = resolve(db, Filter())
        assert sources_that_may_hold(db, everything, "r_quotaex") == [names.id]
        assert sources_that_may_hold(db, everything, "ERR_DISK_7") == []
        assert sources_that_may_hold(db, everything, "=>") is None
        assert not chunks_holding(db, resolve(db, Filter(plain.label)), "r_quotaex", 10)
        assert not chunks_holding(db, everything, "ERR%7", 10)
