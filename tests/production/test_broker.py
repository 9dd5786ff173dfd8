import ssl

from service.queue import new_celery
from service.runtime import Service
from service.settings import Settings
from tests.service.fixtures import until


def test_prompts_go_to_wythes_own_keys_whatever_other_programs_have_set(redis, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://localhost")
    with Service(Settings(broker_url=redis.url)) as service, redis.connect() as client:
        service.broker.prompt("training")
        until(lambda: service.broker.backlog("training") == 1)
        assert client.llen("wythe:training") == 1
        assert all(key.startswith(b"wythe:") for key in client.scan_iter())


def test_a_secure_brokers_certificate_is_checked():
    celery = new_celery(Settings(broker_url="rediss://127.0.0.1:1/0"))
    for connection in (celery.connection_for_read(), celery.connection_for_write()):
        assert connection.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED
