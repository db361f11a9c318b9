import time
from itertools import count

import pytest

from snoc.runtime.parallel import ahead, cores


def test_results_keep_their_order_when_later_ones_finish_first(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert cores() == 3
    assert list(ahead(lambda ms: time.sleep(ms / 1000) or ms, [30, 20, 0, 10])) == [30, 20, 0, 10]


def test_no_more_is_read_than_the_lead():
    numbers = count()
    assert next(ahead(str, numbers, lead=4)) == "0"
    assert next(numbers) == 5


def test_an_error_comes_in_its_place():
    results = ahead(lambda number: 6 // number, [3, 0, 2])
    assert next(results) == 2
    with pytest.raises(ZeroDivisionError):
        next(results)
