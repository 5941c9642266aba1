"""The product's fixed limits, in bytes and seconds. Those an operator can change are in `settings`."""

KB = 1024
MB = 1024 * KB
MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# Requests
REQUEST_BYTES = 512 * KB
URL_CHARS = 2000
CONDITIONS = 10
IGNORES = 20
CONFIRM_CHECKS = 10
PAGE_TTL = 30 * DAY
SCRIPT_TTL = 7 * DAY
IDEMPOTENCY_KEPT = DAY

# One check
CHECK_SECONDS = 20
PAGE_BYTES = 10 * MB
REDIRECTS = 5
READ_CPU_SECONDS = 3.0
READ_MEMORY_BYTES = 768 * MB
ETAG_CHARS = 160
ITEMS = 20_000
"""The most items that a watched list may have."""

# Stored sizes. Ten baselines and a commit's events fit in one DynamoDB transaction. A state fits in one write unit.
BASELINE_BYTES = 340 * KB
MARK_CHARS = 32
"""The short summary of a baseline that is kept in the state, and is enough to see that nothing changed."""
STATE_BYTES = 900
SETTLING_SECONDS = HOUR
"""How long a missing item may still be on its way: a commit's items can become readable one by one."""

# Failing
FAILURES_BEFORE_NOTICE = 3
UNKNOWNS_BEFORE_NOTICE = 3
"""The owner is told once a condition has had no value for this many checks in a row."""
LONGEST_BACKOFF = HOUR
LONGEST_BACKOFF_INTERVALS = 8
OFFLINE_RETRY_SECONDS = 5
FAILING_BEFORE_PAUSE = 3 * DAY

# Events
EVENT_BYTES = 8 * KB
EXCERPT_CHARS = 500
LAST_SEQ = 10**10 - 1
EVENTS_PER_REPLY = 100
INBOX_LATEST = 20
HISTORY_ROWS = 500
HISTORY_KEPT = 365 * DAY
HISTORY_VALUE_BYTES = 200
EVENT_KEPT = 30 * DAY
ENDED_KEPT = 7 * DAY
WEBHOOK_SECONDS = 10
WEBHOOK_RETRIED_FOR = DAY

# Waiting
WAIT_DEFAULT = 50
WAIT_LONGEST = 120
TOOL_WAIT_LONGEST = 300
WATCHES_PER_WAIT = 50
REREAD_SECONDS = 10
"""A waiter reads the store this often, in case a notification was lost."""
HEARTBEAT_SECONDS = 15
STREAM_SECONDS = HOUR

# Scripts
SCRIPT_BYTES = 64 * KB
SCRIPT_STATE_BYTES = 8 * KB
SCRIPT_CPU_SECONDS = 0.2
SCRIPT_MEMORY_BYTES = 32 * MB
SCHEDULED_RUN_SECONDS = 60
CALLS_PER_RUN = 20
TOOL_ARGUMENT_BYTES = 256 * KB
TOOL_RESULT_BYTES = 4 * MB
JSON_DEPTH = 64
STOP_REASON_BYTES = 200
LOG_LINES = 100
LOG_LINE_BYTES = 2 * KB
LOG_BYTES = 16 * KB
EMITS_PER_HOUR = 60
DELIVERY_ID_KEPT = 3 * DAY
