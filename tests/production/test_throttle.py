"""Request rates. Loopback counts as a proxy, so X-Forwarded-For stands for the caller's address."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from api import throttle

WHO = "activeUser { id name"


@pytest.fixture
def clock(monkeypatch):
    """Stands still, under small limits."""
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))
    for name, at_once in {"OF_PERSON": 5, "GUESSES_OF_ADDRESS": 3, "GUESSES_OF_ALL": 4}.items():
        monkeypatch.setattr(throttle, name, (1, at_once))
    return clock


@pytest.fixture
def ask(clock, wythe):
    def ask(token, address="192.0.2.1"):
        headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": address}
        return wythe.http.get("/api/v1/jobs", headers=headers).status_code

    return ask


def test_wrong_tokens_reach_speckle_only_so_often_and_lock_no_member_out(ask, team, clock):
    assert ask(team.owner.token) == 200
    before = team.sandbox.faults.count(WHO)
    assert [ask(f"wrong-{number}") for number in range(5)] == [401, 401, 401, 429, 429]
    assert team.sandbox.faults.count(WHO) - before == 3
    assert ask(team.owner.token) == 200
    assert ask(team.reviewer.token, "192.0.2.2") == 200
    clock.now += 1
    assert ask(team.contributor.token) == 200


def test_one_wrong_token_is_asked_about_once_however_often_it_comes(ask, team):
    assert {ask("mistyped") for _ in range(10)} == {401}
    assert team.sandbox.faults.count(WHO) == 1
    assert ask(team.owner.token) == 200


def test_a_newcomers_calls_that_come_at_once_count_as_one_guess(ask, team):
    with ThreadPoolExecutor(5) as pool:
        assert set(pool.map(ask, [team.owner.token] * 5)) == {200}
    assert team.sandbox.faults.count(WHO) in (1, 2)  # the door forgets on the minute


def test_wrong_tokens_from_many_addresses_share_a_limit_that_spares_newcomers(ask, team):
    answers = [ask(f"wrong-{host}-{n}", f"192.0.2.{host}") for host in range(4) for n in range(3)]
    assert answers.count(401) == 4 + 4  # each address's first, and the shared four
    assert ask(team.owner.token, "192.0.2.99") == 200


def test_a_person_who_asks_too_often_is_told_when_to_come_back(ask, wythe, team, clock):
    assert [ask(team.owner.token) for _ in range(6)] == [200] * 5 + [429]
    assert wythe.call(team.owner, "GET", "jobs").headers["Retry-After"] == "1"
    assert ask(team.reviewer.token) == 200
    clock.now += 1
    assert ask(team.owner.token) == 200


def test_sign_ins_are_rationed_too(clock, wythe):
    answers = [wythe.http.get("/auth/callback").status_code for _ in range(4)]
    assert answers == [401, 401, 401, 429]
