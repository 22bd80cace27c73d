import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from pnn_deap.streams import globals_lent, seeded_globals


def test_runs_that_wait_for_workers_at_once_put_the_callers_generators_back():
    second_waits, first_is_done = threading.Event(), threading.Event()

    def second_run():
        with seeded_globals(2), globals_lent():
            second_waits.set()
            first_is_done.wait(60)

    random.seed(0)
    np.random.seed(0)
    with ThreadPoolExecutor(1) as pool:
        with seeded_globals(1), seeded_globals(3), globals_lent():
            second = pool.submit(second_run)
            second_waits.wait(60)
        first_is_done.set()
        second.result()
    assert random.random() == random.Random(0).random()
    assert np.random.random() == np.random.RandomState(0).random()


def test_a_run_goes_on_with_its_own_stream_after_waiting():
    with seeded_globals(1):
        expected = random.random(), np.random.random()
    with seeded_globals(1):
        with globals_lent():
            random.seed(5)
            np.random.seed(5)
        assert (random.random(), np.random.random()) == expected
