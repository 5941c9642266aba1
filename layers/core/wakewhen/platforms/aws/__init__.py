"""Adapters and wiring for AWS."""

import gc

# A cold start makes many objects and no garbage. Looking for some after every 700 of them costs 7% of its time.
gc.set_threshold(50_000)
