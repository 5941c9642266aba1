import threading

from tests.served import eventually
from wakewhen.schedules.fairness import FairSemaphore, Requester, working_for

HOG, OTHER = (Requester("acme", user, urgent=False) for user in ("hog", "other"))
WAITING = Requester("acme", "waiting", urgent=True)


def takes(semaphore, requester):
    with working_for(requester):
        return semaphore.acquire(0)


def test_one_user_leaves_places_for_others_and_the_last_is_for_someone_waiting():
    semaphore = FairSemaphore(4, per_user=2)
    asking = [HOG, HOG, HOG, OTHER, OTHER, WAITING, WAITING]
    assert [takes(semaphore, each) for each in asking] == [True, True, False, True, False, True, False]


def test_someone_waiting_goes_first_and_then_users_take_turns():
    semaphore, order, threads = FairSemaphore(1, per_user=1, reserved=0), [], []

    def work(requester):
        with working_for(requester):
            semaphore.acquire()
            order.append(requester)
            semaphore.release()

    semaphore.acquire()
    for requester in (HOG, HOG, HOG, OTHER, OTHER, WAITING):
        threads.append(threading.Thread(target=work, args=(requester,)))
        threads[-1].start()
        eventually(lambda: sum(map(len, semaphore._queues.values())) == len(threads))
    semaphore.release()
    for thread in threads:
        thread.join()
    assert order == [WAITING, HOG, OTHER, HOG, OTHER, HOG]


def test_a_check_keeps_one_place_until_it_ends():
    semaphore = FairSemaphore(2, per_user=1)
    with working_for(HOG):
        assert [semaphore.keep_for_check(0), semaphore.keep_for_check(0)] == [True, True]
        assert not takes(semaphore, HOG)
    assert takes(semaphore, HOG)
