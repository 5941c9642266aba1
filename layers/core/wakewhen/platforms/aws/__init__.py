"""Adapters and wiring for AWS."""

import gc

# A cold start makes many objects and no garbage. Collecting after every 700 objects costs 7% of its time.
gc.set_threshold(50_000)
