from hypothesis import settings

settings.register_profile("wythe", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("wythe")

pytest_plugins = ["tests.sandbox.fixtures", "tests.service.fixtures", "tests.pages.fixtures"]
