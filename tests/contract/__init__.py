"""What Wythe relies on a Speckle server to do. It runs against the sandbox, and a real server.

For a real one set WYTHE_TEST_SPECKLE_URL, and two users' tokens as WYTHE_TEST_SPECKLE_TOKEN and
WYTHE_TEST_SPECKLE_TOKEN_2. The tests of roles, scopes and sign-in also need the tokens of their
web logins, as WYTHE_TEST_SPECKLE_WEB_TOKEN and WYTHE_TEST_SPECKLE_WEB_TOKEN_2. The server must be
able to send webhooks to this computer's loopback address. Each test deletes the projects it makes.
"""
