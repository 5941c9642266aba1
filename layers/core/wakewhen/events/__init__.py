"""What follows a commit: waking waiters and delivering events."""
