"""Keeps every test away from real credentials and from anything but loopback."""

import os

for name in list(os.environ):
    if name.startswith(("OPENAI_", "AWS_", "OTEL_")) or (
        name.startswith("DESKHAND_") and not name.startswith("DESKHAND_TEST_")
    ):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"

pytest_plugins = ["tests.support.sizes", "tests.support.stack"]
